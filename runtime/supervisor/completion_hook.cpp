#include "runtime/supervisor/completion_hook.hpp"

#include "runtime/delivery/message.hpp"
#include "runtime/output/warning_log.hpp"
#include "runtime/supervisor/hook_script.hpp"
#include "store/base/error.hpp"
#include "store/tables/notifications.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

struct ChosenScript {
  std::string_view option;
  std::string text;  ///< Empty if none is to run.
};

ChosenScript scriptFor(const Assignment& assignment, Status status) {
  const Recipe& recipe = assignment.recipe;
  if (!recipe.notify || !recipe.trigger) return {};
  if (status == Status::Failed && recipe.onFailure && !recipe.onFailure->empty()) {
    return {"--on-failure", *recipe.onFailure};
  }
  return {"--on-complete", recipe.onComplete.value_or(assignment.surroundings.hook)};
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
  std::optional<HookScript> script;
  do {
    std::optional<Task> task;
    row_.insist([&](Database& database) { task = findTask(database, id); });
    if (!task || !task->pending) return;
    const auto [option, text] = scriptFor(assignment_, task->status());
    if (text.empty()) return;
    if (!script) script.emplace(assignment_, option, text).awaitTry();
    const std::optional<std::string> failure = script->run(*task, notificationXml(*task));
    row_.insist([&](Database& database) {
      Transaction transaction(database, Transaction::Durability::Unsynced);
      setDeliveryError(transaction, id, failure);
      if (!failure) markNotified(transaction, id);
      transaction.commit();
    });
    if (!failure) return script->outlastChildren();
  } while (script->awaitTry());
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
