#include "runtime/sweep/table_layout.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "runtime/sweep/parameter_names.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr size_t kMostTitleRows = 20;

/// The start of a table, as one delimiter reads it.
struct TableSample {
  char delimiter = ',';
  std::vector<CsvRecord> records;
  bool broken = false;
};

/// A row of a sample that could be the header.
struct HeaderChoice {
  const TableSample* sample = nullptr;
  size_t index = 0;
  bool hasWanted = false;
  bool fits = false;  ///< The rows below it have as many cells.

  [[nodiscard]] const CsvRecord& header() const { return sample->records[index]; }
  [[nodiscard]] auto rank() const { return std::tuple(hasWanted, fits, -header().line); }
};

TableSample sampleOf(std::string_view start, bool whole, char delimiter) {
  CsvReader reader({delimiter, true});
  reader.feed(start);
  if (whole) reader.finish();
  return {delimiter, {reader.records.begin(), reader.records.end()}, reader.fault.has_value()};
}

/// How many of the wanted names it has.
int64_t wantedIn(const CsvRecord& record, const std::vector<std::string>& wanted) {
  return std::ranges::count_if(record.cells, [&](const std::string& cell) {
    return std::ranges::count(wanted, parameterKey(cell)) > 0;
  });
}

/// A title has one cell, or it is set off by an empty row and has fewer than the header.
void addHeaderChoices(std::vector<HeaderChoice>& choices, const TableSample& sample,
                      const std::vector<std::string>& wanted) {
  const std::span<const CsvRecord> records = sample.records;
  size_t widestAbove = 0;
  for (size_t index = 0; index < std::min(records.size(), kMostTitleRows + 1); ++index) {
    const CsvRecord& header = records[index];
    const size_t filled = header.filled();
    const size_t above = std::exchange(widestAbove, std::max(widestAbove, filled));
    const bool hasWanted = wantedIn(header, wanted) > 0;
    // The names vouch for more: a title with a comma in it, or one column among empty ones.
    const bool belowTitles = above <= 1 || (above < filled && (header.followsGap || hasWanted)) ||
                             (header.followsGap && hasWanted);
    if (!belowTitles || header.cells.size() < 2 || (filled < 2 && !hasWanted)) continue;
    const bool fits =
        !sample.broken && std::ranges::all_of(records.subspan(index), [&](const CsvRecord& record) {
          return record.cells.size() >= filled && record.filled() <= filled;
        });
    choices.push_back({&sample, index, hasWanted, fits});
  }
}

/// As people type it: a space follows every delimiter, also in the rows, unless a quote does.
bool isPadded(std::string_view start, char delimiter, int64_t headerLine) {
  for (int64_t line = 1; line < headerLine; ++line) start.remove_prefix(start.find('\n') + 1);
  bool anySpace = false;
  for (size_t at = 0; (at = start.find(delimiter, at)) < start.size() - 1;) {
    const char next = start[++at];
    if (next != ' ' && next != '\n' && next != '"' && next != delimiter) return false;
    anySpace |= next == ' ';
  }
  return anySpace;
}

/// The line of the header, if the table is a single column whose name the command uses.
std::optional<int64_t> namedSingleColumn(const TableSample& sample,
                                         const std::vector<std::string>& wanted) {
  for (size_t index = 0; index < std::min(sample.records.size(), kMostTitleRows + 1); ++index) {
    const CsvRecord& record = sample.records[index];
    if (wantedIn(record, wanted) > 0) return record.line;
  }
  return std::nullopt;
}

[[noreturn]] void refuseTitleOrHeader(std::string_view tableName, const CsvRecord& record) {
  const auto cell = std::ranges::find_if(
      record.cells, [](const std::string& text) { return !trimmed(text).empty(); });
  refuseTableLine(
      tableName, record.line,
      formatted("'{}' could be a title, or the header of a single column. Remove a title, or use a "
                "column's name in the command",
                visible(abbreviated(*cell, 60))));
}

/// Without a name to go by, a column whose values hold a delimiter looks like a title and a table.
void checkTitle(const HeaderChoice& choice, std::string_view tableName) {
  if (choice.index == 0 || choice.hasWanted) return;
  const std::vector<CsvRecord>& records = choice.sample->records;
  const Row& above = records[choice.index - 1].cells;
  if (choice.header().followsGap || above.size() > 1) return;
  const bool isOneWord = above.front().find(' ') == std::string::npos;
  if (isOneWord || choice.index + 1 == records.size()) refuseTitleOrHeader(tableName, records[0]);
}

}  // namespace

TableLayout findTableLayout(std::string_view start, bool whole,
                            const std::vector<std::string>& wanted, std::string_view tableName) {
  // Excel's way to name the delimiter.
  if (start.size() > 5 && lowerCase(start.substr(0, 4)) == "sep=" && start[5] == '\n')
    return {{start[4]}, 2};

  const std::vector<TableSample> samples{sampleOf(start, whole, ','), sampleOf(start, whole, ';'),
                                         sampleOf(start, whole, '\t')};
  std::vector<HeaderChoice> choices;
  for (const TableSample& sample : samples) addHeaderChoices(choices, sample, wanted);
  std::stable_sort(
      choices.begin(), choices.end(),
      [](const HeaderChoice& one, const HeaderChoice& other) { return one.rank() > other.rank(); });

  if (choices.empty() || !choices[0].hasWanted) {
    const TableSample column = sampleOf(start, whole, '\0');
    if (const auto line = namedSingleColumn(column, wanted)) return {{'\0'}, *line};
  }
  if (choices.empty()) {
    const std::vector<CsvRecord>& records = samples[0].records;
    if (records.size() > 1 && records[1].followsGap) refuseTitleOrHeader(tableName, records[0]);
    return {};
  }
  const HeaderChoice& best = choices[0];
  const int64_t line = best.header().line;
  if (choices.size() > 1 && best.fits && choices[1].rank() == best.rank()) {
    refuseTableLine(tableName, line,
                    formatted("the cells could end at '{0}' or at '{1}'. Say which in a first line "
                              "of its own, as in sep={1}",
                              visible({&best.sample->delimiter, 1}),
                              visible({&choices[1].sample->delimiter, 1})));
  }
  checkTitle(best, tableName);
  return {{best.sample->delimiter, isPadded(start, best.sample->delimiter, line)}, line};
}

void refuseTableLine(std::string_view tableName, int64_t line, std::string_view cause) {
  throw UsageError(formatted("Cannot read the table in {}, line {}: {}", tableName, line, cause));
}

}  // namespace bg
