#include "cmd/agents/hook/ledger.hpp"

#include <sys/file.h>
#include <unistd.h>

#include "cmd/agents/hook/handover.hpp"
#include "cmd/agents/hook/transcript.hpp"
#include "runtime/wait/events.hpp"
#include "store/base/error.hpp"
#include "store/base/fields.hpp"

namespace bg {
namespace {

bool hasKey(const Keys& keys, std::string_view key) {
  return std::ranges::find(keys, key) != keys.end();
}

bool showsOffer(const Json& entry, const std::string& key) {
  if (const Remark* remark = findRemark(key)) return mentions(entry, remark->preamble);
  const std::string_view tag = AlertKey::parse(key) ? "alert-id" : "task-id";
  // On some routes a host escapes the tags.
  return mentions(entry, formatted("<{}>{}<", tag, key)) ||
         mentions(entry, formatted("&lt;{}&gt;{}&lt;", tag, key));
}

}  // namespace

Ledger::Ledger(const HookCall& call, Database& database)
    : call_(call),
      database_(database),
      transcript_(call.event.text("transcript_path")),
      path_(call.conversation.ledgerPath()),
      file_(createConversationFile(call.conversation.home(), path_, O_RDONLY)) {
  if (flock(file_.get(), LOCK_EX) != 0) throw SystemError("lock", path_);
  state_ = decodeFields<State>(readAll(file_.get(), path_));
  const std::string host = identityOf(call.hostProcess.value_or(Process{}));
  if (state_.host == host) return;
  settle();
  state_ = {};
  state_.host = host;
  save();
}

bool Ledger::sawPrompt() const {
  const std::string prompt = call_.event.text(call_.host.promptKey);
  return !prompt.empty() && hasKey(state_.prompts, prompt);
}

void Ledger::beginPrompt() {
  constexpr size_t kRemembered = 8;
  if (!sawPrompt()) {
    settle();
    if (state_.prompts.size() == kRemembered) state_.prompts.erase(state_.prompts.begin());
    state_.prompts.push_back(call_.event.text(call_.host.promptKey));
  }
  state_.rung = false;
  state_.turnEnded = false;
  save();
}

void Ledger::expectPrompt() {
  if (!sawPrompt()) noteRing();
}

void Ledger::noteToolCall() {
  if (std::exchange(state_.turnEnded, false)) save();
}

void Ledger::endTurn() {
  // The host writes its transcript in batches, a tenth of a second apart.
  constexpr Millis kWritePatience = 1s;
  // A ring that began this turn without passing the prompt's hooks is not still to come.
  if (!sawPrompt()) state_.rung = false;
  state_.turnEnded = true;
  if (transcriptEnd(transcript_) <= state_.transcriptStart) {
    // The host may keep no transcript, and then this event is all the evidence there is.
    confirm(Keys(state_.offered));
  } else if (!state_.offered.empty()) {
    Watcher watcher(database_.home());
    watcher.watchFile(transcript_);
    const Instant deadline = now() + kWritePatience;
    do {
      confirm(inTranscript(false));
    } while (!state_.offered.empty() && !watcher.wait(deadline).timedOut);
  }
  // What the host has dropped stays on offer until the next prompt, so that no wake can loop.
  state_.missed = state_.offered;
  save();
}

void Ledger::close() {
  settle();
  unlink(path_.c_str());
}

Keys Ledger::dealtWith() const {
  Keys keys = state_.offered;
  keys.insert(keys.end(), state_.givenUp.begin(), state_.givenUp.end());
  return keys;
}

bool Ledger::offer(NotificationBundle::Content content) {
  const Conversation& conversation = call_.conversation;
  Inbox inbox = Inbox::settleAndOpen(database_, conversation.owner(), Inbox::Mode::Claim);
  const DueRemarks remarks = dueRemarks(database_, conversation, state_.offered);
  const NotificationBundle bundle =
      bundleNotifications(inbox, content, call_.host.contextBytes, remarks.text, dealtWith());
  if (bundle.text.empty()) return false;
  if (state_.offered.empty()) state_.transcriptStart = transcriptEnd(transcript_);
  handOver(call_.event, content, bundle);
  state_.offered.insert(state_.offered.end(), bundle.keys.begin(), bundle.keys.end());
  state_.offered.insert(state_.offered.end(), remarks.names.begin(), remarks.names.end());
  state_.turnEnded = false;
  save();
  return true;
}

void Ledger::offerToContinue(NotificationBundle::Content content) {
  const Conversation& conversation = call_.conversation;
  // A ring that is under way will start a turn, and should not find it empty.
  if (!ringIsUnderWay() && conversation.continuations() < kMostContinuations && offer(content)) {
    conversation.countContinuation();
  } else {
    conversation.resetContinuations();
  }
}

void Ledger::noteRing() {
  state_.rung = true;
  save();
}

Keys Ledger::inTranscript(bool answered) const {
  Keys shown;
  size_t replied = 0;
  forEachEntry(transcript_, state_.transcriptStart, [&](const Json& entry) {
    if (call_.host.isModelReply(entry)) replied = shown.size();
    for (const std::string& key : state_.offered) {
      if (!hasKey(shown, key) && showsOffer(entry, key)) shown.push_back(key);
    }
  });
  if (answered) shown.resize(replied);
  return shown;
}

void Ledger::confirm(const Keys& keys) {
  Keys notices;
  for (const std::string& key : keys) {
    if (findRemark(key) == nullptr) notices.push_back(key);
  }
  if (!notices.empty()) acknowledge(database_, notices);
  for (const std::string& key : keys) {
    if (findRemark(key) != nullptr) call_.conversation.forget(key);
    for (Keys* list : {&state_.offered, &state_.missed, &state_.misses}) std::erase(*list, key);
  }
}

void Ledger::countMisses() {
  constexpr int kMostMisses = 3;
  for (const std::string& key : std::exchange(state_.missed, {})) {
    state_.misses.push_back(key);
    if (std::ranges::count(state_.misses, key) < kMostMisses) continue;
    std::erase(state_.misses, key);
    if (findRemark(key) == nullptr) {
      recordFailedDelivery(
          database_, {key},
          formatted("Gave this to {} in {} turns, and its transcript {} shows it in none. It is "
                    "not repeated",
                    call_.host.name, kMostMisses, transcript_));
    }
    // An alert that stayed pending would keep all later ones of its task from being raised.
    if (findRemark(key) != nullptr || AlertKey::parse(key)) {
      confirm({key});
    } else {
      state_.givenUp.push_back(key);
    }
  }
}

void Ledger::settle() {
  if (state_.offered.empty()) return;
  confirm(inTranscript(true));
  countMisses();
  state_.offered.clear();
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
  inheritAtPrompt(call, database);
  ledger.offer(NotificationBundle::Content::All);
}

void offerInMidTurn(const HookCall& call) {
  Database database(call.conversation.home(), Database::Access::Existing, kHookLockPatience);
  Ledger ledger(call, database);
  ledger.noteToolCall();
  if (!ledger.ringIsUnderWay()) ledger.offer(NotificationBundle::Content::Waking);
}

bool endConversation(const HookCall& call, Ending ending) {
  const Conversation& conversation = call.conversation;
  conversation.end();
  const bool handsOver = ending == Ending::Cleared && clearSeat(call);
  if (!handsOver) shutDownTasks(call);
  if (tryOpen(conversation.ledgerPath(), O_RDONLY)) {
    // If the host's patience ends first, the ledger is settled when the conversation is resumed.
    Database database(conversation.home(), Database::Access::Existing, 300ms);
    Ledger(call, database).close();
  }
  return handsOver;
}

}  // namespace bg
