#include "cmd/agents/hook/remarks.hpp"

#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

// One that ended by itself first has a notification of its own.
const Remark kStoppedRemark{"stopped",
                            "These background tasks were stopped when this conversation was left",
                            [](const Task& task, const std::string&) {
                              return !task.outcome || task.status() == Status::Killed;
                            }};

const Remark kInheritedRemark{
    "inherited", "These background tasks of an earlier conversation are now yours",
    [](const Task& task, const std::string& owner) { return task.owner == owner; }};

const Remark kRunningRemark{"running", "These background tasks of yours are still running",
                            [](const Task& task, const std::string& owner) {
                              return task.running() && task.owner == owner;
                            }};

namespace {

constexpr std::array kRemarks{&kStoppedRemark, &kInheritedRemark, &kRunningRemark};

}  // namespace

const Remark* findRemark(std::string_view name) {
  const auto* const found = std::ranges::find(kRemarks, name, &Remark::name);
  return found == kRemarks.end() ? nullptr : *found;
}

std::string namedTasks(const std::vector<Task>& tasks, std::string (*spelled)(std::string_view)) {
  constexpr size_t kMostNamed = 8;
  constexpr size_t kNameCharacters = 40;
  std::vector<std::string> names;
  for (const Task& task : tasks) {
    if (names.size() == kMostNamed) {
      names.push_back(formatted("and {} more", tasks.size() - kMostNamed));
      break;
    }
    names.push_back(
        formatted("{} \"{}\"", task.id, spelled(abbreviated(task.name, kNameCharacters))));
  }
  return joined(names, ", ");
}

std::string remarkLine(Database& database, const Remark& remark, const TaskIds& ids,
                       const std::string& owner) {
  std::vector<Task> tasks;
  for (const std::string& id : ids) {
    std::optional<Task> task = findTask(database, id);
    if (task && remark.holds(*task, owner)) tasks.push_back(std::move(*task));
  }
  if (tasks.empty()) return {};
  return formatted("{}: {}.", remark.preamble,
                   namedTasks(tasks, [](std::string_view name) { return xmlText(name); }));
}

DueRemarks dueRemarks(Database& database, const Conversation& conversation,
                      const std::vector<std::string>& except) {
  DueRemarks due;
  for (const Remark* remark : kRemarks) {
    if (std::ranges::count(except, remark->name) > 0) continue;
    const std::string line =
        remarkLine(database, *remark, conversation.noted(remark->name), conversation.owner());
    if (line.empty()) continue;
    due.names.emplace_back(remark->name);
    due.text += (due.text.empty() ? "" : "\n") + line;
  }
  return due;
}

std::string runningLine(Database& database, const std::string& owner) {
  return remarkLine(database, kRunningRemark, runningTaskIds(database, owner), owner);
}

}  // namespace bg
