#include "cmd/agents/hook/handover.hpp"

#include <unistd.h>

#include "cmd/agents/hook/remarks.hpp"
#include "runtime/control/stop.hpp"
#include "store/base/text.hpp"
#include "store/tables/handover.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// The stored seat, with what can be seen of it now.
Seat presentSeat(const HookCall& call) {
  Seat seat = Seat::of(call.conversation);
  seat.conversation = call.conversation.owner();
  seat.host = call.hostProcess ? identityOf(*call.hostProcess) : "";
  if (call.host.windows == nullptr && call.hostProcess) seat.setWindows({*call.hostProcess});
  return seat;
}

bool persists(Database& database, const std::string& id) {
  const std::optional<Task> task = findTask(database, id);
  return task && task->persist;
}

void inherit(const HookCall& call, Database& database, const Seat& mine,
             const std::optional<std::string>& place) {
  const Conversation& conversation = call.conversation;
  for (const std::string& owner : ownersOfOpenTasks(database)) {
    const Seat theirs = Seat::of({conversation.home(), owner, owner});
    if (owner == conversation.owner() || theirs.conversation.empty()) continue;
    const bool takesAll = theirs.state == Seat::State::Cleared && theirs.sharesWindow(mine);
    if (!takesAll && !(place && theirs.isDeserted())) continue;
    TaskIds ids = openTaskIds(database, owner);
    if (!takesAll) {
      std::erase_if(ids, [&](const std::string& id) {
        return !persists(database, id) || !isFrom(database, id, *place);
      });
    }
    if (ids.empty()) continue;
    // Noted first, so that no hook beside this one offers a notification without the remark.
    conversation.note(kInheritedRemark.name, ids);
    Transaction transaction(database, Transaction::Durability::Synced);
    for (const std::string& id : ids) changeOwner(transaction, id, owner, conversation.owner());
    transaction.commit();
  }
}

}  // namespace

Seat takeSeat(const HookCall& call) {
  if (!call.conversation.ownsItsTasks()) return {};
  Seat seat = presentSeat(call);
  if (call.host.windows != nullptr) seat.setWindows(call.host.windows(call, seat.windows));
  seat.state = Seat::State::Open;
  seat.lastPrompt = unixMillis();
  seat.save(call.conversation.home());
  return seat;
}

void inheritFromWindow(const HookCall& call, Database& database) {
  if (call.conversation.ownsItsTasks()) inherit(call, database, presentSeat(call), std::nullopt);
}

void inheritAtPrompt(const HookCall& call, Database& database) {
  if (!call.conversation.ownsItsTasks()) return;
  const Origin origin = Origin::of(call.event.text("cwd"));
  inherit(call, database, takeSeat(call), origin.project ? origin.project : origin.directory);
}

bool clearSeat(const HookCall& call) {
  Seat seat = presentSeat(call);
  if (!call.conversation.ownsItsTasks() || !seat.windowIsOpen()) return false;
  seat.state = Seat::State::Cleared;
  seat.save(call.conversation.home());
  return true;
}

TaskIds leaveSeat(const HookCall& call, Database& database, bool tellsUser) {
  const Conversation& conversation = call.conversation;
  if (!conversation.ownsItsTasks()) return {};
  Seat seat = presentSeat(call);
  inherit(call, database, seat, std::nullopt);
  conversation.forget(kRunningRemark.name);
  seat.state = Seat::State::Left;
  if (std::ranges::any_of(openTaskIds(database, conversation.owner()),
                          [&](const std::string& id) { return persists(database, id); })) {
    seat.save(conversation.home());
  } else {
    unlink(conversation.seatPath().c_str());
  }

  TaskIds ids = shutdownTargets(database, conversation.owner());
  std::vector<Task> tasks;
  for (const std::string& id : ids) {
    // A host may announce its end more than once.
    std::optional<Task> task = findTask(database, id);
    if (task && task->running() && !task->stopReason) tasks.push_back(std::move(*task));
  }
  if (tellsUser && !tasks.empty()) {
    seat.tellUser(
        formatted("bg: Stopped with the conversation: {}. bg-restart ID runs one again.",
                  namedTasks(tasks, [](std::string_view name) { return visible(name); })));
  }
  return ids;
}

void shutDownTasks(const HookCall& call) {
  // The host allows about a second.
  constexpr Millis kPatience = 300ms;
  Database database(call.conversation.home());
  const TaskIds ids = leaveSeat(call, database, true);
  requestStop(database, ids, {.shutdown = true, .markPatience = kPatience});
  call.conversation.note(kStoppedRemark.name, ids);
}

}  // namespace bg
