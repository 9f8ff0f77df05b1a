#pragma once

#include <optional>

#include "runtime/output/labels.hpp"
#include "runtime/output/reader.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/items.hpp"

namespace bg {

/// Which part of a task's output to read, and how.
struct OutputSelection {
  std::optional<int64_t> item;
  std::optional<Stream> stream;
  bool tagged = false;  ///< Each line starts with its item and a tab.
  std::optional<int64_t>
      attempt;                   ///< Of the task, or of the item. Of an item, by default its last.
  std::optional<int64_t> since;  ///< Only the lines that began at this time or later.
  bool timed = false;            ///< The reader wants to know when each line came.
  std::optional<BatchLine>
      joined;                 ///< The batches whose items to read, of which the task is the newest.
  bool everyAttempt = false;  ///< Of an item.
  bool asStored = false;      ///< A batch's bytes as they came, whoever printed them.

  /// What `attempt` and `since` leave of a task's output. It is open until the next attempt begins.
  [[nodiscard]] OutputRange rangeIn(const OutputFile& output, const Home& home,
                                    const std::string& id) const;

  /// Whether offsets count within the selection, and not in the task's file.
  [[nodiscard]] bool rearranges(const Task& task) const {
    return (task.itemsJson && !asStored) || stream;
  }
};

/// Throws Error if the task has no such item or attempt, or has not recorded what is asked for.
void checkSelection(Database& database, const Task& task, const OutputSelection& selection);

/// Counts as unsaved what a finished task's file has lost from its end, as to a power cut.
void countTruncation(const Home& home, Task& task);

}  // namespace bg
