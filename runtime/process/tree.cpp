#include "runtime/process/tree.hpp"

#include <unistd.h>

#include <map>

#include "store/base/error.hpp"
#include "store/base/fields.hpp"
#include "store/base/strings.hpp"
#include "store/model/home.hpp"
#include "store/model/task.hpp"

namespace bg {
namespace {

bool isSupervisor(const Process& process) {
  if (process.name != kSupervisorName && process.name != kTerminalName) return false;
  // Any script can take the name. The link gains " (deleted)" when an upgrade replaces the file.
  const std::string path = tryReadLink(formatted("/proc/{}/exe", process.pid)).value_or("");
  const std::string_view file = std::string_view(path).substr(path.rfind('/') + 1);
  return file.starts_with(kSupervisorName) || file.starts_with(kTerminalName);
}

/// Finds children for one walk of a tree.
class ChildFinder {
 public:
  explicit ChildFinder(int subreaper) : subreaper_(subreaper) {}

  std::vector<Process> childrenOf(const Process& parent) {
    std::vector<Process> children;
    for (const int pid : pidsBelow(parent)) {
      std::optional<Process> child = findProcess(pid);
      // The pid may have been reused since it was listed.
      if (child && (child->parent == parent.pid || child->parent == subreaper_) &&
          !isSupervisor(*child)) {
        children.push_back(std::move(*child));
      }
    }
    // And so may the parent's, in which case these are a stranger's children.
    if (!children.empty() && !parent.exists()) children.clear();
    return children;
  }

 private:
  std::vector<int> pidsBelow(const Process& parent) {
    std::vector<int> pids;
    bool listed = false;
    const std::string threads = formatted("/proc/{}/task/", parent.pid);
    for (const std::string& thread : listDirectory(threads)) {
      const std::optional<std::string> list = tryReadFile(threads + thread + "/children");
      if (!list) continue;
      listed = true;
      for (const std::string_view pid : split(*list, ' ')) {
        pids.push_back(static_cast<int>(toInteger(pid).value_or(0)));
      }
    }
    // A kernel without CONFIG_PROC_CHILDREN has no such lists, but every process names its parent.
    return listed || !parent.exists() ? pids : byParent()[parent.pid];
  }

  std::map<int, std::vector<int>>& byParent() {
    if (!byParent_.empty()) return byParent_;
    for (const std::string& name : listDirectory("/proc")) {
      const std::optional<int64_t> pid = toInteger(name);
      const std::optional<Process> found = pid ? findProcess(static_cast<int>(*pid)) : std::nullopt;
      if (found) byParent_[found->parent].push_back(found->pid);
    }
    return byParent_;
  }

  int subreaper_;
  std::map<int, std::vector<int>> byParent_;
};

}  // namespace

std::optional<Process> enclosingLane(int supervisor) {
  for (auto above = findProcess(getppid()); above; above = findProcess(above->parent)) {
    if (above->name != kLaneName) continue;
    if (findProcess(above->parent).value_or(Process{}).parent == supervisor) return above;
  }
  return std::nullopt;
}

TaskMark taskMarkOf(int pid) {
  const std::string environment = tryReadFile(formatted("/proc/{}/environ", pid)).value_or("");
  const FieldReader variable(environment);
  TaskMark mark;
  variable("BG_TASK_ID", mark.id);
  variable("BG_HOME", mark.home);
  return mark;
}

std::vector<Process> descendantsOf(const Process& root, std::string_view taskId) {
  ChildFinder finder(root.pid);
  std::vector<Process> found = finder.childrenOf(root);
  std::erase_if(found, [taskId](const Process& child) {
    if (taskId.empty()) return false;
    const TaskMark mark = taskMarkOf(child.pid);
    return mark.id != taskId && isTaskId(mark.id) &&
           access(Home(mark.home).output(mark.id).c_str(), F_OK) == 0;
  });
  for (size_t next = 0; next < found.size(); ++next) {
    for (Process& child : finder.childrenOf(found[next])) found.push_back(std::move(child));
  }
  return found;
}

std::vector<Process> ownDescendants(std::string_view taskId) {
  const std::optional<Process> self = findProcess(getpid());
  if (!self) throw SystemError("read", "/proc/self/stat");
  return descendantsOf(*self, taskId);
}

}  // namespace bg
