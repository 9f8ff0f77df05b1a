#include "cmd/hook/rewake.hpp"

#include <unistd.h>

#include "cmd/hook/parcel.hpp"
#include "runtime/delivery/inbox.hpp"
#include "runtime/process/process.hpp"
#include "runtime/wait/inbox_watch.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

bool anyRunningTaskWakes(Database& database, const std::string& owner) {
  const TaskIds ids = runningTaskIds(database, owner);
  return std::any_of(ids.begin(), ids.end(), [&](const std::string& id) {
    const std::optional<Task> task = findTask(database, id);
    return task && task->notify && task->trigger;
  });
}

bool deliverWaking(Inbox& inbox, size_t limit, const HandOver& handOver) {
  inbox.rewind();
  // Asked first, so that those which wake nobody are not claimed for as long as the wait lasts.
  if (!inbox.hasWaking()) return false;
  const Parcel parcel = packParcel(inbox, Parcel::Content::Waking, limit);
  if (parcel.ids.empty()) return false;
  handOver(parcel);
  inbox.acknowledge(parcel.ids);
  return true;
}

}  // namespace

bool awaitWake(HookCall& call, const HandOver& handOver) {
  Conversation& conversation = call.conversation;
  const std::optional<Process> parent = findProcess(getppid());
  const Fd parentExit = parent ? parent->open() : Fd();
  if (!conversation.takeBell(parent.value_or(Process{}))) return false;

  Database database(conversation.home());
  Inbox inbox(database, conversation.owner(), Inbox::Mode::Claim);
  InboxWatch watch(database, conversation.owner());
  watch.watcher().watchInput(parentExit.get());
  watch.watcher().watchFile(conversation.bellPath());
  watch.watcher().watchReader();
  try {
    // The first step only looks whether the host has gone already.
    for (Instant deadline = now(); !watch.step(deadline).input; deadline = kNever) {
      if (!conversation.keepsBell()) return false;
      // Read before the inbox: a task that ends in between is then in both, not in neither.
      const bool worthWaiting = anyRunningTaskWakes(database, conversation.owner());
      if (deliverWaking(inbox, call.contextBytes, handOver)) return true;
      if (!worthWaiting) return false;
    }
  } catch (const ReaderGone&) {
    return false;
  }
  return false;
}

}  // namespace bg
