#include "cmd/agents/hook/wake_check.hpp"

#include "store/tables/notifications.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

bool runningTaskCouldRing(Database& database, const std::string& owner) {
  return std::ranges::any_of(runningTaskIds(database, owner), [&](const std::string& id) {
    const std::optional<Task> task = findTask(database, id);
    return task && task->notify && task->trigger;
  });
}

WakeNeed checkForWake(Database& database, const std::string& owner, const Ledger& ledger,
                      Claims& claims, int64_t position) {
  WakeNeed need = WakeNeed::Nothing;
  while (const auto pending = nextPending(database, owner, position, true)) {
    position = pending->endOrder;
    if (std::ranges::count(ledger.offered(), pending->id) > 0) continue;
    // Its holder, such as a wait that the user then interrupts, may yet let it go.
    if (!claims.take(pending->id) || claims.inOthersRun(owner, position)) {
      claims.release(pending->id);
      need = WakeNeed::Claimed;
      continue;
    }
    const std::optional<Task> task = findTask(database, pending->id);
    claims.release(pending->id);
    if (task && task->pending) return WakeNeed::Ring;
  }
  return need;
}

}  // namespace bg
