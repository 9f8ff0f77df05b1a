#include "runtime/execution/main_program.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <set>
#include <utility>

#include "runtime/process/tree.hpp"
#include "store/base/format.hpp"

namespace bg {
namespace {

std::string linkOf(const Process& process, std::string_view name) {
  return tryReadLink(formatted("/proc/{}/{}", process.pid, name)).value_or("");
}

bool runsShell(const Process& process) {
  static constexpr auto kShells = std::to_array<std::string_view>(
      {"sh", "dash", "bash", "ash", "zsh", "ksh", "ksh93", "mksh", "fish"});
  const std::string path = linkOf(process, "exe");
  const std::string file = path.substr(path.rfind('/') + 1);
  return std::ranges::count(kShells, file == "busybox" ? process.name : file) > 0;
}

/// `set` is a line of /proc/PID/status, such as "SigIgn:".
bool hasSignalIn(const Process& process, std::string_view set, int number) {
  const std::string status = tryReadFile(formatted("/proc/{}/status", process.pid)).value_or("");
  const size_t line = status.find(set);
  if (line == std::string::npos) return false;
  return ((std::strtoull(&status[line + set.size()], nullptr, 16) >> (number - 1)) & 1U) != 0;
}

/// A shell starts what has an & with these two ignored.
bool isInBackground(const Process& process) {
  return hasSignalIn(process, "SigIgn:", SIGINT) && hasSignalIn(process, "SigIgn:", SIGQUIT);
}

/// The children that stand for a shell. None if it sees to the signal itself.
std::vector<Process> programsOf(const Process& shell, int signal) {
  std::vector<Process> children = descendantsOf(shell);
  std::erase_if(children,
                [&](const Process& child) { return child.parent != shell.pid || child.exited; });
  // The later parts of a pipeline end with their input, and are needed until then.
  std::set<std::string> outputs;
  for (const Process& child : children) outputs.insert(linkOf(child, "fd/1"));
  std::erase_if(children, [&](const Process& child) {
    const std::string input = linkOf(child, "fd/0");
    return input.starts_with("pipe:") && outputs.contains(input);
  });
  // Shells catch INT without a trap too.
  const bool traps = signal != SIGINT && hasSignalIn(shell, "SigCgt:", signal);
  if (traps) {
    // A copy of the shell may be about to go into the background, and would take the trap's signal.
    std::erase_if(children, [&](const Process& child) {
      return tryReadFile(formatted("/proc/{}/cmdline", child.pid)) ==
             tryReadFile(formatted("/proc/{}/cmdline", shell.pid));
    });
  }
  if (traps || !std::ranges::all_of(children, isInBackground))
    std::erase_if(children, isInBackground);
  return children;
}

}  // namespace

MainProgramStop::MainProgramStop(const Process& command, int signal) : signal_(signal) {
  for (std::vector<Process> open{command}; !open.empty();) {
    const Process process = std::move(open.back());
    open.pop_back();
    if (runsShell(process)) {
      process.signal(SIGSTOP);
      const std::vector<Process> programs = programsOf(process, signal);
      open.insert(open.end(), programs.begin(), programs.end());
      if (!programs.empty()) {
        shells_.push_back(process);
        continue;
      }
    }
    if (Fd program = process.open()) programs_.push_back(std::move(program));
    process.signal(signal);
    process.signal(SIGCONT);
  }
  signalShellsIfDue();
}

void MainProgramStop::advance() {
  programs_.pop_back();
  signalShellsIfDue();
}

void MainProgramStop::signalShellsIfDue() {
  if (!programs_.empty()) return;
  for (const Process& shell : std::exchange(shells_, {})) {
    shell.signal(signal_);
    shell.signal(SIGCONT);
  }
}

}  // namespace bg
