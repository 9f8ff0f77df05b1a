#include "cmd/agents/hook/handover.hpp"

#include <poll.h>
#include <unistd.h>

#include "cmd/agents/hook/detached.hpp"
#include "cmd/agents/hook/remarks.hpp"
#include "runtime/control/stop.hpp"
#include "store/base/format.hpp"
#include "store/base/text.hpp"
#include "store/tables/handover.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// Hosts allow about a second for their end.
constexpr Millis kEndPatience = 300ms;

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

void clearOtherSeats(const HookCall& call) {
  if (!call.conversation.ownsItsTasks()) return;
  const Home& home = call.conversation.home();
  const Seat mine = presentSeat(call);
  for (Seat& seat : Seat::all(home)) {
    if (seat.conversation == mine.conversation || seat.state != Seat::State::Open) continue;
    if (!seat.sharesWindow(mine)) continue;
    Conversation(home, seat.conversation, seat.conversation).end();
    seat.state = Seat::State::Cleared;
    seat.save(home);
  }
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

Leaving leaveSeat(const HookCall& call) {
  const Conversation& conversation = call.conversation;
  if (!conversation.ownsItsTasks()) return {};
  Database database(conversation.home());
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

  Leaving leaving{.seat = seat, .toStop = shutdownTargets(database, conversation.owner())};
  std::vector<Task> tasks;
  for (const std::string& id : leaving.toStop) {
    // A host may announce its end more than once.
    std::optional<Task> task = findTask(database, id);
    if (task && task->running() && !task->stopReason) tasks.push_back(std::move(*task));
  }
  if (tasks.empty()) return leaving;
  leaving.line = formatted("bg: Stopped with the conversation: {}. bg-restart ID runs one again.",
                           namedTasks(tasks, [](std::string_view name) { return visible(name); }));
  return leaving;
}

void tellOfLeaving(const HookCall& call, const Leaving& leaving) {
  constexpr int kExitPatienceMillis = 30'000;
  if (leaving.line.empty() || leaving.seat.terminal.empty()) return;
  if (!call.host.redrawsAtExit) return leaving.seat.tellUser(leaving.line);
  runDetached(call, "name the stopped tasks", [&] {
    const Fd hostExit = call.hostProcess.value_or(Process{}).open();
    pollfd gone{hostExit.get(), POLLIN, 0};
    if (hostExit) TEMP_FAILURE_RETRY(poll(&gone, 1, kExitPatienceMillis));
    leaving.seat.tellUser(leaving.line);
  });
}

void shutDownTasks(const HookCall& call) {
  const Leaving leaving = leaveSeat(call);
  {
    Database database(call.conversation.home());
    requestStop(database, leaving.toStop, {.shutdown = true, .markPatience = kEndPatience});
  }
  call.conversation.note(kStoppedRemark.name, leaving.toStop);
  tellOfLeaving(call, leaving);
}

}  // namespace bg
