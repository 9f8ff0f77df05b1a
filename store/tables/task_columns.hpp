#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "store/model/home.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/query.hpp"

namespace bg {

/// NULL, or a value of the column's type. Text refers to the task that it was taken from.
using Cell = std::variant<std::monostate, bool, int64_t, double, std::string_view>;

/// How one column of `tasks` maps to a Task. Statements, snapshots and --field are all made from
/// these, so a new column needs one entry, and its migration.
struct TaskColumn {
  enum Trait : unsigned {
    Public = 1U << 0U,  ///< A key of the snapshot, in camelCase.
    HoldsJson = 1U << 1U,
    AtLaunch = 1U << 2U,  ///< Written by the insert.
    AtEnd = 1U << 3U,     ///< Written with the terminal status.
    AtEdit = 1U << 4U,    ///< Written by an edit.
  };

  std::string_view name;
  unsigned traits;
  Cell (*get)(const Task& task);
  void (*read)(Task& task, Query& row);  ///< Takes the row's next column. Null if it is derived.

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }
};

/// The public columns come first, in the snapshot's order.
std::span<const TaskColumn> taskColumns();

/// "SELECT ... FROM tasks", for readTask().
const std::string& selectTasks();
Task readTask(Query& row, const Home& home);

/// The columns that have `trait`, joined by commas, each put into `pattern`: "{}", "?" or "{} = ?".
std::string listColumns(TaskColumn::Trait trait, std::string_view pattern);

/// Binds the values of those columns.
void bindColumns(Query& statement, TaskColumn::Trait trait, const Task& task);

}  // namespace bg
