#include "runtime/wait/wait.hpp"

#include "runtime/ipc/lifeline.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "runtime/recovery/revival.hpp"
#include "store/tables/alerts.hpp"
#include "store/tables/notifications.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

namespace {

// A wait may take in a long history of finished tasks. Beyond these it reads them when it reports.
constexpr size_t kMostKept = 2000;

// A batch that kills its own supervisor would otherwise be revived for ever.
constexpr int kMostRevivals = 10;

}  // namespace

Wait::Wait(Database& database, const TaskIds& ids, std::optional<std::string> collector,
           std::optional<Claims> earlierClaims)
    : database_(database),
      collector_(std::move(collector)),
      watcher_(database.home()),
      claims_(std::move(earlierClaims).value_or(Claims(database.home()))) {
  for (const std::string& id : ids) {
    std::optional<Task> task = findTask(database, id);
    if (!task) continue;
    const bool own = task->owner == collector_;
    if (own && (task->running() || task->alerts)) own_.insert(id);
    if (own && !task->collected) uncollected_.insert(id);
    if (!task->running() && ended_.size() >= kMostKept) continue;
    if (own && !task->hasHook && (task->running() ? task->notify : task->pending))
      claims_.share(id);
    if (!task->running()) {
      ended_[id] = std::move(*task);
      continue;
    }
    // A lifeline cannot be missed: if it was let go since the read, the first step says so.
    running_.insert(id);
    watcher_.watchTask(id);
  }
}

void Wait::claimAlerts() {
  for (const std::string& id : own_) claims_.shareAlerts(id);
}

std::vector<Notice> Wait::takeAlerts(size_t most) {
  std::vector<Notice> notices;
  if (!collector_) return notices;
  for (const PendingAlert& pending : pendingAlerts(database_, *collector_)) {
    const AlertKey& key = pending.key;
    if (notices.size() == most || pending.wait > 0ms || pending.offered) continue;
    // The claim fails if the task's own script shares it.
    if (!own_.contains(key.task) || !claims_.take(key.text())) continue;
    if (std::optional<Alert> alert = offerAlert(database_, key))
      notices.push_back({task(key.task), std::move(alert)});
  }
  return notices;
}

void Wait::revive() {
  revivals_.emplace();
  reviveAllAhead(database_, {running_.begin(), running_.end()});
}

Watcher::Events Wait::step(Instant deadline) {
  Watcher::Events events = watcher_.wait(deadline);
  std::erase_if(events.released, [this](const std::string& id) { return running_.erase(id) == 0; });
  for (const std::string& id : events.released) {
    if (std::optional<Task> task = findTask(database_, id)) ended_[id] = std::move(*task);
  }
  TaskIds lost = events.released;
  std::erase_if(lost, [this](const std::string& id) {
    return !ended_.contains(id) || !ended_.at(id).running();
  });
  for (Task& task : settleLosses(database_, lost).tasks) ended_[task.id] = task;
  for (const std::string& id : lost) {
    if (!ended_.at(id).running()) continue;
    // It is dormant, or its lifeline had only been deleted, or another tool recorded its loss.
    ended_.erase(id);
    std::erase(events.released, id);
    running_.insert(id);
    dormant_.insert(id);
  }
  if (!dormant_.empty()) lookAfterDormant(events.released);
  return events;
}

void Wait::lookAfterDormant(TaskIds& released) {
  if (revivals_) {
    TaskIds ids(dormant_.begin(), dormant_.end());
    std::erase_if(ids, [&](const std::string& id) { return ++(*revivals_)[id] > kMostRevivals; });
    reviveAllAhead(database_, ids);
  }
  const auto hasMoved = [&](const std::string& id) {
    if (isSupervised(database_.home(), id)) {
      watcher_.watchTask(id);
      return true;
    }
    settleLosses(database_, {id});
    const std::optional<Task> task = findTask(database_, id);
    if (task && task->running()) return false;
    running_.erase(id);
    released.push_back(id);
    return true;
  };
  std::erase_if(dormant_, hasMoved);
  if (dormant_.empty() || watcher_.watchesStore()) return;
  // A revival, or a stop, is a write.
  watcher_.watchStore();
  std::erase_if(dormant_, hasMoved);
}

Task Wait::task(const std::string& id) {
  const auto known = ended_.find(id);
  return known != ended_.end() ? known->second : settleAndLoad(database_, id);
}

void Wait::collect(const TaskIds& ids) {
  constexpr size_t kPerTransaction = 1000;
  TaskIds own = ids;
  std::erase_if(own, [this](const std::string& id) { return !uncollected_.contains(id); });
  for (size_t next = 0; next < own.size();) {
    // A wait has its answer, and does not hold it back for long on a store that someone has locked.
    const Millis left = deadline_ == kNever ? 5s : Millis(pollTimeout(deadline_));
    Transaction transaction(database_, Transaction::Durability::Unsynced,
                            std::clamp<Millis>(left, kLookPatience, 5s));
    transaction.hurry();
    for (const size_t end = std::min(own.size(), next + kPerTransaction); next < end; ++next) {
      markCollected(transaction, own[next]);
    }
    transaction.commit();
  }
}

}  // namespace bg
