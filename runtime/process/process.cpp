#include "runtime/process/process.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include "store/base/error.hpp"
#include "store/base/format.hpp"
#include "store/base/strings.hpp"

namespace bg {

bool Process::exists() const {
  const std::optional<Process> current = findProcess(pid);
  return current && current->startTicks == startTicks;
}

Fd Process::open() const {
  // Raw system calls, because glibc 2.36 declares its wrappers without C linkage.
  Fd handle(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  // Checked second: if the pid still names this process now, it did when it was opened.
  return handle && exists() ? std::move(handle) : Fd();
}

bool Process::signal(int number) const {
  const Fd handle = open();
  return handle && syscall(SYS_pidfd_send_signal, handle.get(), number, nullptr, 0) == 0;
}

void requirePidfds() {
  const Fd self(static_cast<int>(syscall(SYS_pidfd_open, getpid(), 0)));
  if (self && syscall(SYS_pidfd_send_signal, self.get(), 0, nullptr, 0) == 0) return;
  const int number = errno;
  throw Error(formatted("Cannot use {}, without which no task can be stopped: {}{}",
                        self ? "pidfd_send_signal" : "pidfd_open", std::strerror(number),
                        number == ENOSYS || number == EPERM
                            ? ". bg needs Linux 5.10, and a sandbox that allows the call"
                            : ""));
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

}  // namespace bg
