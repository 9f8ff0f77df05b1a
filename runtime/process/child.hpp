#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "runtime/process/descriptors.hpp"
#include "runtime/process/environment.hpp"
#include "store/base/file.hpp"
#include "store/model/home.hpp"
#include "store/model/task.hpp"

namespace bg {

struct ChildPlan {
  std::vector<std::string> argv;
  Environment environment;
  std::string cwd = "/";
  mode_t umask = usePrivateUmask();
  std::string inputPath = "/dev/null";
  /// If the program could overwrite `inputPath`, it gets a nameless copy in this folder instead.
  std::string inputCopyFolder;
  int input = -1;  ///< A descriptor to use in place of `inputPath`.
  int output = -1;
  int errors = -1;
  std::optional<int64_t> memoryLimit;  ///< For its starter to enforce.
  int cgroup = -1;                     ///< The open `cgroup.procs` of one that it is to enter.
  bool ownGroup = true;      ///< It stays in our session, by which it can be found if we die.
  bool ownTerminal = false;  ///< It leads a session instead, which the terminal `input` controls.

  /// Without the gate the program starts on construction, in a process that is not a copy of ours,
  /// which is far cheaper. Only for a caller that ignores no signal, whose descriptors all close on
  /// exec, and whose input cannot block in open().
  bool gated = true;
};

/// Where the start of a program failed, and the errno.
struct StartFault {
  enum class Step { Process, Directory, Input, Exec };

  Step step = Step::Process;
  int number = 0;
};

/// A forked process, held at a gate until release() lets it become the planned program.
///
/// It starts with default signal state and no descriptor beyond the first three, and is sent
/// SIGKILL if this process dies. Once released, the caller must reap it; until then destruction
/// does.
class Child {
 public:
  explicit Child(const ChildPlan& plan);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] int pid() const { return pid_; }

  /// If the gate cannot be opened, the process is killed and startFailure() says why.
  void release();

  /// Becomes readable when the program has started or failed to; -1 after startFailure(), and
  /// without a gate.
  [[nodiscard]] int startDescriptor() const { return gate_.get(); }

  /// Waits for the start, and says why it failed if it did.
  std::optional<Outcome> startFailure();

 private:
  void startAtOnce(const ChildPlan& plan, char** argv, char** environment);

  std::string program_;
  std::string cwd_;
  std::string inputPath_;
  Fd gate_;
  int pid_ = -1;
  bool released_ = false;
  StartFault fault_;  ///< One that did not come through the gate.
};

/// What a wait status says about a command that ended by itself.
Outcome outcomeOfWaitStatus(int status);

}  // namespace bg
