#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/project/bring_down.hpp"
#include "cmd/project/plan.hpp"
#include "cmd/project/project_lock.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/process/sigkill.hpp"
#include "store/base/spelling.hpp"
#include "store/base/text.hpp"

namespace bg::down_command {
namespace {

constexpr Manual kManual{
    .name = "bg-down",
    .summary = "stop what bg-up has started in this project",
    .usage = "[options] [NAME...]",
    .description =
        "Stops the project's tasks, whoever ran bg-up, each after those that need it. With names, "
        "it stops those tasks and the ones that need them; bg-kill stops one alone. It returns "
        "when they have ended, and leaves no notifications. Other worktrees are not touched, and "
        "ports stay leased for the next bg-up.",
    .examples = R"(bg-down
bg-down api)",
    .operand = "TASK"};

/// A file that is broken or gone must not keep its tasks from being stopped.
std::optional<ProjectFile> fileIfSound(const std::optional<std::string>& path) {
  try {
    return readProjectFile(path ? *path : findProjectFile("."));
  } catch (const Error&) {
    return std::nullopt;
  }
}

void checkNames(const std::vector<std::string>& names, const std::vector<Task>& tasks,
                const std::optional<ProjectFile>& file) {
  std::vector<std::string> known(tasks.size());
  std::ranges::transform(tasks, known.begin(), &Task::name);
  for (size_t index = 0; file && index < file->tasks.size(); ++index)
    known.push_back(file->tasks[index].name);
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) > 0) continue;
    throw Error(
        formatted("This project has no task '{}'{}", visible(name), didYouMean(name, known)));
  }
}

int down(CommandLine& line) {
  std::optional<std::string> path;
  bool json = false;
  line.option("--file FILE", "Stop what was started from this file, wherever it is.", path);
  line.flag("--json", "Print {\"tasks\": [...]} afterwards.", json);
  const std::vector<std::string> names = line.parse();
  const std::optional<ProjectFile> file = fileIfSound(path);
  Origin origin = Origin::here();
  if (path) {
    const std::filesystem::path given = absolutePath(*path);
    const std::string folder = std::filesystem::weakly_canonical(given.parent_path());
    path = folder / given.filename();
    // A worktree may be deleted before its tasks are stopped.
    origin = tryRealPath(folder) ? Origin::of(folder) : Origin{folder, folder};
  }
  if (!origin.directory)
    throw Error("Cannot find the project: this directory is gone. Name its file with --file");

  const Home home = Home::locate();
  std::optional<ProjectLock> lock;
  if (access(home.locks().c_str(), F_OK) == 0) lock.emplace(home, origin.place());
  Database database(home);
  std::vector<Task> tasks = runningIn(database, origin.place());
  std::vector<Task> byHand;
  std::erase_if(tasks, [&](const Task& task) {
    const bool hasNameOfFile =
        file && std::ranges::count(file->tasks, task.name, &FileTask::name) > 0;
    if (!task.projectFile && hasNameOfFile &&
        (names.empty() || std::ranges::count(names, task.name) > 0))
      byHand.push_back(task);
    return !task.projectFile || (path && task.projectFile != path) || task.id == enclosingTaskId();
  });
  checkNames(names, tasks, file);
  if (tasks.empty() && path && access(path->c_str(), F_OK) != 0)
    throw SystemError("open", visible(*path));
  if (tasks.empty() && !path && !origin.project)
    throw Error(formatted("There is no project at {} or above it", visible(origin.place())));

  NeedsByName needs;
  needs.add(database, tasks);
  if (file) needs.add(*file);
  if (!names.empty()) {
    std::set<std::string> chosen(names.begin(), names.end());
    chosen.merge(needs.ahead(chosen));
    std::erase_if(tasks, [&](const Task& task) { return !chosen.contains(task.name); });
  }
  if (tasks.empty() && isatty(STDERR_FILENO) != 0) warn("Nothing to stop");

  int code = 0;
  Claims claims(home);
  TaskListPrinter list;
  for (const Task& task : stopDependentsFirst(database, std::move(tasks), needs, claims)) {
    json ? list.add(task) : printLine("Stopped " + visible(task.name));
    if (!task.outcome.value().error.value_or("").ends_with(kSurvivorsEnding)) continue;
    warn(outcomeLine(task));
    code = 1;
  }
  if (json) list.finish();
  for (const Task& task : byHand)
    warn(formatted("{} still runs, since bg-up did not start it. To stop it: bg-kill {}",
                   visible(task.name), task.id));
  return code;
}

const LinkedCommand kLinked(kManual, down);

}  // namespace
}  // namespace bg::down_command
