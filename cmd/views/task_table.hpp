#pragma once

#include <array>
#include <string>
#include <vector>

#include "cmd/cli/console.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Prints tasks as a table that fits a terminal; through a pipe nothing is cut. The first rows set
/// the column widths, so a list of any length streams.
class TaskTable {
 public:
  explicit TaskTable(Database& database);

  void add(const Task& task);

  /// Returns the number of tasks.
  size_t finish();

 private:
  enum Column { kId, kState, kAdded, kTime, kOwner, kName, kDetail, kColumns };
  struct Row {
    std::array<std::string, kColumns> cells;
    Colour colour = Colour::None;
  };

  void chooseWidths();
  void printRow(const Row& row, bool heading) const;
  void printWaitingRows();

  Database& database_;
  size_t terminalWidth_;
  std::string today_;
  std::vector<Row> waiting_;
  std::array<size_t, kColumns> widths_{};
  size_t count_ = 0;
};

}  // namespace bg
