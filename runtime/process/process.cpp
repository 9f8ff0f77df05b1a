#include "runtime/process/process.hpp"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "store/base/error.hpp"
#include "store/base/fields.hpp"
#include "store/base/text.hpp"
#include "store/model/home.hpp"

namespace bg {
namespace {

bool stillExists(const Process& process) {
  const std::optional<Process> current = findProcess(process.pid);
  return current && current->startTicks == process.startTicks;
}

bool isSupervisor(const Process& process) {
  if (process.name != kSupervisorName) return false;
  // Any script can take the name. The link gains " (deleted)" when an upgrade replaces the file.
  const std::string path = tryReadLink(formatted("/proc/{}/exe", process.pid)).value_or("");
  return std::string_view(path).substr(path.rfind('/') + 1).starts_with(kSupervisorName);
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
  if (!children.empty() && !stillExists(parent)) children.clear();
  return children;
}

PidScope readPidScope() {
  const std::optional<std::string> bootId = tryReadFile("/proc/sys/kernel/random/boot_id");
  struct stat pidNamespace {};
  if (!bootId || stat("/proc/self/ns/pid", &pidNamespace) != 0) {
    throw SystemError("identify processes through", "/proc");
  }
  return {std::string(trimmed(*bootId)), static_cast<int64_t>(pidNamespace.st_ino)};
}

}  // namespace

Fd Process::open() const {
  // Raw system calls, because glibc 2.36 declares its wrappers without C linkage.
  Fd handle(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  // Checked second: if the pid still names this process now, it did when it was opened.
  return handle && stillExists(*this) ? std::move(handle) : Fd();
}

bool Process::signal(int number) const {
  const Fd handle = open();
  return handle && syscall(SYS_pidfd_send_signal, handle.get(), number, nullptr, 0) == 0;
}

std::optional<Process> findProcess(int pid) {
  const std::string stat = tryReadFile(formatted("/proc/{}/stat", pid)).value_or("");
  // The name may itself hold spaces and parentheses.
  const size_t nameStart = stat.find('(') + 1;
  const size_t nameEnd = stat.rfind(") ");
  if (nameEnd == std::string::npos) return std::nullopt;
  const std::vector<std::string_view> rest = split(std::string_view(stat).substr(nameEnd + 2), ' ');
  // Numbered as in proc(5).
  const auto field = [&](size_t number) { return toInteger(rest.at(number - 3)).value_or(0); };
  const bool zombie = rest.at(0) == "Z" || rest.at(0) == "X";
  return Process{.pid = pid,
                 .startTicks = field(22),
                 .parent = static_cast<int>(field(4)),
                 .group = static_cast<int>(field(5)),
                 .session = static_cast<int>(field(6)),
                 .exited = zombie && field(20) <= 1,  // Other threads can outlive the first.
                 .stopped = rest.at(0) == "T",
                 .cpuTicks = field(14) + field(15) + field(16) + field(17),
                 .residentPages = field(24),
                 .name = stat.substr(nameStart, nameEnd - nameStart)};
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

std::optional<int64_t> sessionMarkOf(int pid) {
  // As in "/autogroup-25 nice 0".
  const std::string line = tryReadFile(formatted("/proc/{}/autogroup", pid)).value_or("");
  const size_t start = line.find('-') + 1;
  return toInteger(std::string_view(line).substr(start, line.find(' ') - start));
}

const PidScope& ownPidScope() {
  static const PidScope scope = readPidScope();
  return scope;
}

SupervisorIdentity identityOf(int pid) {
  const std::optional<Process> process = findProcess(pid);
  if (!process) throw SystemError("identify processes through", "/proc");
  const PidScope& here = ownPidScope();
  return {here.bootId, here.pidNamespace, pid, process->startTicks, sessionMarkOf(pid)};
}

std::optional<Process> findSupervisor(const SupervisorIdentity& identity) {
  const PidScope& here = ownPidScope();
  if (identity.bootId != here.bootId || identity.pidNamespace != here.pidNamespace) {
    return std::nullopt;
  }
  std::optional<Process> process = findProcess(identity.pid);
  if (!process || process->startTicks != identity.startTicks) return std::nullopt;
  return process;
}

std::string siblingExecutable(std::string_view name) {
  const std::optional<std::string> self = tryReadLink("/proc/self/exe");
  if (!self) throw SystemError("read", "/proc/self/exe");
  return (parentOf(*self) + '/').append(name);
}

}  // namespace bg
