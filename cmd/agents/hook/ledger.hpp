#pragma once

#include <string>

#include "cmd/agents/hook/steps.hpp"

namespace bg {

/// What a conversation's hooks have given their host, and the model is not yet known to have got.
///
/// Printing proves nothing: the host drops a hook's text with a prompt that is taken back, blocked
/// or never sent, and no event says so. So a notice is first only offered. It is acknowledged once
/// the model has replied, and is otherwise offered again at the next prompt. One that the
/// transcript lacks at the end of three turns is given up, and that is logged.
///
/// A host runs hooks side by side, so the ledger is locked for as long as this object lives.
class Ledger {
 public:
  /// Settles what an earlier process of the host has left.
  Ledger(const HookCall& call, Database& database);

  /// At a prompt. One that joins a turn in progress leaves the turn's offers open.
  void beginPrompt();

  /// For a hook that runs beside the one that calls beginPrompt(), and may be the sooner. Until
  /// then no ring is needed, and one would start a second turn with nothing in it.
  void expectPrompt();

  /// At Stop, which shows that the model has replied to all that the host has taken.
  void endTurn();

  /// Whether that was the last that the hooks saw of the conversation.
  [[nodiscard]] bool turnHasEnded() const { return state_.turnEnded; }
  void noteToolCall();

  /// Settles, and removes the file.
  void close();

  /// Prints what is pending and not on offer. False if there is none.
  bool offer(NotificationBundle::Content content);

  /// At the end of a turn: offers what wakes, unless the host would ignore it.
  void offerToContinue(NotificationBundle::Content content);

  /// Acknowledges the offers that the transcript shows a reply to, and withdraws the others.
  void settle();

  /// What is on offer or was given up, and so needs no wake.
  [[nodiscard]] Keys dealtWith() const;

  /// A ring has the host submit a prompt, at which the notices are offered.
  void noteRing();
  [[nodiscard]] bool ringIsUnderWay() const { return state_.rung; }

  /// Whether the prompt of the event's turn came by the hooks.
  [[nodiscard]] bool sawPrompt() const;

 private:
  /// A key here is a notice's, or the name of a remark.
  struct State {
    std::string host;
    std::vector<std::string> prompts;  ///< The last few, oldest first.
    bool rung = false;
    bool turnEnded = false;
    Keys offered;
    Keys missed;  ///< Those on offer that the transcript lacked at the end of a turn.
    Keys misses;  ///< Each as often as an offer of it was missed.
    Keys givenUp;
    int64_t transcriptStart = 0;  ///< Its length at the oldest offer.

    static void fields(auto& self, auto& field) {
      field("host", self.host);
      field("prompt", self.prompts);
      field("rung", self.rung);
      field("ended", self.turnEnded);
      field("offered", self.offered);
      field("missed", self.missed);
      field("misses", self.misses);
      field("givenUp", self.givenUp);
      field("start", self.transcriptStart);
    }
  };

  /// The offers that the transcript has, or only those with a reply of the model after them.
  [[nodiscard]] Keys inTranscript(bool answered) const;

  /// Acknowledges these offers.
  void confirm(const Keys& keys);

  void countMisses();
  void save() const;

  const HookCall& call_;
  Database& database_;
  std::string transcript_;
  std::string path_;
  Fd file_;
  State state_;
};

/// Begins a prompt, takes over what others have left, and offers all that is pending.
void offerAtPrompt(const HookCall& call);

/// After a tool call: offers what wakes.
void offerInMidTurn(const HookCall& call);

enum class Ending { Cleared, Left };

/// Closes the ledger. True if the tasks are left to the next conversation in the window. Otherwise
/// they are shut down.
bool endConversation(const HookCall& call, Ending ending);

}  // namespace bg
