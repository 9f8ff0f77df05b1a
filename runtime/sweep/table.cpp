#include "runtime/sweep/table.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "runtime/sweep/parameter_names.hpp"
#include "runtime/sweep/table_layout.hpp"
#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

std::string quotedCell(std::string_view cell) {
  return '\'' + visible(abbreviated(cell, 60)) + '\'';
}

bool looksLikeNumber(std::string_view text) {
  return text.find_first_not_of("0123456789.,+-e") == std::string_view::npos &&
         text.find_first_of("0123456789") < text.find('e');
}

bool looksLikeTotals(const Row& row) {
  const std::string label = lowerCase(trimmed(row.front()));
  const auto isSumOrBlank = [](const std::string& cell) {
    return trimmed(cell).empty() || looksLikeNumber(trimmed(cell));
  };
  return (label == "total" || label == "total:" || label == "totals" || label == "grand total") &&
         row.size() > 1 && std::all_of(row.begin() + 1, row.end(), isSumOrBlank);
}

bool looksLikeUnit(std::string_view text) {
  static constexpr auto kUnits = std::to_array<std::string_view>(
      {"%",  "ns",  "us", "µs", "ms", "s",   "sec", "seconds", "min", "h",  "mg",
       "g",  "kg",  "nm", "µm", "mm", "cm",  "m",   "km",      "m/s", "ml", "°c",
       "hz", "khz", "kb", "mb", "gb", "kib", "mib", "gib",     "k"});
  const bool bracketed = (text.starts_with('(') && text.ends_with(')')) ||
                         (text.starts_with('[') && text.ends_with(']'));
  return bracketed ? text.find_first_of("0456789,") == std::string_view::npos && text.size() > 2
                   : std::ranges::count(kUnits, lowerCase(text)) > 0;
}

/// `first` has no number, and only units or nothing above the numbers of `second`.
bool looksLikeUnits(const Row& first, const Row& second) {
  bool anyUnit = false;
  for (size_t place = 0; place < first.size(); ++place) {
    const std::string_view cell = trimmed(first[place]);
    if (looksLikeNumber(cell)) return false;
    if (cell.empty() || cell == "-" || !looksLikeNumber(trimmed(second[place]))) continue;
    if (!looksLikeUnit(cell)) return false;
    anyUnit = true;
  }
  return anyUnit;
}

class TableRows {
 public:
  TableRows(ListText text, const std::vector<std::string>& wanted) : text_(std::move(text)) {
    const std::string start = text_.nextPiece();
    const TableLayout layout =
        findTableLayout(start, start.size() < ListText::kPiece, wanted, text_.name);
    reader_ = std::make_unique<CsvReader>(layout.dialect);
    take(start);
    std::optional<CsvRecord> header = nextRecord();
    while (header && header->line < layout.headerLine) header = nextRecord();
    if (!header) throw UsageError(formatted("The table in {} has no header", text_.name));
    takeHeader(*header);
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  std::optional<Row> next() {
    std::optional<CsvRecord> record = nextRecord();
    if (!record && totalLine_) {
      refuseTableLine(text_.name, *totalLine_,
                      "it looks like a row of totals. Remove it, or if it is an item, move it up");
    }
    if (!record) return std::nullopt;
    Row& cells = record->cells;
    if (cells.size() <= places_.back()) refuseWidth(*record);
    if (names_.size() > 1 && cells == header_.cells) refuse(*record, "it repeats the header");
    Row row;
    for (size_t place = 0; place < cells.size(); ++place) {
      if (row.size() < places_.size() && places_[row.size()] == place) {
        row.push_back(std::move(cells[place]));
      } else if (!trimmed(cells[place]).empty()) {
        if (place >= header_.cells.size()) refuseWidth(*record);
        refuse(*record, formatted("{} is in column {}, which has no name in the header on line {}",
                                  quotedCell(cells[place]), place + 1, header_.line));
      }
    }
    totalLine_ = looksLikeTotals(row) ? std::optional(record->line) : std::nullopt;
    checkForUnits(record->line, row);
    return row;
  }

 private:
  void checkForUnits(int64_t line, const Row& row) {
    if (++rowsRead_ == 1) first_ = {row, line};
    if (rowsRead_ != 2 || !looksLikeUnits(first_.cells, row)) return;
    refuse(first_, "it looks like a row of units. Remove it, or if it is an item, move it down");
  }

  void take(std::string_view piece) {
    ended_ = piece.size() < ListText::kPiece;
    reader_->feed(piece);
    if (ended_) reader_->finish();
  }

  std::optional<CsvRecord> nextRecord() {
    while (reader_->records.empty()) {
      if (const auto fault = reader_->fault) refuseTableLine(text_.name, fault->line, fault->cause);
      if (ended_) return std::nullopt;
      take(text_.nextPiece());
    }
    CsvRecord record = std::move(reader_->records.front());
    reader_->records.pop_front();
    for (const std::string& cell : record.cells) {
      if (validUtf8(cell) != cell)
        refuse(record, quotedCell(cell) + " is not UTF-8. Save the table as CSV in UTF-8");
    }
    return record;
  }

  void takeHeader(const CsvRecord& header) {
    constexpr size_t kMostColumns = 1000;
    header_ = header;
    if (header.filled() > kMostColumns) refuse(header, "the limit is 1,000 columns");
    for (size_t place = 0; place < header.cells.size(); ++place) {
      const std::string_view cell = trimmed(header.cells[place]);
      if (cell.empty()) continue;
      if (looksLikeNumber(cell)) {
        refuse(header, quotedCell(cell) + " is a number, and no name. The table needs a header");
      }
      std::string name = parameterKey(cell);
      if (name.empty()) name = formatted("column_{}", place + 1);
      if (const auto other = std::ranges::find(names_, name); other != names_.end()) {
        const size_t otherPlace = places_[static_cast<size_t>(other - names_.begin())];
        refuse(header, formatted("columns {} and {} are both named {}. Rename one", otherPlace + 1,
                                 place + 1, quotedCell(name)));
      }
      names_.push_back(std::move(name));
      places_.push_back(place);
    }
  }

  [[noreturn]] void refuseWidth(const CsvRecord& record) const {
    const bool tooMany = record.cells.size() > header_.cells.size();
    refuse(record,
           formatted("it has {}, and the header on line {} has {}{}",
                     counted(std::ssize(record.cells), "cell"), header_.line, header_.cells.size(),
                     tooMany ? ". Put a value that holds the delimiter in quotes" : ""));
  }

  [[noreturn]] void refuse(const CsvRecord& record, std::string_view cause) const {
    refuseTableLine(text_.name, record.line, cause);
  }

  ListText text_;
  std::unique_ptr<CsvReader> reader_;
  bool ended_ = false;
  CsvRecord header_;
  CsvRecord first_;
  int64_t rowsRead_ = 0;
  std::optional<int64_t> totalLine_;  ///< Of the latest row, if that looks like one of totals.
  std::vector<std::string> names_;
  std::vector<size_t> places_;  ///< Of the columns that have those names.
};

}  // namespace

ListTable openTable(ListText text, const std::vector<std::string>& wanted) {
  const auto table = std::make_shared<TableRows>(asPlainText(std::move(text)), wanted);
  return {table->names(), [table] { return table->next(); }};
}

}  // namespace bg
