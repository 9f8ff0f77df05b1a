#include "store/tables/old_tasks.hpp"

#include "store/base/error.hpp"
#include "store/base/text.hpp"

namespace bg {

void refuseForOldTask(std::string_view feature, std::string_view id) {
  throw Error(
      formatted("Cannot use {} on task {}: an earlier release of bg started it", feature, id));
}

void refuseInOldQueue(Database& database, std::string_view feature, std::string_view queue) {
  // The first release cannot add to a migrated store, so its members are the oldest.
  const auto old = database.value<std::string>(
      "SELECT CASE WHEN protocol ISNULL THEN id END FROM tasks INDEXED BY running"
      " WHERE status = 'running' AND queue = ? ORDER BY seq LIMIT 1",
      queue);
  if (!old) return;
  throw Error(formatted(
      "Cannot use {} in the queue {}: it still holds task {}, which an earlier release of bg "
      "started. Wait for such tasks to end, or use another queue",
      feature, visible(queue), *old));
}

}  // namespace bg
