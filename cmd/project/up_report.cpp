#include "cmd/project/up_report.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "cmd/project/up_wait.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/delivery/quoted_output.hpp"
#include "runtime/lookup/lookup.hpp"
#include "store/base/audience.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

std::string_view wordFor(PlannedTask::Action action) {
  constexpr auto kWords = std::to_array<std::string_view>({"keep", "skip", "start", "replace"});
  return kWords.at(static_cast<size_t>(action));
}

}  // namespace

UpReport::UpReport(Database& database, const Plan& plan, const UpOrder& order)
    : database_(database), plan_(plan), dryRun_(order.dryRun) {
  std::map<std::string, std::string> firstFailures;
  for (const PlannedTask& planned : plan.tasks) {
    Row& row = rows_.emplace_back(Row{&planned, planned.task});
    if (dryRun_ || !row.task || planned.action == PlannedTask::Action::Skip) continue;
    row.task = settleAndLoad(database, row.task->id);
    row.trouble = troubleOf(planned, *row.task, order.toTheEnd);
    // Its row may not show that yet.
    for (const FileTask::NamedNeed& need : planned.described->needs) {
      if (row.task->attempt == 0 && need.until != Until::Ended && firstFailures.contains(need.name))
        row.failedNeed = firstFailures.at(need.name);
    }
    if (row.failedNeed || (!row.trouble.empty() && !row.task->running()))
      firstFailures[planned.name()] = row.failedNeed.value_or(planned.name());
  }
}

std::string UpReport::stateOf(const Row& row) const {
  if (!row.task || (dryRun_ && row.planned->action == PlannedTask::Action::Start)) return "-";
  const Task& task = *row.task;
  if (row.failedNeed) return "skipped";
  if (!task.running()) return std::string(nameOf(task.status()));
  if (task.phase == Phase::Waiting) return "waiting";
  return task.ready() ? "ready" : "running";
}

std::string UpReport::noteOn(const Row& row) const {
  const PlannedTask& planned = *row.planned;
  if (row.failedNeed) return formatted("{} has failed", visible(*row.failedNeed));
  if (!row.trouble.empty()) return withNames(database_, visible(row.trouble));
  std::string note;
  if (planned.action == PlannedTask::Action::Skip)
    return planned.isGoal ? "ran earlier; name it to run it again" : "not needed now";
  if (planned.action == PlannedTask::Action::Keep) note = "left alone";
  if (planned.action == PlannedTask::Action::Start) note = dryRun_ ? "would start" : "started";
  if (planned.action == PlannedTask::Action::Replace)
    note = formatted("{}replaced: {}", dryRun_ ? "would be " : "", planned.change);
  const int wish = planned.described->recipe.port.value_or(Recipe::kAnyPort);
  if (const auto port = plan_.ports.find(planned.name());
      wish != Recipe::kAnyPort && port != plan_.ports.end() && port->second != wish)
    note += formatted("; port {} was taken", wish);
  if (dryRun_ || !row.task || !row.task->running()) return note;
  const Task& task = *row.task;
  if (task.phase == Phase::Waiting)
    return note + "; " + withNames(database_, detailText(database_, task));
  if (task.ready() || !planned.described->recipe.tellsReadiness()) return note;
  return note + (planned.described->recipe.readyByPort() ? "; it does not listen on its port yet"
                                                         : "; not ready yet");
}

std::string UpReport::table(bool coloured) const {
  using Cells = std::array<std::string, 5>;
  std::vector<Cells> lines{{"NAME", "STATE", "PORT", "ID", ""}};
  for (const Row& row : rows_) {
    const auto port = plan_.ports.find(row.planned->name());
    const std::string state = stateOf(row);
    lines.push_back({visible(row.planned->name()), state,
                     port == plan_.ports.end() ? "-" : std::to_string(port->second),
                     state == "-" ? "-" : row.task.value().id, noteOn(row)});
  }
  std::array<size_t, 4> widths{};
  for (const Cells& cells : lines) {
    for (size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], widthOf(cells[column]));
  }
  std::string text;
  for (size_t index = 0; index < lines.size(); ++index) {
    Cells& cells = lines[index];
    for (size_t column = 0; column < widths.size(); ++column)
      cells[column] = padded(cells[column], widths[column]);
    if (coloured && index > 0 && rows_[index - 1].task) {
      const Row& row = rows_[index - 1];
      cells[1] = painted(cells[1], !row.trouble.empty() ? Colour::Red
                                   : row.task->ready()  ? Colour::Green
                                                        : colourOf(*row.task));
    }
    text.append(trimmed(joined({cells.begin(), cells.end()}, "  "))).append("\n");
  }
  return text;
}

Json UpReport::json() const {
  Json tasks = Json::array();
  Json actions = Json::object();
  for (const Row& row : rows_) {
    if (stateOf(row) != "-") tasks.push_back(snapshotOf(row.task.value()));
    actions[row.planned->name()] = wordFor(row.planned->action);
  }
  return {{"tasks", std::move(tasks)}, {"actions", std::move(actions)}, {"ports", plan_.ports}};
}

bool UpReport::failed() const {
  return std::ranges::any_of(rows_, [](const Row& row) { return !row.trouble.empty(); });
}

std::vector<std::string> UpReport::causes() const {
  constexpr size_t kMostCauses = 3;
  constexpr size_t kQuotedLines = 8;
  constexpr size_t kQuotedBytes = 2048;
  std::vector<std::string> causes;
  for (const Row& row : rows_) {
    if (row.trouble.empty() || !row.task || causes.size() == kMostCauses) continue;
    const Task& task = *row.task;
    if (!causes.empty() && task.outcome && task.outcome->reason == Reason::Dependency) continue;
    const std::string output = quotedOutput(database_, task, kQuotedLines, kQuotedBytes);
    const std::string hint = bufferingHint(database_, task);
    causes.push_back(formatted("{} failed: {}{}{}", visible(task.name), visible(row.trouble),
                               hint.empty() ? "" : ". " + hint,
                               output.empty() ? "" : '\n' + std::string(trimmed(output))));
  }
  return causes;
}

std::vector<std::string> remarksOn(const Plan& plan) {
  std::vector<std::string> remarks;
  std::map<std::string, bool> tellsReadiness;
  for (const PlannedTask& planned : plan.tasks) {
    tellsReadiness[planned.name()] = planned.described->recipe.tellsReadiness();
    for (const FileTask::NamedNeed& need : planned.described->needs) {
      if (need.until != Until::Completed || !tellsReadiness[need.name]) continue;
      remarks.push_back(
          formatted("{} starts only when the service {} has ended. To start it once that is ready, "
                    "use after-ready",
                    visible(planned.name()), visible(need.name)));
    }
  }
  for (const std::string& name : plan.dropped) {
    remarks.push_back(formatted("{} still runs, and is no longer in the file. To stop it: {} {}",
                                visible(name), worded("bg-down", "bg_kill"), shellQuoted({name})));
  }
  return remarks;
}

TaskIds UpReport::ended() const {
  TaskIds ids;
  for (const Row& row : rows_) {
    if (row.task && !row.task->running() && row.planned->action != PlannedTask::Action::Skip)
      ids.push_back(row.task->id);
  }
  return ids;
}

}  // namespace bg
