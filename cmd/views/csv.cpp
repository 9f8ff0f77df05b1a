#include "cmd/views/csv.hpp"

#include <csv.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "cmd/cli/console.hpp"
#include "cmd/views/json.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

/// A month beside a number, as in the gene MARCH1.
bool hasMonthAndNumber(std::string_view text) {
  constexpr auto kMonths = std::to_array<std::string_view>(
      {"january", "february", "march", "april", "may", "june", "july", "august", "september",
       "october", "november", "december"});
  constexpr size_t kLongestDate = 20;
  if (text.size() > kLongestDate || text.find_first_of("0123456789") == std::string_view::npos)
    return false;
  std::string word = lowerCase(text);
  std::erase_if(word, [](char letter) {
    return std::string_view("0123456789 -/,.").find(letter) != std::string_view::npos;
  });
  return word.size() >= 3 && std::ranges::any_of(kMonths, [&](std::string_view month) {
           return month.starts_with(word);
         });
}

/// Quotes do not help: spreadsheets convert what is inside them too.
bool spreadsheetWouldConvert(std::string_view text) {
  const auto isAmong = [](std::string_view set, char letter) {
    return set.find(letter) != std::string_view::npos;
  };
  if (text.empty()) return false;
  if (isAmong("\t\r'", text.front())) return true;
  text = trimmed(text);
  if (text.empty()) return false;
  // 007, 1-2, 1e5, 12:30, 5%, $1,000, (5) and 2026-03-14T09:00.
  return isAmong("=+-@", text.front()) || hasMonthAndNumber(text) ||
         (text.find_first_of("0123456789") != std::string_view::npos && !isAmong("eET", text[0]) &&
          text.find_first_not_of("0123456789 +-.,:/%$()eET") == std::string_view::npos);
}

void appendCsvText(std::string& row, std::string_view bytes) {
  static const bool onTerminal = isatty(STDOUT_FILENO) != 0;
  std::string text = onTerminal ? visible(bytes) : validUtf8(bytes);
  if (spreadsheetWouldConvert(bytes)) text.insert(0, 1, '\'');
  // Spreadsheets also offer to split at semicolons and tabs.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos && trimmed(text) == text) {
    row += text;
    return;
  }
  std::string quoted(2 * text.size() + 2, '\0');
  row.append(quoted, 0, csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
}

}  // namespace

bool isPlainAscii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

void markCsvAsUtf8() {
  if (isatty(STDOUT_FILENO) == 0) print(kByteOrderMark);
}

void printCsvRow(const std::vector<TableCell>& cells) {
  std::string row;
  for (const TableCell& cell : cells) {
    if (&cell != cells.data()) row += ',';
    if (cell.isNumber) {
      row += cell.text;
    } else {
      appendCsvText(row, cell.text);
    }
  }
  // Readers pass over an empty line.
  printLine(row.empty() ? "\"\"" : row);
}

TaskCsvPrinter::TaskCsvPrinter(std::vector<const TaskColumn*> columns)
    : columns_(std::move(columns)) {
  if (columns_.empty()) {
    for (const TaskColumn& column : taskColumns()) {
      if (column.has(TaskColumn::Public)) columns_.push_back(&column);
    }
  }
}

bool TaskCsvPrinter::isAscii(const Task& task) const {
  return std::ranges::all_of(columns_, [&](const TaskColumn* column) {
    const Cell cell = column->get(task);
    const auto* text = std::get_if<std::string_view>(&cell);
    return text == nullptr || isPlainAscii(*text);
  });
}

void TaskCsvPrinter::printHeader() const {
  std::vector<TableCell> header;
  header.reserve(columns_.size());
  for (const TaskColumn* column : columns_) header.push_back({std::string(column->name)});
  printCsvRow(header);
}

void TaskCsvPrinter::add(const Task& task) const {
  std::vector<TableCell> cells;
  cells.reserve(columns_.size());
  for (const TaskColumn* column : columns_) {
    const bool isText = std::holds_alternative<std::string_view>(column->get(task));
    cells.push_back({fieldText(*column, task), !isText});
  }
  printCsvRow(cells);
}

}  // namespace bg
