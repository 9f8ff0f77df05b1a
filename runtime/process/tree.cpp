#include "runtime/process/tree.hpp"

#include <unistd.h>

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

std::vector<Process> childrenOf(const Process& parent, int subreaper) {
  std::vector<Process> children;
  const std::string threads = formatted("/proc/{}/task/", parent.pid);
  for (const std::string& thread : listDirectory(threads)) {
    const std::string pids = tryReadFile(threads + thread + "/children").value_or("");
    for (const std::string_view pid : split(pids, ' ')) {
      std::optional<Process> child = findProcess(static_cast<int>(toInteger(pid).value_or(0)));
      // The pid may have been reused since it was listed.
      if (child && (child->parent == parent.pid || child->parent == subreaper) &&
          !isSupervisor(*child)) {
        children.push_back(std::move(*child));
      }
    }
  }
  // And so may the parent's, in which case these are a stranger's children.
  if (!children.empty() && !parent.exists()) children.clear();
  return children;
}

}  // namespace

TaskMark taskMarkOf(int pid) {
  const std::string environment = tryReadFile(formatted("/proc/{}/environ", pid)).value_or("");
  const FieldReader variable(environment);
  TaskMark mark;
  variable("BG_TASK_ID", mark.id);
  variable("BG_HOME", mark.home);
  return mark;
}

std::vector<Process> descendantsOf(const Process& root, std::string_view taskId) {
  std::vector<Process> found = childrenOf(root, root.pid);
  std::erase_if(found, [taskId](const Process& child) {
    if (taskId.empty()) return false;
    const TaskMark mark = taskMarkOf(child.pid);
    return mark.id != taskId && isTaskId(mark.id) &&
           access(Home(mark.home).output(mark.id).c_str(), F_OK) == 0;
  });
  for (size_t next = 0; next < found.size(); ++next) {
    for (Process& child : childrenOf(found[next], root.pid)) found.push_back(std::move(child));
  }
  return found;
}

std::vector<Process> ownDescendants(std::string_view taskId) {
  const std::optional<Process> self = findProcess(getpid());
  if (!self) throw SystemError("read", "/proc/self/stat");
  return descendantsOf(*self, taskId);
}

}  // namespace bg
