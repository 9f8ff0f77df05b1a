#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/model/task.hpp"
#include "store/tables/task_columns.hpp"

namespace bg {

struct TableCell {
  std::string text;
  bool isNumber = false;
};

/// Prints one row. A text that a spreadsheet would take for a formula, a number or a date gets an
/// apostrophe in front, and so does one that starts with an apostrophe.
void printCsvRow(const std::vector<TableCell>& cells);

/// Prints tasks under a header that has the names of SQL.
class TaskCsvPrinter {
 public:
  /// Without `columns`, it has all that a snapshot has.
  explicit TaskCsvPrinter(std::vector<const TaskColumn*> columns);

  void add(const Task& task) const;

 private:
  std::vector<const TaskColumn*> columns_;
};

}  // namespace bg
