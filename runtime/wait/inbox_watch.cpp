#include "runtime/wait/inbox_watch.hpp"

#include "runtime/recovery/lost_tasks.hpp"
#include "store/tables/alerts.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

InboxWatch::InboxWatch(Database& database, std::string owner)
    : database_(database), owner_(std::move(owner)), watcher_(database.home()) {
  watcher_.watchStore();
  database_.reconnectIfReplaced();
  watchRunningTasks();
  nextAlert_ = nextAlertTime(database_, owner_);
}

void InboxWatch::watchRunningTasks() {
  for (const std::string& id : runningTaskIds(database_, owner_)) watcher_.watchTask(id);
}

Watcher::Events InboxWatch::step(Instant deadline) {
  // Nothing is written when the time of an alert comes.
  Watcher::Events events = watcher_.wait(std::min(deadline, nextAlert_));
  events.timedOut = events.timedOut && now() >= deadline;
  if (database_.reconnectIfReplaced()) watchRunningTasks();
  recordLosses(database_, events.released);
  nextAlert_ = nextAlertTime(database_, owner_);
  return events;
}

}  // namespace bg
