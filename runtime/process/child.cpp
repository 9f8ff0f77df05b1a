#include "runtime/process/child.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <algorithm>
#include <array>
#include <tuple>

#include "runtime/process/limits.hpp"
#include "runtime/process/signals.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

using Step = StartFault::Step;

constexpr int kGate = 3;

[[noreturn]] void reportAndExit(int gate, Step step) {
  const StartFault fault{step, errno};
  // Not send(), which a sandbox without network refuses. Failing that, the exit code tells.
  writeFully(gate, {reinterpret_cast<const char*>(&fault), sizeof fault});
  _exit(127);
}

void resetSignals() {
  // The raw call, since glibc's refuses the two signals that it keeps for itself, and its own
  // posix_spawn leaves those ignored. All zeros is SIG_DFL.
  const std::array<uint64_t, 4> byDefault{};
  for (int number = 1; number < NSIG; ++number) {
    syscall(SYS_rt_sigaction, number, byDefault.data(), nullptr, NSIG / 8);
  }
}

void unblockSignals() {
  const sigset_t none = signalSet({});
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

// These run between fork and exec: no allocation, no logging, and out by _exit.

bool setUpProcess(const ChildPlan& plan, int parent) {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0) return false;
  if (getppid() != parent) _exit(127);
  if (plan.cgroup >= 0 && write(plan.cgroup, "0", 1) != 1) return false;
  umask(plan.umask);
  const bool placed = plan.ownTerminal ? setsid() >= 0 && ioctl(plan.input, TIOCSCTTY, 0) == 0
                                       : !plan.ownGroup || setpgid(0, 0) == 0;
  return placed && (plan.input < 0 || dup2(plan.input, STDIN_FILENO) >= 0) &&
         dup2(plan.output, STDOUT_FILENO) >= 0 && dup2(plan.errors, STDERR_FILENO) >= 0;
}

/// Where there is no room for the copy, the original stays the input.
void replaceInputWithCopy(const std::string& folder) {
  const Fd copy(open(folder.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0600));
  off_t position = 0;
  ssize_t count = 0;
  while ((count = sendfile(copy.get(), STDIN_FILENO, &position, size_t{1} << 30)) > 0) {
  }
  if (count == 0 && lseek(copy.get(), 0, SEEK_SET) == 0) dup2(copy.get(), STDIN_FILENO);
}

/// Returns only if it fails. `likelyPath` is tried before a search.
Step execute(const ChildPlan& plan, char** argv, char** environment,
             const char* likelyPath = nullptr) {
  if (chdir(plan.cwd.c_str()) != 0) return Step::Directory;
  if (plan.input < 0) {
    close(STDIN_FILENO);
    if (open(plan.inputPath.c_str(), O_RDONLY | O_NOCTTY) < 0) return Step::Input;
    // Opening /dev/stdin opens the file anew, and no mode keeps root from writing to it.
    if (!plan.inputCopyFolder.empty() && access(plan.inputPath.c_str(), W_OK) == 0) {
      replaceInputWithCopy(plan.inputCopyFolder);
    }
  }
  // execvp searches the PATH of `environ`, which must be the task's own, as with env(1).
  environ = environment;
  restoreCallersLimits();
  if (likelyPath != nullptr) execve(likelyPath, argv, environment);
  execvp(argv[0], argv);
  return Step::Exec;
}

[[noreturn]] void becomeProgram(const ChildPlan& plan, char** argv, char** environment, int gate,
                                int parent) {
  if (!setUpProcess(plan, parent) || (gate != kGate && dup3(gate, kGate, O_CLOEXEC) < 0)) {
    reportAndExit(gate, Step::Process);
  }
  closefrom(kGate + 1);
  resetSignals();
  unblockSignals();

  char released = 0;
  const ssize_t count = read(kGate, &released, 1);
  if (count < 0) reportAndExit(kGate, Step::Process);
  if (count == 0) _exit(127);
  reportAndExit(kGate, execute(plan, argv, environment));
}

/// Where execvp would find the program, since to look costs less than each exec that fails. Nothing
/// if that depends on the directory.
std::optional<std::string> placeOnPath(const ChildPlan& plan) {
  constexpr std::string_view kPrefix = "PATH=";
  const std::vector<std::string>& entries = plan.environment.entries();
  const auto entry = std::ranges::find_if(
      entries, [&](const std::string& text) { return text.starts_with(kPrefix); });
  if (entry == entries.end() || plan.argv[0].find('/') != std::string::npos) return std::nullopt;
  std::string path;
  for (const std::string_view folder :
       split(std::string_view(*entry).substr(kPrefix.size()), ':')) {
    if (!folder.starts_with('/')) break;
    path.assign(folder).append("/").append(plan.argv[0]);
    if (faccessat(AT_FDCWD, path.c_str(), F_OK, AT_EACCESS) == 0) return path;
  }
  return std::nullopt;
}

/// exec says the same of a missing program and of one whose interpreter is missing.
std::string whatIsMissing(const std::string& program, const std::string& cwd) {
  constexpr size_t kLongestFirstLine = 256;
  const bool searched = program.find('/') == std::string::npos;
  const std::string path = searched ? findOnPath(program, environmentValue("PATH")).value_or("")
                           : program.starts_with('/') ? program
                                                      : cwd + '/' + program;
  const Fd file = tryOpen(path, O_RDONLY | O_NONBLOCK);
  std::array<char, kLongestFirstLine> start{};
  const ssize_t count = file ? read(file.get(), start.data(), start.size()) : 0;
  std::string_view line(start.data(), static_cast<size_t>(std::max<ssize_t>(count, 0)));
  if (!line.starts_with("#!")) return searched ? "command not found" : std::strerror(ENOENT);
  line = line.substr(2, line.find('\n') - 2);
  return formatted("its interpreter, {}, was not found{}", visible(trimmed(line)),
                   line.ends_with('\r') ? ", because the script has Windows line ends (CRLF)" : "");
}

/// The line that mends a program which lacks only its run bit, if this is one.
std::string runBitHint(const std::string& program, const std::string& cwd) {
  std::vector<std::string> paths{program};
  if (program.find('/') == std::string::npos) {
    paths.clear();
    const std::string folders(environmentValue("PATH"));
    for (const std::string_view folder : split(folders, ':')) {
      paths.push_back(formatted("{}/{}", folder.empty() ? "." : folder, program));
    }
  }
  for (const std::string& path : paths) {
    // Whole, since the error may be read in another directory.
    const std::string whole =
        path.starts_with('/') ? path : cwd + '/' + path.substr(path.starts_with("./") ? 2 : 0);
    struct stat facts {};
    if (stat(whole.c_str(), &facts) == 0 && S_ISREG(facts.st_mode) &&
        (facts.st_mode & S_IXUSR) == 0) {
      return ". To make it executable: chmod +x " + shellQuoted({whole});
    }
  }
  return "";
}

}  // namespace

Child::Child(const ChildPlan& plan)
    : program_(plan.argv.at(0)), cwd_(plan.cwd), inputPath_(plan.inputPath) {
  std::vector<char*> argv = execArray(plan.argv);
  std::vector<char*> environment = execArray(plan.environment.entries());
  if (!plan.gated) {
    startAtOnce(plan, argv.data(), environment.data());
    return;
  }
  Fd childEnd;
  std::tie(gate_, childEnd) = makeSocketPair(visible(program_));
  const int parent = getpid();

  const AllSignalsBlocked blocked;  // No handler of ours may run in the child.
  pid_ = fork();
  if (pid_ == 0) becomeProgram(plan, argv.data(), environment.data(), childEnd.get(), parent);
  if (pid_ < 0) throw SystemError("create a process for", visible(program_));
}

void Child::startAtOnce(const ChildPlan& plan, char** argv, char** environment) {
  const int parent = getpid();
  char** const ours = environ;
  const std::optional<std::string> place = placeOnPath(plan);
  const char* const likelyPath = place ? place->c_str() : nullptr;
  // Not posix_spawn, which can neither set the parent's death signal nor say which step failed.
  const pid_t pid = vfork();
  if (pid == 0) {
    unblockSignals();
    fault_.step =
        setUpProcess(plan, parent) ? execute(plan, argv, environment, likelyPath) : Step::Process;
    fault_.number = errno;
    _exit(127);
  }
  environ = ours;
  if (pid < 0) throw SystemError("create a process for", visible(program_));
  pid_ = pid;
  released_ = true;
}

Child::~Child() {
  if (released_) return;
  gate_.close();
  waitpid(pid_, nullptr, 0);
}

void Child::release() {
  if (std::exchange(released_, true)) return;
  // With EPIPE it has already ended, and has said why.
  if (TEMP_FAILURE_RETRY(send(gate_.get(), "!", 1, MSG_NOSIGNAL)) == 1 || errno == EPIPE) return;
  fault_.number = errno;
  kill(pid_, SIGKILL);
}

std::optional<Outcome> Child::startFailure() {
  const Fd gate = std::move(gate_);
  StartFault report = fault_;
  if (report.number == 0 &&
      (!gate || TEMP_FAILURE_RETRY(read(gate.get(), &report, sizeof report)) != sizeof report)) {
    return std::nullopt;
  }

  const auto failure = [&](std::string_view action, const std::string& object) {
    return Outcome{Reason::StartFailed, SystemError(action, visible(object), report.number).what(),
                   report.step == Step::Exec && report.number == ENOENT ? 127 : 126};
  };
  if (report.step == Step::Process) return failure("set up a process for", program_);
  if (report.step == Step::Directory) return failure("enter the directory", cwd_);
  if (report.step == Step::Input) return failure("open the input", inputPath_);
  Outcome outcome = failure("run", program_);
  if (outcome.exitCode == 127) {
    outcome.error =
        formatted("Cannot run {}: {}", visible(program_), whatIsMissing(program_, cwd_));
  } else if (report.number == EACCES) {
    outcome.error = outcome.error.value_or("") + runBitHint(program_, cwd_);
  }
  return outcome;
}

Outcome outcomeOfWaitStatus(int status) {
  if (WIFSIGNALED(status)) {
    const std::string name = signalName(WTERMSIG(status));
    return {Reason::Signaled, "Terminated by " + name, std::nullopt, name};
  }
  const int code = WEXITSTATUS(status);
  if (code == 0) return {Reason::Exited, std::nullopt, 0};
  return {Reason::Exited, formatted("Exited with code {}", code), code};
}

}  // namespace bg
