#pragma once

#include <map>
#include <optional>
#include <string>

#include "store/tables/queues.hpp"

namespace bg {

/// What the members of a queue count as, of its memory, as of one transaction. Nothing counts as
/// more than all of it, so every task fits once it is alone.
class QueueMemory {
 public:
  QueueMemory(Database& database, std::string_view queue, int64_t size)
      : database_(database), queue_(queue), size_(size) {}

  /// The bytes of a task, or of each of its items: its limit, or else the peak of its name.
  std::optional<int64_t> knownNeed(const Task& task);
  /// What it takes to start.
  int64_t need(const Task& task) { return knownNeed(task).value_or(size_); }

  /// By the members that have started, but for the one with the id `except`.
  int64_t inUse(std::string_view except = {});

  bool fits(const Task& task) { return need(task) <= size_ - inUse(); }

 private:
  std::optional<int64_t> peakOfName(const Task& task);

  Database& database_;
  std::string queue_;
  int64_t size_;
  std::map<std::pair<std::string, std::string>, std::optional<int64_t>> peaks_;
};

/// The started batches that may run more items when a member frees memory. None if the queue does
/// not count that.
TaskIds batchesSharingMemory(Database& database, std::string_view queue);

/// Throws if a member that waits has a larger limit than `queue` has memory, or if a member has a
/// supervisor that would start it, or its items, without regard to memory.
void checkMembersFitMemory(Database& database, const Queue& queue);

/// Throws if the queue has memory, and a task that joins it could not keep within that.
void checkFitsMemory(Database& database, std::string_view queue, const Task& task);

}  // namespace bg
