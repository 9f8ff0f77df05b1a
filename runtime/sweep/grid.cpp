#include "runtime/sweep/grid.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "runtime/sweep/csv_reader.hpp"
#include "runtime/sweep/parameter_names.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/item.hpp"

namespace bg {
namespace {

[[noreturn]] void refuseInGrid(std::string_view text, std::string_view cause) {
  throw UsageError(formatted("'{}' {}", visible(abbreviated(text, 60)), cause));
}

/// The two or three numbers of 1..10 or 0..100..5. None for other text, such as ../a or main..dev.
std::vector<std::string_view> rangeParts(std::string_view text) {
  if (text.find("..") == std::string_view::npos ||
      text.find_first_not_of("0123456789.- ") != std::string_view::npos ||
      text.find_first_of("0123456789") == std::string_view::npos)
    return {};
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find("..")) != std::string_view::npos;
       text.remove_prefix(end + 2))
    parts.push_back(trimmed(text.substr(0, end)));
  parts.push_back(trimmed(text));
  return parts;
}

/// Python's list, the shell's braces, or two grids in one. Quotes say that such a value is meant.
void refuseOtherNotation(std::string_view text, std::string_view values) {
  if (values.find('"') != std::string_view::npos) return;
  const bool isList =
      values.find(',') != std::string_view::npos || values.find("..") != std::string_view::npos;
  if (isList && ((values.starts_with('[') && values.ends_with(']')) ||
                 (values.starts_with('{') && values.ends_with('}'))))
    refuseInGrid(text,
                 "has brackets around its values. Leave them out, or put each value that has one "
                 "in double quotes");
  if (const size_t equals = values.find('=');
      equals != std::string_view::npos && values.find(',') < equals && !values.starts_with('-'))
    refuseInGrid(
        text,
        "looks like two grids. Give each by itself, or put a value that has = in double quotes");
}

bool isZeroPadded(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  return number.size() > 1 && number.starts_with('0');
}

}  // namespace

ParameterGrid::ParameterGrid(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) refuseInGrid(text, "is not NAME=A,B or NAME=1..10");
  if (validUtf8(text) != text || text.find('\0') != std::string_view::npos)
    refuseInGrid(text, "is not text in UTF-8");
  name_ = trimmed(text.substr(0, equals));
  const std::string inBraces = '{' + name_ + '}';
  const std::optional<NameInBraces> use = nameInBracesAt(inBraces, 0);
  if (!use || use->name != name_ || visible(name_) != name_ ||
      parameterKey(name_).find_first_not_of("0123456789_") == std::string::npos)
    refuseInGrid(name_, "is no name, such as lr or batch_size");

  const std::string_view values = text.substr(equals + 1);
  refuseOtherNotation(text, trimmed(values));
  CsvReader reader({.padded = true});
  reader.feed(values);
  reader.finish();
  if (reader.fault) refuseInGrid(text, formatted("cannot be read: {}", reader.fault->cause));
  for (const CsvRecord& record : reader.records) {
    for (const std::string& value : record.cells) {
      // As from a variable that is not set, or a comma too many.
      if (value.empty() && values.find(R"("")") == std::string_view::npos)
        refuseInGrid(text, R"(has an empty value. If that is meant, write "" for it)");
      add(value);
    }
  }
  if (size_ == 0) refuseInGrid(text, "has no values");
}

void ParameterGrid::add(const std::string& value) {
  constexpr int64_t kLargest = 1'000'000'000'000'000'000;
  Run run{.index = size_, .text = value};
  int64_t count = 1;
  if (const std::vector<std::string_view> parts = rangeParts(value); !parts.empty()) {
    const auto numberAt = [&](size_t index) {
      const int64_t number = index < parts.size() ? toInteger(parts[index]).value_or(INT64_MAX) : 1;
      if (parts.size() > 3 || number > kLargest || number < -kLargest ||
          (index == 2 && number == 0))
        refuseInGrid(value, "is no range of whole numbers, such as 1..10 or 0..100..5");
      return number;
    };
    run.first = numberAt(0);
    const int64_t span = numberAt(1) - run.first;
    run.step = std::abs(numberAt(2)) * (span < 0 ? -1 : 1);
    count = span / run.step + 1;
    if (isZeroPadded(parts[0]) || isZeroPadded(parts[1]))
      run.width = std::max(parts[0].size(), parts[1].size());
  }
  size_ += count;
  if (size_ > kMostItems)
    refuseInGrid(name_, "has too many values. A batch can have at most 10,000,000 items");
  runs_.push_back(std::move(run));
}

std::string ParameterGrid::at(int64_t index) const {
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, index, {}, &Run::index));
  if (run.step == 0) return run.text;
  std::string text = std::to_string(run.first + (index - run.index) * run.step);
  if (text.size() < run.width)
    text.insert(text.starts_with('-') ? 1 : 0, run.width - text.size(), '0');
  return text;
}

std::vector<ParameterGrid> parseGrids(const std::vector<std::string>& texts) {
  std::vector<ParameterGrid> grids;
  std::set<std::string> keys;
  for (const std::string& text : texts) {
    const ParameterGrid& grid = grids.emplace_back(text);
    if (!keys.insert(parameterKey(grid.name())).second)
      refuseInGrid(grid.name(), "is the name of two grids. Give all its values in one");
    if (const int64_t count = combinationsOf(grids); count > kMostItems) {
      throw UsageError(formatted(
          "The grids have {} combinations or more. A batch can have at most 10,000,000 items",
          count));
    }
  }
  return grids;
}

std::vector<std::string> mergedGrids(std::vector<std::string> earlier,
                                     const std::vector<std::string>& given) {
  parseGrids(given);  // Two of one name are refused, and not merged.
  const auto keyOf = [](const std::string& text) {
    return parameterKey(ParameterGrid(text).name());
  };
  for (const std::string& text : given) {
    const auto same = std::ranges::find(earlier, keyOf(text), keyOf);
    (same == earlier.end() ? earlier.emplace_back() : *same) = text;
  }
  return earlier;
}

int64_t combinationsOf(const std::vector<ParameterGrid>& grids) {
  int64_t count = 1;
  for (const ParameterGrid& grid : grids) count *= grid.size();
  return count;
}

std::string gridValueText(std::string_view value) {
  if (!value.empty() && value == trimmed(value) &&
      value.find_first_of(",\"\r\n=[{") == std::string_view::npos)
    return std::string(value);
  std::string text = "\"";
  for (const char byte : value) text.append(byte == '"' ? 2 : 1, byte);
  return text + '"';
}

}  // namespace bg
