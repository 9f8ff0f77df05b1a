#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runtime/process/child.hpp"
#include "store/model/recipe.hpp"
#include "store/model/task.hpp"

namespace bg {

/// What a batch has been granted. On Slurm, its runner reads this from the socket on its stdin, and
/// writes a byte there to have the job replaced.
struct Allocation {
  int64_t jobId = 0;
  int64_t size = 0;      ///< How many items it has room for.
  std::string toolPath;  ///< The supervisor's PATH, since the items may have been given another.

  static void fields(auto& self, auto& field) {
    field("job", self.jobId);
    field("size", self.size);
    field("path", self.toolPath);
  }
};

/// One attempt at a task's command, on this machine or elsewhere. It is made ready on construction,
/// runs nothing before begin(), and can be dropped until then. It has one child process here, which
/// the supervisor reaps.
class Execution {
 public:
  /// What is known so far. It changes only inside the calls below.
  struct State {
    Placement placement;
    bool started = false;   ///< The command is running, or will be the moment begin() is called.
    bool accepted = false;  ///< Nothing that a launch waits to hear of can go wrong any more.
    bool judging = false;   ///< The command is over, and how it ended is being found out.
    std::optional<Outcome> ended;  ///< Known when its child has been reaped, or a later one.
    bool endedByCluster = false;   ///< A batch ended with its job, and `ended` says how that did.
    bool foundJobFull = false;     ///< An item did not start, since its job takes no more steps.
    bool leftSurvivors = false;    ///< It has ended, but something of it could not be removed.
  };

  Execution() = default;
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  virtual ~Execution() = default;

  [[nodiscard]] const State& state() const { return state_; }

  virtual void begin() = 0;

  /// An item's row says that it runs, and so can take its reports.
  virtual void noteStartRecorded() {}

  /// When this descriptor is readable, call readNews(). -1 if there is none.
  [[nodiscard]] virtual int newsDescriptor() const = 0;
  virtual void readNews() = 0;

  /// The child `placement.pid` has been reaped.
  virtual void childExited(int waitStatus) = 0;

  /// Some other child has been reaped.
  virtual void otherChildExited(int /*pid*/, int /*waitStatus*/) {}

  /// Asks all of the task's processes to end, with `signal` where there is a choice.
  virtual void askToEnd(int signal) = 0;

  /// Asks only the command's own program, where that can be told from the rest.
  virtual void askMainToEnd(int signal) { askToEnd(signal); }

  /// Forces them to. Repeated whenever a child exits, to catch what was forked meanwhile.
  virtual void kill() = 0;

  /// Whether no process is left.
  virtual bool gone() = 0;

  /// Makes a last try, and describes for `error` what would not die; empty if nothing. No value
  /// while that try is under way: ask again later.
  virtual std::optional<std::string> abandon() = 0;

  /// What the command has used, where that is known.
  [[nodiscard]] virtual std::optional<ResourceUsage> usage() const = 0;

 protected:
  State state_;
};

}  // namespace bg
