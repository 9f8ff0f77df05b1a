#include "cmd/agents/hook/ledger.hpp"

#include <sys/file.h>
#include <unistd.h>

#include "cmd/agents/hook/transcript.hpp"
#include "runtime/control/stop.hpp"
#include "runtime/wait/events.hpp"
#include "store/base/error.hpp"
#include "store/base/fields.hpp"

namespace bg {

Ledger::Ledger(const HookCall& call, Database& database)
    : call_(call),
      database_(database),
      transcript_(call.event.text("transcript_path")),
      path_(call.conversation.ledgerPath()),
      file_(createConversationFile(call.conversation.home(), path_, O_RDONLY)) {
  if (flock(file_.get(), LOCK_EX) != 0) throw SystemError("lock", path_);
  state_ = decodeFields<State>(readAll(file_.get(), path_));
  const Process process = call.hostProcess.value_or(Process{});
  const std::string host = formatted("{}@{}", process.pid, process.startTicks);
  if (state_.host == host) return;
  settle();
  state_ = {};
  state_.host = host;
  save();
}

bool Ledger::sawPrompt() const {
  return !state_.prompt.empty() && state_.prompt == call_.event.text(call_.host.promptKey);
}

void Ledger::beginPrompt() {
  if (!sawPrompt()) settle();
  state_.prompt = call_.event.text(call_.host.promptKey);
  state_.rung = false;
  save();
}

void Ledger::endTurn() {
  // The host writes its transcript in batches, a tenth of a second apart.
  constexpr Millis kWritePatience = 1s;
  // A ring that began this turn without passing the prompt's hooks is not still to come.
  if (!sawPrompt()) state_.rung = false;
  if (TranscriptPart::endOf(transcript_) <= state_.transcriptStart) {
    // The host may keep no transcript, and then this event is all the evidence there is.
    confirm([](std::string_view) { return true; });
  } else if (hasOffers()) {
    Watcher watcher(database_.home());
    watcher.watchFile(transcript_);
    const Instant deadline = now() + kWritePatience;
    do {
      const TranscriptPart part(transcript_, state_.transcriptStart);
      confirm([&](std::string_view mark) { return part.has(mark); });
    } while (hasOffers() && !watcher.wait(deadline).timedOut);
  }
  // What the host has dropped stays on offer until the next prompt, so that no wake can loop.
  save();
}

void Ledger::close() {
  settle();
  unlink(path_.c_str());
}

bool Ledger::offer(NotificationBundle::Content content, const HandOver& handOver) {
  const Conversation& conversation = call_.conversation;
  Inbox inbox = Inbox::settleAndOpen(database_, conversation.owner(), Inbox::Mode::Claim);
  const std::string stopped = state_.offeredStopped ? "" : stoppedLine(database_, conversation);
  const NotificationBundle bundle =
      bundleNotifications(inbox, content, call_.host.contextBytes, stopped, state_.offered);
  if (bundle.text.empty()) return false;
  if (!hasOffers()) state_.transcriptStart = TranscriptPart::endOf(transcript_);
  (handOver ? handOver : asContext(call_.event))(bundle);
  state_.offered.insert(state_.offered.end(), bundle.ids.begin(), bundle.ids.end());
  if (!stopped.empty()) state_.offeredStopped = true;
  save();
  return true;
}

void Ledger::offerToContinue(const HandOver& handOver) {
  const Conversation& conversation = call_.conversation;
  // A ring that is under way will start a turn, and should not find it empty.
  if (!ringIsUnderWay() && conversation.continuations() < kMostContinuations &&
      offer(NotificationBundle::Content::Waking, handOver)) {
    conversation.countContinuation();
  } else {
    conversation.resetContinuations();
  }
}

void Ledger::noteRing() {
  state_.rung = true;
  save();
}

void Ledger::confirm(const std::function<bool(std::string_view)>& arrived) {
  TaskIds got;
  TaskIds open;
  for (const std::string& id : state_.offered) {
    // On some routes a host escapes the tags.
    const bool hasArrived = arrived("<task-id>" + id) || arrived("&lt;task-id&gt;" + id);
    (hasArrived ? got : open).push_back(id);
  }
  if (!got.empty()) acknowledge(database_, got);
  state_.offered = std::move(open);
  if (state_.offeredStopped && arrived(kStoppedPreamble)) {
    call_.conversation.forgetStopped();
    state_.offeredStopped = false;
  }
}

void Ledger::settle() {
  if (!hasOffers()) return;
  const TranscriptPart part(transcript_, state_.transcriptStart);
  confirm([&](std::string_view mark) { return part.hasReplyAfter(mark, call_.host.isModelReply); });
  state_.offered.clear();
  state_.offeredStopped = false;
  save();
}

void Ledger::save() const {
  // A crash in between leaves it empty, which at worst repeats a notification.
  writeAll(openFile(path_, O_WRONLY | O_CREAT | O_TRUNC).get(), encodeFields(state_), path_);
}

void offerAtPrompt(const HookCall& call) {
  call.conversation.resetContinuations();
  Database database(call.conversation.home(), Database::Access::Existing, kHookLockPatience);
  Ledger ledger(call, database);
  ledger.beginPrompt();
  ledger.offer(NotificationBundle::Content::All);
}

void offerInMidTurn(const HookCall& call) {
  Database database(call.conversation.home(), Database::Access::Existing, kHookLockPatience);
  Ledger(call, database).offer(NotificationBundle::Content::Waking);
}

void endConversation(const HookCall& call) {
  const Conversation& conversation = call.conversation;
  conversation.end();
  // An owner that $BG_OWNER names may have tasks that are not this conversation's.
  if (conversation.owner() == call.event.conversationId()) {
    Database database(conversation.home());
    const TaskIds ids = shutdownTargets(database, conversation.owner());
    // The host allows about a second.
    requestStop(database, ids, {.shutdown = true, .markPatience = 300ms});
    conversation.noteStopped(ids);
  }
  if (!tryOpen(conversation.ledgerPath(), O_RDONLY)) return;
  // If the host's patience ends first, the ledger is settled when the conversation is resumed.
  Database database(call.conversation.home(), Database::Access::Existing, 300ms);
  Ledger(call, database).close();
}

}  // namespace bg
