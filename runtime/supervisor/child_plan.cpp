#include "runtime/supervisor/child_plan.hpp"

#include <unistd.h>

#include "runtime/process/task_variables.hpp"
#include "runtime/process/tree.hpp"
#include "runtime/terminal/task_terminal.hpp"

namespace bg {
namespace {

void giveSlot(Environment& environment, const Lease& lease) {
  if (!lease.slot) return;
  environment.set("BG_SLOT", *lease.slot);
  if (lease.variable) environment.set(*lease.variable, *lease.slot);
}

Variables commandVariables(const Assignment& assignment, const Lease& lease) {
  const Recipe& recipe = assignment.recipe;
  AttemptVariables variables = attemptVariables(recipe, lease.port);
  if (!recipe.envFiles.empty())
    keepEnvDigest(Home(assignment.home), assignment.id, variables.digest);
  // Each item works out the others for itself, and needs the caller's values to do that.
  return recipe.batch ? fixedVariables(recipe, lease.port) : std::move(variables.values);
}

}  // namespace

ChildPlan planChild(ChildRole role, const Assignment& assignment, const Lease& lease,
                    const std::string& script, Environment environment) {
  const Recipe& recipe = assignment.recipe;
  const Home home(assignment.home);
  ChildPlan plan{.argv = {"/bin/sh", "-c", script},
                 .environment = std::move(environment),
                 .cwd = recipe.cwd,
                 .umask = static_cast<mode_t>(assignment.surroundings.umask)};
  // Beside the ID of a batch, the number of the item that launched it would pass for one of its
  // own.
  if (recipe.batch && (role == ChildRole::Command || role == ChildRole::Hook))
    plan.environment.unset("BG_ITEM_NUMBER").unset("BG_ITEM_ATTEMPT");
  if (role == ChildRole::Command) {
    plan.argv = recipe.argv;
    if (recipe.batch)
      plan.argv = {siblingExecutable(kSupervisorName), std::string(kRunnerOption), assignment.id};
    describeTerminal(recipe, plan.environment);
    if (!recipe.env.empty() || variesByAttempt(recipe) || lease.port)
      plan.environment.setAll(commandVariables(assignment, lease));
  }
  if (role == (recipe.batch ? ChildRole::Item : ChildRole::Command)) {
    if (!recipe.slurm) plan.memoryLimit = recipe.memory;
    if (recipe.input == Recipe::kStoredInput) {
      plan.inputPath = home.input(assignment.id);
      plan.inputCopyFolder = home.outputs();
    } else if (recipe.input && recipe.input != Recipe::kPipedInput) {
      plan.inputPath = *recipe.input;
    }
  }
  if (role == ChildRole::Item) {
    plan.gated = recipe.input.has_value();
    if (!variesByAttempt(recipe)) return plan;
    plan.environment.setAll(attemptVariables(recipe, std::nullopt).values);
  }
  if (role != ChildRole::Hook) {
    giveSlot(plan.environment, lease);
    plan.environment.set("BG_RESULT_FILE", home.result(assignment.id));
  } else if (access(plan.cwd.c_str(), X_OK) != 0) {
    plan.cwd = "/";
  }
  plan.environment.set("BG_TASK_ID", assignment.id).set("BG_HOME", home.root());
  return plan;
}

void aimAtItem(ChildPlan& plan, const Recipe& recipe, int64_t number, const std::string& value,
               const Lease& lease) {
  plan.environment.set("BG_ITEM", value).set("BG_ITEM_NUMBER", std::to_string(number));
  giveSlot(plan.environment, lease);
  if (recipe.slotVariable) plan.environment.set(*recipe.slotVariable, lease.slot.value_or(""));
}

}  // namespace bg
