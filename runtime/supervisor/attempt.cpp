#include "runtime/supervisor/attempt.hpp"

#include <unistd.h>

#include "runtime/tasks/backend.hpp"

namespace bg {

Attempt::Attempt(const Assignment& assignment)
    : resultPath_(Home(assignment.home).result(assignment.id)), channel_(assignment.recipe.pty) {
  const Recipe& recipe = assignment.recipe;
  ChildPlan command{.argv = recipe.argv,
                    .cwd = recipe.cwd,
                    .umask = static_cast<mode_t>(assignment.umask),
                    .output = channel_.commandEnd(),
                    .errors = channel_.commandEnd()};
  if (recipe.input) {
    command.inputPath =
        *recipe.input == "-" ? Home(assignment.home).input(assignment.id) : *recipe.input;
  }
  for (const std::string& entry : recipe.env) command.environment.put(entry);
  command.environment.set("BG_TASK_ID", assignment.id)
      .set("BG_HOME", assignment.home)
      .set("BG_RESULT_FILE", resultPath_);
  execution_ = prepareExecution(recipe, assignment.id, command);
  channel_.closeCommandEnd();
}

void Attempt::begin() {
  unlink(resultPath_.c_str());  // What an earlier attempt left is not this one's result.
  execution_->begin();
}

bool Attempt::reaped(int pid, int waitStatus) {
  if (reaped_ || pid != execution_->state().placement.pid) return false;
  reaped_ = true;
  execution_->childExited(waitStatus);
  return true;
}

std::optional<Outcome> Attempt::takeEnd() {
  if (!reaped_ || std::exchange(endTaken_, true)) return std::nullopt;
  return execution_->state().ended;
}

Placement Attempt::placement() const {
  Placement placement = execution_->state().placement;
  placement.outputPipe = channel_.pipeInode();
  return placement;
}

}  // namespace bg
