#include "runtime/lookup/waiting_reason.hpp"

#include "runtime/process/identity.hpp"
#include "runtime/process/process.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/dependencies.hpp"
#include "store/tables/durable.hpp"
#include "store/tables/queue_memory.hpp"
#include "store/tables/queues.hpp"
#include "store/tables/schedules.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

bool isPaused(const Task& task) {
  if (task.phase != Phase::Active || !task.placement.pid) return false;
  const std::optional<Process> command = findProcess(*task.placement.pid);
  return command && command->stopped && command->parent == task.supervisor.pid;
}

namespace {

/// The cause, if the supervisor of the task that is to start next stands still.
std::optional<std::string> stoppedSupervisorAhead(Database& database, const Task& task) {
  const std::optional<std::string> id = task.queue ? nextToStart(database, *task.queue) : task.id;
  const std::optional<Task> next = id ? findTask(database, *id) : std::nullopt;
  if (!next) return std::nullopt;
  const std::optional<Process> supervisor = findSupervisor(next->supervisor);
  if (!supervisor || !supervisor->stopped) return std::nullopt;
  return formatted("the supervisor of {} is stopped; run kill -CONT {}", next->id, supervisor->pid);
}

/// Empty unless its queue has too little memory free for it.
std::string memoryWanted(Database& database, const Task& task, const std::string& queue) {
  const int64_t size = findQueue(database, queue).value_or(Queue{}).memory;
  if (size == 0) return "";
  QueueMemory memory(database, queue, size);
  if (memory.fits(task)) return "";
  if (!memory.knownNeed(task)) return " for all of its memory, having no --memory";
  return formatted(" for {} of memory", sizeText(memory.need(task)));
}

}  // namespace

std::optional<LastAttempt> awaitsChangeAfter(const Task& task) {
  if (task.phase != Phase::Waiting || !task.awaitsChange) return std::nullopt;
  return LastAttempt{task.attemptError};
}

std::string waitingFor(Database& database, const Task& task) {
  constexpr size_t kMostNamed = 2;
  if (task.dormant()) return "interrupted; run bg-resume";
  if (task.attempt > 0) {
    const std::string failure = task.attemptError ? ": " + visible(*task.attemptError) : "";
    if (task.awaitsChange) {
      return formatted("a change; attempt {} {}{}", task.attempt,
                       task.attemptError ? "failed" : "succeeded", failure);
    }
    if (task.onSlurm && !task.placement.slurmNode && !task.attemptError) return "pending in Slurm";
    const bool restarts = task.restart || (!task.attemptError && task.restartsAsked > 0);
    return formatted("{} after attempt {}{}", restarts ? "restart" : "retry", task.attempt,
                     failure);
  }
  if (auto cause = task.blockers == 0 ? stoppedSupervisorAhead(database, task) : std::nullopt) {
    return std::move(*cause);
  }
  std::vector<std::string> causes;
  if (task.held) causes.emplace_back("held");
  if (TaskIds needed = openDependencies(database, task.id, kMostNamed + 1); !needed.empty()) {
    if (needed.size() > kMostNamed) needed.back() = "…";
    causes.push_back("after " + joined(needed, " "));
  }
  if (const int64_t left = task.notBefore.value_or(0) - unixMillis(); left > 0) {
    const std::string time = durationText(Millis(left));
    causes.push_back(task.every ? "next run in " + time : formatted("delay, {} left", time));
  }
  if (const auto last = task.every ? runBefore(database, task) : std::nullopt)
    causes.push_back(formatted("the last {}", nameOf(last->status())));
  if (task.queue) {
    causes.push_back(formatted("queue {}{}{}{}", visible(*task.queue),
                               task.weight > 1 ? formatted(" for {} slots", task.weight) : "",
                               memoryWanted(database, task, *task.queue),
                               isPaused(database, *task.queue) ? " (paused)" : ""));
  }
  if (task.queue && hasDormantMember(database, *task.queue)) {
    causes.emplace_back("behind interrupted tasks; run bg-resume");
  }
  return causes.empty() ? "about to start" : joined(causes, ", ");
}

}  // namespace bg
