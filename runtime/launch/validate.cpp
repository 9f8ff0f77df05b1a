#include "runtime/launch/validate.hpp"

#include <csignal>

#include "runtime/pattern/line_matcher.hpp"
#include "store/base/error.hpp"

namespace bg {

void checkService(const Recipe& recipe) {
  const auto refuse = [&](bool given, std::string_view option, bool worksOnSlurm) {
    if (given && (recipe.batch || (recipe.slurm && !worksOnSlurm))) {
      throw UsageError(
          formatted("{} does not work with {}", option, recipe.batch ? "--each" : "--slurm"));
    }
  };
  refuse(recipe.restart != Restart::Never, "--restart", true);
  refuse(recipe.readyLine.has_value(), "--ready", true);
  refuse(recipe.readyScript.has_value(), "--ready-cmd", false);
  refuse(recipe.stopSignal.has_value(), "--stop-signal", false);
  refuse(recipe.stopScript.has_value(), "--stop-cmd", false);
  if (recipe.restart != Restart::Never && recipe.retries > 0) {
    throw UsageError("Give --restart or --retries, not both");
  }
  if (recipe.readyTimeout && !recipe.tellsReadiness()) {
    throw UsageError("--ready-timeout needs --ready or --ready-cmd");
  }
  if (const int number = recipe.stopSignal.value_or(SIGTERM);
      number == SIGSTOP || number == SIGCONT) {
    throw UsageError("--stop-signal: that signal cannot ask a process to end");
  }
  if (recipe.readyLine && !LineMatcher(*recipe.readyLine).isLinear()) {
    throw UsageError(
        "--ready: that expression could hold up the task's output, as one with a back-reference "
        "can. Simplify it, or use --ready-cmd");
  }
}

}  // namespace bg
