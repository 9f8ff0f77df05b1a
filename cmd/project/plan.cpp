#include "cmd/project/plan.hpp"

#include <algorithm>
#include <set>

#include "cmd/project/changes.hpp"
#include "cmd/run/request_builder.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/process/task_variables.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "store/base/audience.hpp"
#include "store/base/text.hpp"
#include "store/model/task_options.hpp"
#include "store/tables/dependencies.hpp"
#include "store/tables/project_tasks.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

class Planner {
 public:
  Planner(Database& database, const ProjectFile& file, const UpOrder& order, PortsByName ports)
      : database_(database), file_(file), order_(order), plan_{.ports = std::move(ports)} {}

  Plan make() {
    choose();
    std::multimap<std::string, Task> running;
    std::set<std::string> names;
    for (const FileTask& task : file_.tasks) names.insert(task.name);
    for (const Task& task : runningIn(database_, file_.origin.place())) {
      running.emplace(task.name, task);
      if (task.projectFile == file_.path && !names.contains(task.name))
        plan_.dropped.push_back(task.name);
    }
    for (PlannedTask& planned : plan_.tasks) {
      const auto [first, last] = running.equal_range(planned.name());
      for (auto found = first; found != last; ++found) judgeRunning(planned, found->second);
      if (!planned.task) judgeAbsent(planned);
    }
    while (spreadStarts()) {
    }
    for (PlannedTask& planned : plan_.tasks) {
      if (!planned.starts()) continue;
      planned.request = requestFor(*planned.described);
      checkEnvFiles(planned.request.recipe, planned.request.mayWait());
      // Or the end of an agent's conversation would take down a server that the user had started.
      if (planned.action == Action::Replace && !planned.request.recipe.owner && !order_.takesOver)
        planned.request.owner = planned.task->owner;
    }
    return std::move(plan_);
  }

 private:
  using Action = PlannedTask::Action;

  /// The goals, and all that they need.
  void choose() {
    std::set<std::string> goals;
    for (const std::string& name : order_.names)
      goals.insert(file_.tasks[file_.indexOf(name)].name);
    std::set<std::string> needed;
    std::set<std::string> behindOthers;
    for (auto task = file_.tasks.rbegin(); task != file_.tasks.rend(); ++task) {
      for (const FileTask::NamedNeed& need : task->needs) behindOthers.insert(need.name);
      // Adding a manual test of a service must not keep that service from starting.
      const bool byDefault =
          !task->manual && !(task->isService ? needed : behindOthers).contains(task->name);
      const bool isGoal = order_.names.empty() ? byDefault : goals.contains(task->name);
      if (!isGoal && !needed.contains(task->name)) continue;
      plan_.tasks.push_back({.described = &*task, .isGoal = isGoal});
      for (const FileTask::NamedNeed& need : task->needs) needed.insert(need.name);
    }
    std::reverse(plan_.tasks.begin(), plan_.tasks.end());
    for (PlannedTask& planned : plan_.tasks) byName_[planned.name()] = &planned;
    if (plan_.tasks.empty())
      throw Error(formatted("Every task of {} is manual, or a step of a manual one. Name one",
                            visible(file_.path)));
  }

  [[nodiscard]] LaunchRequest requestFor(const FileTask& task) const {
    LaunchRequest request{.recipe = {.cwd = file_.folder(),
                                     .expandsEnv = task.recipe.expandsEnv,
                                     .projectFile = file_.path,
                                     .name = task.name,
                                     .needs = task.recipe.needs,
                                     .mayIgnorePort = task.recipe.mayIgnorePort},
                          .owner = task.recipe.owner.value_or(order_.owner),
                          .origin = file_.origin};
    for (const auto& [name, port] : plan_.ports)
      request.recipe.env.push_back(formatted("{}={}", portVariable(name), port));
    try {
      request = RequestBuilder(task.options).over(std::move(request), task.program, order_.owner);
    } catch (const Error& error) {
      throw FileError(file_.path, task.line, formatted("{}: {}", visible(task.name), error.what()));
    }
    std::vector<std::string>& envFiles = request.recipe.envFiles;
    if (file_.envFile && std::ranges::count(envFiles, *file_.envFile) == 0)
      envFiles.insert(envFiles.begin(), *file_.envFile);
    return request;
  }

  void judgeRunning(PlannedTask& planned, const Task& task) {
    const std::string change =
        task.stopReason ? "it is being stopped"
                        : changeOf(database_, task, requestFor(*planned.described).recipe);
    if (change.empty() && planned.action != Action::Keep) {
      planned.action = Action::Keep;
      planned.task = task;
      return;
    }
    if (!task.projectFile && task.owner != order_.owner) {
      throw Error(formatted(
          "Cannot start {}: another owner runs a task of that name, and not as the file says: {}. "
          "Stop it or rename it first",
          visible(task.name), whoseAndWhere(task, order_.owner)));
    }
    if (task.id == enclosingTaskId()) {
      throw Error(formatted("Cannot replace {} from inside it: that would stop this {} too",
                            visible(task.name), worded("bg-up", "call")));
    }
    planned.outdated.push_back(task.id);
    if (planned.action == Action::Keep) return;
    planned.action = Action::Replace;
    planned.change = change;
    planned.task = task;
  }

  void judgeAbsent(PlannedTask& planned) {
    const bool askedFor = planned.isGoal && (!order_.names.empty() || order_.toTheEnd);
    planned.action = Action::Start;
    if (planned.described->isService || askedFor) return;
    if (const auto id = lastFinishedOfFile(database_, file_.origin.place(), planned.name()))
      planned.task = findTask(database_, *id);
    const bool isDone =
        !planned.isGoal ||
        (planned.task && planned.task->status() == Status::Completed &&
         changeOf(database_, *planned.task, requestFor(*planned.described).recipe).empty());
    if (isDone) planned.action = Action::Skip;
  }

  /// A step runs for each task that needs it and starts. A task that still waits for one that is to
  /// be stopped would fail, and so is replaced with it. Says whether the plan has changed.
  bool spreadStarts() {
    bool changed = false;
    std::set<std::string> outdated;
    for (PlannedTask& planned : plan_.tasks) {
      if (planned.action == Action::Keep && planned.task->attempt == 0 && !outdated.empty() &&
          std::ranges::any_of(openDependencies(database_, planned.task->id, kMaxRunningTasks),
                              [&](const std::string& id) { return outdated.contains(id); })) {
        planned.action = Action::Replace;
        planned.change = "it waits for a task that is replaced";
        planned.outdated.push_back(planned.task->id);
        changed = true;
      }
      outdated.insert(planned.outdated.begin(), planned.outdated.end());
    }
    for (auto planned = plan_.tasks.rbegin(); planned != plan_.tasks.rend(); ++planned) {
      if (!planned->starts()) continue;
      for (const FileTask::NamedNeed& need : planned->described->needs) {
        if (Action& action = byName_.at(need.name)->action; action == Action::Skip)
          action = Action::Start;
      }
    }
    return changed;
  }

  Database& database_;
  const ProjectFile& file_;
  const UpOrder& order_;
  Plan plan_;
  std::map<std::string, PlannedTask*> byName_;
};

}  // namespace

bool Plan::startsAny() const {
  return std::ranges::any_of(tasks, &PlannedTask::starts);
}

std::vector<Task> runningIn(Database& database, const std::string& place) {
  const TaskIds ids = runningTaskIds(database, {}, {}, place);
  recordLosses(database, ids);
  std::vector<Task> tasks;
  for (const std::string& id : ids) {
    if (std::optional<Task> task = findTask(database, id); task && task->running())
      tasks.push_back(std::move(*task));
  }
  return tasks;
}

Plan makePlan(Database& database, const ProjectFile& file, const UpOrder& order,
              PortsByName ports) {
  std::set<std::string> withPort;
  for (const FileTask& task : file.tasks) {
    if (task.recipe.port) withPort.insert(task.name);
  }
  std::erase_if(ports, [&](const auto& lease) { return !withPort.contains(lease.first); });
  return Planner(database, file, order, std::move(ports)).make();
}

}  // namespace bg
