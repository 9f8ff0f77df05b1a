#include "cmd/project/up_wait.hpp"

#include <algorithm>
#include <set>

#include "cmd/views/task_text.hpp"
#include "runtime/delivery/message.hpp"
#include "runtime/lookup/waiting_reason.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

constexpr Instant kNothingToWaitFor = Instant::min();

// Enough for a shell to find that a program is missing.
constexpr Millis kSteadyAfter = 100ms;
constexpr Millis kPatienceForListener = 10s;

std::string readinessAwaited(Database& database, const Task& task) {
  const Recipe recipe = findRecipe(database, task.id).value_or(Recipe{});
  const std::string tries = task.attempt > 1 ? formatted(" (attempt {})", task.attempt) : "";
  if (recipe.readyByPort())
    return formatted("to listen on port {}, its $PORT{}", task.port.value_or(0), tries);
  if (recipe.readyLine) return formatted("to print '{}'{}", visible(*recipe.readyLine), tries);
  return "to pass its ready-cmd" + tries;
}

}  // namespace

UpWait::UpWait(Database& database, Wait& wait, const Plan& plan, bool toTheEnd)
    : database_(database), wait_(wait), toTheEnd_(toTheEnd) {
  // What a person or the clock is to release may be hours away, and so is all that needs it.
  std::set<std::string> putOff;
  for (const PlannedTask& planned : plan.tasks) {
    const bool needsPutOff = std::ranges::any_of(
        planned.described->needs,
        [&](const FileTask::NamedNeed& need) { return putOff.contains(need.name); });
    const bool waits =
        planned.action != PlannedTask::Action::Skip && planned.task && planned.task->attempt == 0;
    if (planned.described->recipe.every ||
        (waits && (needsPutOff || planned.task->held || planned.described->recipe.at)))
      putOff.insert(planned.name());
  }
  std::set<std::string> needed;
  for (auto planned = plan.tasks.rbegin(); planned != plan.tasks.rend(); ++planned) {
    if (!planned->task || planned->action == PlannedTask::Action::Skip) continue;
    const FileTask& described = *planned->described;
    Open open{planned->task->id, Goal::Tried};
    const bool mustEnd =
        toTheEnd && !described.recipe.every && (planned->isGoal || !described.isService);
    if (mustEnd || needed.contains(described.name)) open.goal = Goal::Ended;
    if (!mustEnd && described.isService && !putOff.contains(described.name))
      open.goal = described.recipe.tellsReadiness() ? Goal::Ready : Goal::Steady;
    if (open.goal == Goal::Ready && described.mayNotListen) {
      const int64_t age = planned->task->runTime().value_or(0);
      open.givenUpAt = now() + kPatienceForListener - Millis(age);
    }
    for (const FileTask::NamedNeed& need : described.needs) {
      if (open.goal != Goal::Tried && planned->task->attempt == 0) needed.insert(need.name);
    }
    open_.push_front(std::move(open));
  }
}

Instant UpWait::look(const Watcher::Events& events) {
  for (const std::string& id : events.released)
    failed_ = failed_ || wait_.task(id).status() != Status::Completed;
  while (!open_.empty() && !(failed_ && !toTheEnd_)) {
    const Instant next = lookAt(open_.front());
    if (next != kNothingToWaitFor) return next;
    if (!open_.empty()) open_.pop_front();
  }
  awaited_.clear();
  return kNothingToWaitFor;
}

bool UpWait::allEndsSeen() const {
  return std::ranges::all_of(wait_.running(),
                             [&](const std::string& id) { return wait_.task(id).running(); });
}

Instant UpWait::lookAt(const Open& open) {
  const Task task = wait_.task(open.id);
  if (!task.running()) {
    failed_ = failed_ || task.status() != Status::Completed;
    return kNothingToWaitFor;
  }
  const std::optional<LastAttempt> lastEnd = awaitsChangeAfter(task);
  if (lastEnd && open.goal != Goal::Ended) {
    // What needs it would wait for as long as nobody saves a file.
    if (lastEnd->error || open.goal == Goal::Ready) open_.clear();
    return kNothingToWaitFor;
  }
  const bool waits = task.phase == Phase::Waiting;
  if (open.goal == Goal::Ready && (task.ready() || (!waits && now() >= open.givenUpAt)))
    return kNothingToWaitFor;
  if (open.goal == Goal::Tried && waits) return kNothingToWaitFor;

  const std::string name = visible(task.name);
  awaited_ =
      waits ? formatted("{} to start: {}", name, withNames(database_, waitingFor(database_, task)))
      : open.goal == Goal::Ready ? name + ' ' + readinessAwaited(database_, task)
      : open.goal == Goal::Ended ? name + " to end"
                                 : name + " to start";
  if (waits || open.goal == Goal::Ended) return kNever;
  return open.goal == Goal::Ready ? open.givenUpAt : steadyAt(task);
}

Instant UpWait::steadyAt(const Task& task) {
  // The row has the start of the first attempt alone.
  if (const std::string attempt = formatted("{} {}", task.id, task.attempt);
      attempt != watchedAttempt_) {
    watchedAttempt_ = attempt;
    watchedSince_ = now() - Millis(task.attempt == 1 ? task.runTime().value_or(0) : 0);
  }
  return now() >= watchedSince_ + kSteadyAfter ? kNothingToWaitFor : watchedSince_ + kSteadyAfter;
}

std::string withNames(Database& database, std::string_view text) {
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ' ')) {
    const std::string_view id = word.substr(0, word.find(','));
    const std::optional<Task> task = isTaskId(id) ? findTask(database, id) : std::nullopt;
    words.push_back(task && task->projectFile ? visible(task->name).append(word.substr(id.size()))
                                              : std::string(word));
  }
  return joined(words, " ");
}

std::string troubleOf(const PlannedTask& planned, const Task& task, bool toTheEnd) {
  const FileTask& described = *planned.described;
  const bool owesReadiness =
      described.recipe.tellsReadiness() && !described.mayNotListen && !(toTheEnd && planned.isGoal);
  const std::optional<LastAttempt> last = awaitsChangeAfter(task);
  if (last && last->error) return *last->error + "; it waits for a change";
  if (task.outcome && task.outcome->error) return failureOf(task);
  if (task.running() && !last) return "";
  return owesReadiness && !task.readyTime ? "It ended before it was ready" : "";
}

}  // namespace bg
