#pragma once

#include <array>
#include <map>
#include <optional>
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
  enum Column { kId, kState, kAdded, kTime, kOwner, kProject, kPort, kName, kDetail, kColumns };
  struct Row {
    std::array<std::string, kColumns> cells;
    Colour colour = Colour::None;
    std::optional<std::string> project;
  };

  void labelProjects();
  void chooseWidths();
  void completeLateRow(Row& row) const;
  void printRow(const Row& row, bool heading) const;
  void printWaitingRows();

  Database& database_;
  size_t terminalWidth_;
  std::string today_;
  std::vector<Row> waiting_;
  std::map<std::string, std::string> projectLabels_;  ///< Of the rows that set the widths.
  std::array<size_t, kColumns> widths_{};
  size_t count_ = 0;
};

}  // namespace bg
