#include "cmd/agents/mcp/wait_tool.hpp"

#include <map>

#include "runtime/delivery/markup.hpp"
#include "runtime/delivery/message.hpp"
#include "runtime/reading/output_reader.hpp"
#include "runtime/wait/line_match.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_queries.hpp"

namespace bg::mcp {
namespace {

/// What a call of bg_wait waits for: the end of its tasks, their readiness, or a line from each.
class Awaited {
 public:
  Awaited(const Arguments& arguments, Database& database, Wait& wait, TaskIds ids, Instant deadline)
      : wait_(wait),
        ids_(std::move(ids)),
        deadline_(deadline),
        any_(arguments.flag("any", false)),
        readiness_(arguments.flag("ready", false)) {
    const std::optional<std::string> expression = arguments.text("forOutput");
    if (expression && readiness_) throw UsageError("forOutput cannot go with ready");
    for (const std::string& id : ids_) {
      if (readiness_ && !findRecipe(database, id).value_or(Recipe{}).tellsReadiness()) {
        throw Error(formatted(
            "Cannot wait for {} to be ready: it was started without ready. Use forOutput", id));
      }
      if (!expression) continue;
      if (!match_) match_.emplace(*expression, ids_.size(), any_ ? 1 : ids_.size(), deadline);
      wait.watcher().watchOutput(id);
      readers_.try_emplace(id, database, Task{.id = id}, OutputSelection{.asStored = true},
                           startOfSearch(database, id));
    }
  }

  [[nodiscard]] Goal goal() {
    return {deadline_, [this](const Watcher::Events& events) {
              search(events);
              decided_ = isDecided();
              return decided_ || (match_ && match_->timedOut()) ? Goal::kReached : kNever;
            }};
  }

  /// Whether the wait has its answer, and has not just run out.
  [[nodiscard]] bool decided() const { return decided_; }
  [[nodiscard]] bool awaitsLine() const { return match_.has_value(); }
  [[nodiscard]] bool awaitsEnd() const { return !match_ && !readiness_; }

  [[nodiscard]] std::optional<std::string> lineOf(const std::string& id) const {
    if (!match_ || !match_->lines().contains(id)) return std::nullopt;
    return match_->lines().at(id);
  }

  /// Whether the task's output has been searched to its end, in vain.
  [[nodiscard]] bool lacksLine(const std::string& id) const {
    return match_ && std::ranges::count(match_->endedWithout(), id) > 0;
  }

 private:
  void search(const Watcher::Events& events) {
    if (!match_) return;
    TaskIds changed = std::exchange(begun_, true) ? events.grown : ids_;
    changed.insert(changed.end(), events.released.begin(), events.released.end());
    for (const std::string& id : changed) {
      if (!readers_.contains(id)) continue;
      // The end is known before this last read, so no output can come after it.
      const bool ended = !wait_.running().contains(id);
      const auto reach = ended ? OutputReader::Reach::All : OutputReader::Reach::Settled;
      const bool whole = readers_.at(id).read(*match_, reach, deadline_);
      if (ended && whole) match_->ended(id);
      if (!ended && !lineOf(id)) continue;
      readers_.erase(id);
      wait_.watcher().unwatchOutput(id);
    }
  }

  bool isDecided() {
    size_t met = 0;
    size_t missed = 0;
    for (const std::string& id : ids_) {
      const bool ended = !wait_.running().contains(id);
      if (match_ ? lineOf(id).has_value() : readiness_ ? wait_.task(id).ready() : ended) {
        ++met;
      } else if (match_ ? lacksLine(id) : ended || (readiness_ && wait_.task(id).awaitsChange)) {
        ++missed;
      }
    }
    const size_t wanted = any_ ? 1 : ids_.size();
    return met >= wanted || ids_.size() - missed < wanted;
  }

  Wait& wait_;
  TaskIds ids_;
  Instant deadline_;
  bool any_;
  bool readiness_;
  std::optional<LineMatch> match_;
  std::map<std::string, OutputReader> readers_;
  bool begun_ = false;
  bool decided_ = false;
};

TaskIds awaitedIds(const ToolCall& call, Database& database) {
  std::vector<std::string> texts = call.arguments.filledTexts("taskIds");
  const std::string one = call.arguments.text("taskId").value_or("");
  if (texts.empty() || !trimmed(one).empty()) texts.insert(texts.begin(), one);
  TaskIds ids;
  for (const std::string& text : texts) {
    std::string id = call.meantId(database, text, Intent::Wait);
    if (std::ranges::count(ids, id) == 0) ids.push_back(std::move(id));
  }
  return ids;
}

std::string reportOn(Database& database, const Task& task, const Awaited& awaited, size_t room) {
  constexpr size_t kLongestLine = 500;
  if (const std::optional<std::string> line = awaited.lineOf(task.id)) {
    return (task.running() ? statusLine(database, task) : outcomeWithOutput(database, task, room)) +
           '\n' + quotedAsData("The line that matched", abbreviated(*line, kLongestLine));
  }
  if (!task.running()) {
    return (awaited.lacksLine(task.id) ? "No line matched before the end. " : "") +
           outcomeWithOutput(database, task, room);
  }
  const bool isNews =
      awaited.decided() || (!awaited.awaitsEnd() && !awaited.awaitsLine() && task.ready());
  return statusLine(database, task) +
         (isNews ? "" : signsOfLife(database, task, awaited.awaitsLine(), room));
}

/// A report on each task, with as much of their output as fits in `room`: if need be only that of
/// the failures, or none.
std::vector<std::string> reportsOn(Database& database, const std::vector<Task>& tasks,
                                   const Awaited& awaited, size_t room) {
  std::vector<std::string> reports;
  for (const Task& task : tasks) {
    reports.push_back(reportOn(database, task, awaited, 0));
    room -= std::min(room, reports.back().size() + 2);
  }
  const bool forAll = room / tasks.size() >= kLeastRoomForOutput;
  const auto isQuoted = [&](const Task& task) { return forAll || task.status() == Status::Failed; };
  const auto quoted = static_cast<size_t>(std::ranges::count_if(tasks, isQuoted));
  for (size_t index = 0; index < tasks.size(); ++index) {
    if (!isQuoted(tasks[index])) continue;
    reports[index] =
        reportOn(database, tasks[index], awaited, std::min(kRoomForOutput, room / quoted));
  }
  return reports;
}

void waitForTasks(const ToolCall& call) {
  const Instant deadline = call.deadlineAfter(call.arguments.duration("timeoutSeconds"));
  Database database(Home::locate());
  const TaskIds ids = awaitedIds(call, database);
  Wait wait(database, ids, call.collector());
  Awaited awaited(call.arguments, database, wait, ids, deadline);
  wait.revive();
  call.block(database, wait, awaited.goal());

  std::vector<Task> tasks;
  Json snapshots = Json::array();
  for (const std::string& id : ids)
    snapshots.push_back(snapshotOf(tasks.emplace_back(wait.task(id))));
  std::stable_partition(tasks.begin(), tasks.end(),
                        [](const Task& task) { return !task.running(); });
  const bool timedOut =
      call.alerts.empty() && !awaited.decided() && (tasks.back().running() || !awaited.awaitsEnd());

  constexpr size_t kRoomForNotes = 300;
  const size_t room =
      kBriefBytes - std::min<size_t>(kBriefBytes, kRoomForNotes + call.remarked("").size());
  std::vector<std::string> reports = reportsOn(database, tasks, awaited, room);
  if (ids.size() == 1 && !tasks.front().running() && awaited.awaitsEnd() && !call.context.plain)
    reports = {notificationXml(tasks.front())};

  // An outcome that is left out of the reply keeps its notification.
  std::string message;
  TaskIds told;
  size_t shown = 0;
  for (; shown < tasks.size(); ++shown) {
    if (shown > 0 && message.size() + reports[shown].size() > room) break;
    message += (shown > 0 ? "\n" : "") + reports[shown];
    if (!tasks[shown].running()) told.push_back(tasks[shown].id);
  }
  if (shown < tasks.size())
    message += formatted("\n[{} more did not fit. Call bg_wait for those.]", tasks.size() - shown);
  if (timedOut) message.insert(0, "Still running; call bg_wait again to go on waiting.\n");

  Json structured{{"tasks", snapshots}, {"timedOut", timedOut}, {"message", message}};
  if (ids.size() == 1) structured["task"] = snapshots.front();
  call.reply(message, std::move(structured));
  wait.collect(told);
}

}  // namespace

Tool waitTool() {
  using enum Parameter::Type;
  return {"bg_wait",
          Tool::Effect::Waits,
          "Block until tasks end, and return their outcomes. Cancelling leaves them running.",
          {{"taskId", String, kTaskIdHelp},
           {"taskIds", Strings, "Several tasks."},
           {"any", Boolean, "Return at the first of them."},
           {"forOutput", String, "Wait for a line, past or new, that matches this regex."},
           {"ready", Boolean, "Wait for bg_run's ready."},
           {"timeoutSeconds", Number, "Stop waiting after this long. Default: never."}},
          waitForTasks};
}

}  // namespace bg::mcp
