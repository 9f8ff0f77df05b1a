#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/process/child.hpp"
#include "store/model/recipe.hpp"

// How a command is run through srun. On the node, a short shell script announces the job on stderr,
// joins stderr to stdout and becomes the command. So srun's stdout is the task's output and nothing
// else, while its stderr carries that announcement and Slurm's own messages.

namespace bg {

/// The srun that runs `command` as a job named `id`, with its stderr on `messages`.
ChildPlan planSrun(const Recipe& recipe, std::string_view id, ChildPlan command, int messages);

/// What srun's stderr has said so far.
class SrunMessages {
 public:
  /// Why the script on the node did not become the command.
  enum class Refusal { None, NoDirectory, NoProgram, NotExecutable };

  /// Takes the next bytes, which need not end with a line.
  void append(std::string_view bytes);

  std::optional<int64_t> jobId;
  std::optional<std::string> node;
  bool started = false;
  Refusal refusal = Refusal::None;
  bool exitedWithCode = false;  ///< srun's code is the command's own, and does not mean a signal.
  bool aborted = false;         ///< Slurm ended the job.
  bool timeLimitPassed = false;
  std::string complaint;  ///< The latest errors, fit to be shown.

 private:
  void takeLine(std::string_view line);
  void takeAnnouncement(std::string_view words);

  std::string unfinishedLine_;
  std::string lastError_;
};

}  // namespace bg
