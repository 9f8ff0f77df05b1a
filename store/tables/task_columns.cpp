#include "store/tables/task_columns.hpp"

#include <array>

namespace bg {
namespace {

Cell cellOf(const std::string& text) {
  return std::string_view(text);
}
Cell cellOf(bool flag) {
  return flag;
}
Cell cellOf(int number) {
  return int64_t{number};
}
Cell cellOf(int64_t number) {
  return number;
}
Cell cellOf(double number) {
  return number;
}
Cell cellOf(Phase phase) {
  return nameOf(phase);
}
Cell cellOf(Reason reason) {
  return nameOf(reason);
}
template <typename Value>
Cell cellOf(const std::optional<Value>& value) {
  return value ? cellOf(*value) : Cell();
}

/// A column that is a member of Task.
template <auto kMember>
constexpr TaskColumn member(std::string_view name, unsigned traits) {
  return {name, traits, [](const Task& task) { return cellOf(task.*kMember); },
          [](Task& task, Query& row) { row.into(task.*kMember); }};
}

/// A column that is a member of one of Task's parts.
template <auto kPart, auto kMember>
constexpr TaskColumn member(std::string_view name, unsigned traits) {
  return {name, traits, [](const Task& task) { return cellOf(task.*kPart.*kMember); },
          [](Task& task, Query& row) { row.into(task.*kPart.*kMember); }};
}

/// Likewise, for an optional part: that is there if any of its columns is not NULL.
template <auto kPart, auto kMember>
constexpr TaskColumn memberIfAny(std::string_view name, unsigned traits) {
  return {name, traits,
          [](const Task& task) { return task.*kPart ? cellOf(*(task.*kPart).*kMember) : Cell(); },
          [](Task& task, Query& row) {
            if (row.skipNull()) return;
            auto& part = task.*kPart;
            if (!part) part.emplace();
            row.into(part.value().*kMember);
          }};
}

void readPhase(Task& task, Query& row) {
  task.phase = phaseNamed(row.take<std::string>());
}

void readStopReason(Task& task, Query& row) {
  task.stopReason = reasonNamed(row.take<std::string>());
}

/// A reason that a later release has added reads as lost.
void readReason(Task& task, Query& row) {
  if (row.skipNull()) return;
  task.outcome = Outcome{reasonNamed(row.take<std::string>()).value_or(Reason::Lost)};
}

using enum TaskColumn::Trait;

constexpr auto kColumns = std::to_array<TaskColumn>({
    member<&Task::id>("id", Public | AtLaunch),
    member<&Task::name>("name", Public | AtLaunch | AtEdit),
    member<&Task::description>("description", Public | AtLaunch | AtEdit),
    member<&Task::command>("command", Public | AtLaunch | AtEdit),
    member<&Task::argvJson>("argv", Public | HoldsJson | AtLaunch | AtEdit),
    member<&Task::cwd>("cwd", Public | AtLaunch | AtEdit),
    member<&Task::owner>("owner", Public | AtLaunch | AtEdit),
    {"status", Public | AtLaunch | AtEnd,
     [](const Task& task) { return Cell(nameOf(task.status())); }, nullptr},
    {"phase", Public | AtLaunch | AtEnd, [](const Task& task) { return cellOf(task.phase); },
     readPhase},
    {"reason", Public | AtEnd,
     [](const Task& task) { return task.outcome ? Cell(nameOf(task.outcome->reason)) : Cell(); },
     readReason},
    memberIfAny<&Task::outcome, &Outcome::error>("error", Public | AtEnd),
    memberIfAny<&Task::outcome, &Outcome::exitCode>("exit_code", Public | AtEnd),
    memberIfAny<&Task::outcome, &Outcome::signal>("signal", Public | AtEnd),
    member<&Task::placement, &Placement::pid>("pid", Public | AtLaunch | AtEnd),
    {"supervisor_pid", Public | AtLaunch,
     [](const Task& task) {
       return task.supervisor.pid > 0 ? cellOf(task.supervisor.pid) : Cell();
     },
     [](Task& task, Query& row) { row.into(task.supervisor.pid); }},
    member<&Task::createTime>("create_time", Public | AtLaunch),
    member<&Task::startTime>("start_time", Public | AtLaunch | AtEnd),
    member<&Task::endTime>("end_time", Public | AtEnd),
    {"output_path", Public | AtLaunch, [](const Task& task) { return cellOf(task.outputPath); },
     nullptr},
    member<&Task::output, &OutputCounts::written>("bytes_written", Public | AtEnd),
    member<&Task::output, &OutputCounts::dropped>("bytes_dropped", Public | AtEnd),
    member<&Task::timeoutSeconds>("timeout_seconds", Public | AtLaunch | AtEdit),
    member<&Task::isAgent>("is_agent", Public | AtLaunch | AtEdit),
    member<&Task::notify>("notify_on_completion", Public | AtLaunch | AtEdit),
    member<&Task::trigger>("trigger_on_completion", Public | AtLaunch | AtEdit),
    member<&Task::notified>("notified", Public),
    member<&Task::deliveryError>("delivery_error", Public | AtEnd),
    member<&Task::telemetryJson>("telemetry", Public | HoldsJson),
    memberIfAny<&Task::usage, &ResourceUsage::userCpuMs>("user_cpu_ms", Public | AtEnd),
    memberIfAny<&Task::usage, &ResourceUsage::systemCpuMs>("system_cpu_ms", Public | AtEnd),
    memberIfAny<&Task::usage, &ResourceUsage::maxRssKib>("max_rss_kib", Public | AtEnd),
    member<&Task::persist>("persist", Public | AtLaunch | AtEdit),
    member<&Task::queue>("queue", Public | AtLaunch | AtEdit),
    member<&Task::key>("key", Public | AtLaunch | AtEdit),
    member<&Task::afterJson>("after", Public | HoldsJson | AtLaunch | AtEdit),
    member<&Task::attempt>("attempt", Public | AtLaunch),
    member<&Task::priority>("priority", Public | AtLaunch | AtEdit),
    member<&Task::placement, &Placement::slurmJobId>("slurm_job_id", Public | AtEnd),
    member<&Task::placement, &Placement::slurmNode>("slurm_node", Public | AtEnd),
    member<&Task::itemsJson>("items", Public | HoldsJson | AtLaunch),
    member<&Task::jobs>("jobs", Public | AtLaunch | AtEdit),
    member<&Task::held>("held", Public | AtLaunch | AtEdit | AtEnd),
    member<&Task::weight>("weight", Public | AtLaunch | AtEdit),
    member<&Task::slot>("slot", Public | AtLaunch),
    member<&Task::afterEndJson>("after_end", Public | HoldsJson | AtLaunch | AtEdit),
    member<&Task::durable>("durable", Public | AtLaunch),
    member<&Task::notBefore>("not_before", Public | AtLaunch | AtEdit),
    member<&Task::restart>("restart", Public | AtLaunch | AtEdit),
    member<&Task::readyTime>("ready_time", Public),
    member<&Task::afterReadyJson>("after_ready", Public | HoldsJson | AtLaunch | AtEdit),
    member<&Task::interactive>("interactive", Public | AtLaunch | AtEdit),
    member<&Task::origin, &Origin::project>("project", Public | AtLaunch),
    member<&Task::rerunOf>("rerun_of", Public | AtLaunch),
    member<&Task::rerunAs>("rerun_as", Public),
    member<&Task::alerts>("alerts", Public),
    member<&Task::awaitsChange>("awaits_change", Public | AtEnd),
    member<&Task::attemptError>("attempt_error", Public | AtEnd),
    member<&Task::port>("port", Public | AtLaunch | AtEdit),
    member<&Task::projectFile>("project_file", Public | AtLaunch),
    member<&Task::every>("every", Public | AtLaunch | AtEdit),
    member<&Task::missedRuns>("missed_runs", Public | AtLaunch),
    member<&Task::memoryLimit>("memory_limit", Public | AtLaunch | AtEdit),
    member<&Task::placement, &Placement::memoryEnforcer>("memory_enforcer", Public | AtLaunch),
    member<&Task::memoryPeak>("memory_peak", AtEnd),
    member<&Task::origin, &Origin::directory>("launched_from", AtLaunch),
    member<&Task::lineItems>("line_items", AtLaunch),
    member<&Task::slotsWanted>("slots_wanted", AtLaunch | AtEdit),
    member<&Task::restartsAsked>("restarts_asked", 0),

    {"stop_reason", 0, [](const Task& task) { return cellOf(task.stopReason); }, readStopReason},
    member<&Task::protocol>("protocol", AtLaunch),
    member<&Task::revision>("revision", AtEdit),
    member<&Task::seq>("seq", 0),
    member<&Task::endOrder>("end_order", AtEnd),
    member<&Task::pending>("pending", AtEnd),
    member<&Task::collected>("collected", 0),
    member<&Task::hasHook>("has_hook", AtLaunch | AtEdit),
    member<&Task::onSlurm>("on_slurm", AtLaunch | AtEdit),
    member<&Task::output, &OutputCounts::unsaved>("bytes_unsaved", AtEnd),
    member<&Task::blockers>("blockers", AtLaunch | AtEdit),
    member<&Task::supervisor, &SupervisorIdentity::bootId>("boot_id", AtLaunch),
    member<&Task::supervisor, &SupervisorIdentity::pidNamespace>("pid_namespace", AtLaunch),
    member<&Task::supervisor, &SupervisorIdentity::startTicks>("supervisor_start", AtLaunch),
    member<&Task::supervisor, &SupervisorIdentity::sessionMark>("session_mark", AtLaunch),
    member<&Task::placement, &Placement::outputPipe>("output_pipe", AtLaunch),
});

}  // namespace

std::span<const TaskColumn> taskColumns() {
  return kColumns;
}

const std::string& selectTasks() {
  static const std::string select = [] {
    std::string names;
    for (const TaskColumn& column : kColumns) {
      if (column.read != nullptr) names.append(names.empty() ? "" : ", ").append(column.name);
    }
    return "SELECT " + names + " FROM tasks";
  }();
  return select;
}

Task readTask(Query& row, const Home& home) {
  Task task;
  for (const TaskColumn& column : kColumns) {
    if (column.read != nullptr) column.read(task, row);
  }
  // Not the stored path, which is out of date once the store has been moved.
  task.outputPath = home.output(task.id);
  return task;
}

std::string listColumns(TaskColumn::Trait trait, std::string_view pattern) {
  std::string list;
  for (const TaskColumn& column : kColumns) {
    if (!column.has(trait)) continue;
    const size_t start = list.append(list.empty() ? "" : ", ").size();
    list += pattern;
    if (pattern.starts_with("{}")) list.replace(start, 2, column.name);
  }
  return list;
}

void bindColumns(Query& statement, TaskColumn::Trait trait, const Task& task) {
  for (const TaskColumn& column : kColumns) {
    if (!column.has(trait)) continue;
    std::visit([&](const auto& value) { statement.bind(value); }, column.get(task));
  }
}

}  // namespace bg
