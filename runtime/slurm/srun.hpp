#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/process/child.hpp"
#include "store/model/recipe.hpp"

// How a command is run through srun. The script of node_script.hpp joins the command's stderr to
// its stdout. So srun's stdout is the task's output and nothing else, while its stderr carries what
// that script says and Slurm's own messages. Where the streams are kept apart they are not joined,
// and the node's stderr goes to a pipe of its own: see SlurmClient.

namespace bg {

/// The srun that runs `command` as a job named `id`.
ChildPlan planSrun(const Recipe& recipe, std::string_view id, ChildPlan command);

/// The salloc that holds a job named `id`, with room for `size` items, until a line comes on its
/// stdin. If stdin ends first, the job is cancelled.
ChildPlan planSalloc(const Recipe& recipe, std::string_view id, int64_t size, ChildPlan plan);

/// The srun that runs `command` as a step of such a job.
ChildPlan planStep(const Recipe& recipe, int64_t jobId, std::string_view name, ChildPlan command);

/// What the stderr of srun or salloc has said so far.
class SrunMessages {
 public:
  /// Why the script on the node did not become the command.
  enum class Refusal { None, NoDirectory, NoProgram, NotExecutable };

  /// Takes the next bytes, which need not end with a line.
  void append(std::string_view bytes);

  /// Takes the next bytes of the node's stderr, as far as they are not the command's. Says how
  /// many.
  size_t takeUpToAnnouncement(std::string_view bytes);

  std::string client = "srun";
  std::optional<int64_t> jobId;
  std::optional<int64_t> step;
  std::optional<std::string> node;
  bool started = false;
  bool jobIsFull = false;  ///< It has had as many steps as the cluster allows.
  /// srun may drop the output of a command that dies at once, and the announcement with it.
  bool diedOfSignal = false;
  Refusal refusal = Refusal::None;
  bool exitedWithCode = false;  ///< srun's code is the command's own, and does not mean a signal.
  bool aborted = false;         ///< Slurm ended the job.
  bool outOfMemory = false;
  bool timeLimitPassed = false;
  std::string complaint;  ///< The latest errors, fit to be shown.

 private:
  void takeByte(char byte, std::string& line);
  void takeLine(std::string_view line);
  void takeAnnouncement(std::string_view words);

  std::string unfinishedLine_;
  std::string unfinishedNodeLine_;
  std::string lastError_;
};

}  // namespace bg
