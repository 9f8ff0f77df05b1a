#include "runtime/sweep/sweep.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <nlohmann/json.hpp>

#include "runtime/sweep/grid.hpp"
#include "runtime/sweep/parameter_check.hpp"
#include "runtime/sweep/parameter_names.hpp"
#include "runtime/sweep/table.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

/// With the longest line, an item then still fits in one packet to a lane.
constexpr size_t kLongestParameters = size_t{64} * 1024;

void checkItemValue(int64_t number, std::string_view value) {
  if (value.size() > kLongestItem) {
    throw UsageError(formatted("Item {} is too long. The limit is {} bytes, just under 128 KiB",
                               number, kLongestItem));
  }
  if (value.find('\0') != std::string_view::npos) {
    throw UsageError(formatted("Item {} holds a NUL byte, which no process can be given", number));
  }
}

/// The same rows, once it is certain that the grids do not make too many items of them. They wait
/// in a file, since a pipe cannot be read twice.
RowSource countedFirst(const RowSource& rows, int64_t combinations) {
  constexpr const char* kCopy = "a temporary copy of the list";
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::tmpfile(), std::fclose);
  Fd file(stream ? fcntl(fileno(stream.get()), F_DUPFD_CLOEXEC, 0) : -1);
  if (!file) throw SystemError("create", kCopy);
  size_t width = 0;
  std::string unwritten;
  for (int64_t before = 0; const std::optional<Row> row = rows(); before += combinations) {
    if (before + combinations > kMostItems) {
      throw UsageError(formatted(
          "The list has more than {} rows, each with {} combinations of the grids. A batch can "
          "have at most 10,000,000 items",
          before / combinations, combinations));
    }
    width = row->size();
    for (const std::string& cell : *row) {
      checkItemValue(before + 1, cell);
      unwritten.append(cell).append(1, '\0');
    }
    if (unwritten.size() > ListText::kPiece)
      writeAll(file.get(), std::exchange(unwritten, {}), kCopy);
  }
  writeAll(file.get(), unwritten, kCopy);
  lseek(file.get(), 0, SEEK_SET);
  return [width, cells = linesOf(textOfFile(std::move(file), kCopy), true)] {
    std::optional<Row> row = cells();
    while (row && row->size() < width) row->push_back(cells().value().front());
    return row;
  };
}

class SweepPages {
 public:
  SweepPages(const Recipe& recipe, RowSource rows, std::vector<ParameterGrid> grids)
      : rows_(std::move(rows)),
        grids_(std::move(grids)),
        combinations_(combinationsOf(grids_)),
        hasLines_(!recipe.gridsOnly && !recipe.listHasColumns),
        mustCount_(!recipe.gridsOnly && combinations_ > 1) {
    for (const std::string& name : recipe.parameters)
      jsonKeys_.push_back(nlohmann::json(name).dump() + ':');
  }

  std::vector<Item> next() {
    constexpr size_t kMostInPage = 8192;
    constexpr size_t kPageBytes = size_t{1} << 20;
    if (std::exchange(mustCount_, false)) rows_ = countedFirst(rows_, combinations_);
    std::vector<Item> page;
    for (size_t bytes = 0; page.size() < kMostInPage && bytes < kPageBytes;) {
      if (count_ % combinations_ == 0) {
        std::optional<Row> row = rows_();
        if (!row) break;
        row_ = std::move(*row);
      }
      const Item& item = page.emplace_back(nextItem());
      bytes += item.value.size() + (item.paramsJson ? item.paramsJson->size() : 0);
    }
    return page;
  }

 private:
  Item nextItem() {
    const int64_t combination = count_ % combinations_;
    Item item{.number = ++count_};
    if (count_ > kMostItems) throw UsageError("A batch can have at most 10,000,000 items");
    Row values = hasLines_ ? Row() : row_;
    int64_t period = combinations_;
    for (const ParameterGrid& grid : grids_) {
      period /= grid.size();
      values.push_back(grid.at(combination / period % grid.size()));
    }
    item.value = hasLines_ ? row_.front() : joined(values, " ");
    checkItemValue(item.number, item.value);
    if (values.empty()) return item;

    std::string json;
    for (size_t index = 0; index < values.size(); ++index)
      json.append(index == 0 ? "{" : ",")
          .append(jsonKeys_[index] + nlohmann::json(values[index]).dump());
    if (json.size() >= kLongestParameters) {
      throw UsageError(formatted(
          "The parameters of item {} are too long. The limit is 64 KiB, with their names", count_));
    }
    item.paramsJson = json + '}';
    return item;
  }

  RowSource rows_;
  std::vector<ParameterGrid> grids_;
  int64_t combinations_;
  bool hasLines_;
  bool mustCount_;
  std::vector<std::string> jsonKeys_;
  Row row_;
  int64_t count_ = 0;
};

RowSource rowsOfVector(std::vector<Row> rows) {
  return [rows = std::move(rows), next = size_t{0}]() mutable -> std::optional<Row> {
    if (next == rows.size()) return std::nullopt;
    return std::move(rows[next++]);
  };
}

ItemSource combineWithGrids(Recipe& recipe, ListTable list) {
  std::vector<ParameterGrid> grids = parseGrids(recipe.grids);
  recipe.parameters = list.names;
  for (const ParameterGrid& grid : grids) {
    if (std::ranges::count(list.names, parameterKey(grid.name())) > 0) {
      throw UsageError(formatted("'{}' is the name of a grid and of a column. Rename one",
                                 visible(grid.name())));
    }
    recipe.parameters.push_back(grid.name());
  }
  checkParameterUse(recipe);
  const auto pages = std::make_shared<SweepPages>(recipe, std::move(list.rows), std::move(grids));
  return [pages](Database&) { return pages->next(); };
}

}  // namespace

ItemSource sweepItems(Recipe& recipe, std::optional<ListText> list) {
  if (!list) return combineWithGrids(recipe, {.rows = rowsOfVector(std::vector<Row>(1))});
  if (recipe.listHasColumns)
    return combineWithGrids(recipe, openTable(std::move(*list), parameterKeysUsedBy(recipe)));
  return combineWithGrids(recipe, {.rows = linesOf(std::move(*list), recipe.listIsNulEnded)});
}

ItemSource sweepItems(Recipe& recipe, const std::vector<std::string>& lines) {
  std::vector<Row> rows;
  for (const std::string& line : lines) {
    checkItemValue(std::ssize(rows) + 1, line);
    rows.emplace_back(1, line);
  }
  return combineWithGrids(recipe, {.rows = rowsOfVector(std::move(rows))});
}

ItemParameters parametersFromJson(const std::optional<std::string>& json) {
  ItemParameters parameters;
  if (!json) return parameters;
  const auto object = nlohmann::ordered_json::parse(*json);
  for (const auto& entry : object.items())
    parameters.emplace_back(entry.key(), entry.value().get<std::string>());
  return parameters;
}

}  // namespace bg
