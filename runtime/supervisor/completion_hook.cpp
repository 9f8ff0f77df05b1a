#include "runtime/supervisor/completion_hook.hpp"

#include <poll.h>

#include <array>

#include "runtime/delivery/message.hpp"
#include "runtime/output/warning_log.hpp"
#include "runtime/process/brief_run.hpp"
#include "runtime/supervisor/child_plan.hpp"
#include "store/base/error.hpp"
#include "store/tables/notifications.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

constexpr Millis kHookTimeout = 30s;
constexpr std::array<Millis, 3> kPauseBeforeTry{0ms, 500ms, 1500ms};

struct HookScript {
  std::string_view option;
  std::string text;  ///< Empty if none is to run.
};

HookScript scriptFor(const Assignment& assignment, Status status) {
  const Recipe& recipe = assignment.recipe;
  if (!recipe.notify || !recipe.trigger) return {};
  if (status == Status::Failed && recipe.onFailure && !recipe.onFailure->empty()) {
    return {"--on-failure", *recipe.onFailure};
  }
  return {"--on-complete", recipe.onComplete.value_or(assignment.surroundings.hook)};
}

/// Why the script failed, if it did.
std::optional<std::string> runScript(const Assignment& assignment, const Task& task,
                                     std::optional<BriefRun>& run) {
  const std::optional<int> exitCode = task.outcome.value().exitCode;
  try {
    // A file rather than a pipe, so that a script need not read it.
    const Fd payload = memoryFile(notificationXml(task) + '\n');
    ChildPlan plan =
        planChild(ChildRole::Hook, assignment, {}, scriptFor(assignment, task.status()).text);
    plan.input = payload.get();
    plan.environment.set("BG_TASK_NAME", task.name)
        .set("BG_TASK_STATUS", nameOf(task.status()))
        .set("BG_EXIT_CODE", exitCode ? std::to_string(*exitCode) : "")
        .set("BG_ERROR", task.outcome.value().error.value_or(""))
        .set("BG_OUTPUT_FILE", task.outputPath);
    if (run.emplace(std::move(plan), kHookTimeout).succeeded()) return std::nullopt;
    return run->failure();
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

CompletionHook::CompletionHook(const Assignment& assignment, TaskRow& row, Status status)
    : assignment_(assignment),
      row_(row),
      home_(assignment.home),
      hasScript_(!scriptFor(assignment, status).text.empty()),
      claims_(home_) {
  try {
    if (hasScript_) claims_.share(assignment.id);
  } catch (const Error& error) {
    // Unclaimed, the notification may be delivered twice, which is better than not at all.
    logWarning(home_, assignment.id, error.what());
  }
}

void CompletionHook::deliver() {
  if (!hasScript_) return;
  const std::string& id = assignment_.id;
  for (size_t tries = 0; tries < kPauseBeforeTry.size(); ++tries) {
    poll(nullptr, 0, pollTimeout(now() + kPauseBeforeTry.at(tries)));
    std::optional<Task> task;
    row_.insist([&](Database& database) { task = findTask(database, id); });
    if (!task || !task->pending) return;
    const HookScript script = scriptFor(assignment_, task->status());
    if (script.text.empty()) return;

    std::optional<BriefRun> run;
    std::optional<std::string> failure = runScript(assignment_, *task, run);
    if (failure) {
      failure = formatted("The {} script failed (try {} of {}): {}", script.option, tries + 1,
                          kPauseBeforeTry.size(), *failure);
      logWarning(home_, id, *failure);
    }
    row_.insist([&](Database& database) {
      Transaction transaction(database, Transaction::Durability::Unsynced);
      setDeliveryError(transaction, id, failure);
      if (!failure) markNotified(transaction, id);
      transaction.commit();
    });
    if (!failure) return run->outlastChildren();
  }
}

void deliverForLostTask(const Assignment& assignment, Handoff& settler) {
  const Home home(assignment.home);
  TaskRow row(home, assignment.id);
  CompletionHook hook(assignment, row, Status::Failed);
  settler.send(SetupReport{});
  // If the settler dies before its commit, nothing is pending and the hook does not run.
  while (settler.awaitRing()) {
  }
  hook.deliver();
}

}  // namespace bg
