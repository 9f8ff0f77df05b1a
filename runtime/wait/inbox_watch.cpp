#include "runtime/wait/inbox_watch.hpp"

#include "runtime/recovery/lost_tasks.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

InboxWatch::InboxWatch(Database& database, std::string owner)
    : database_(database), owner_(std::move(owner)), watcher_(database.home()) {
  watcher_.watchStore();
  database_.reconnectIfReplaced();
  watchRunningTasks();
}

void InboxWatch::watchRunningTasks() {
  for (const std::string& id : runningTaskIds(database_, owner_)) watcher_.watchTask(id);
}

Watcher::Events InboxWatch::step(Instant deadline) {
  Watcher::Events events = watcher_.wait(deadline);
  if (database_.reconnectIfReplaced()) watchRunningTasks();
  recordLosses(database_, events.released);
  return events;
}

}  // namespace bg
