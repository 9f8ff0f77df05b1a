#pragma once

#include <string>

#include "cmd/agents/hook/steps.hpp"

namespace bg {

/// What a conversation's hooks have given their host, and the model is not yet known to have got.
///
/// Printing proves nothing: the host drops a hook's text with a prompt that is taken back, blocked
/// or never sent. So a notification is first only offered. It is acknowledged once the model has
/// replied, and is otherwise offered again at the next prompt.
///
/// A host runs hooks side by side, so the ledger is locked for as long as this object lives.
class Ledger {
 public:
  /// Settles what an earlier process of the host has left.
  Ledger(const HookCall& call, Database& database);

  /// At a prompt. One that joins a turn in progress leaves the turn's offers open.
  void beginPrompt();

  /// At Stop, which shows that the model has replied to all that the host has taken.
  void endTurn();

  /// Settles, and removes the file.
  void close();

  /// Prints what is pending and not on offer, by default as context. False if there is none.
  bool offer(NotificationBundle::Content content, const HandOver& handOver = {});

  /// At the end of a turn: offers what wakes, unless the host would ignore it.
  void offerToContinue(const HandOver& handOver);

  /// Acknowledges the offers that the transcript shows a reply to, and withdraws the others.
  void settle();

  [[nodiscard]] const TaskIds& offered() const { return state_.offered; }

  /// A ring has the host submit a prompt, at which the notifications are offered.
  void noteRing();
  [[nodiscard]] bool ringIsUnderWay() const { return state_.rung; }

  /// Whether the prompt of the event's turn came by the hooks.
  [[nodiscard]] bool sawPrompt() const;

 private:
  struct State {
    std::string host;
    std::string prompt;
    bool rung = false;
    TaskIds offered;
    bool offeredStopped = false;  ///< The line that names the stopped tasks.
    int64_t transcriptStart = 0;  ///< Its length at the oldest offer.

    static void fields(auto& self, auto& field) {
      field("host", self.host);
      field("prompt", self.prompt);
      field("rung", self.rung);
      field("offered", self.offered);
      field("stopped", self.offeredStopped);
      field("start", self.transcriptStart);
    }
  };

  [[nodiscard]] bool hasOffers() const { return !state_.offered.empty() || state_.offeredStopped; }

  /// Acknowledges each offer whose mark passes.
  void confirm(const std::function<bool(std::string_view mark)>& arrived);

  void save() const;

  const HookCall& call_;
  Database& database_;
  std::string transcript_;
  std::string path_;
  Fd file_;
  State state_;
};

/// Begins a prompt, and offers all that is pending.
void offerAtPrompt(const HookCall& call);

/// After a tool call: offers what wakes.
void offerInMidTurn(const HookCall& call);

/// Asks the conversation's tasks to stop, notes them for the first bundle after a resume, and
/// closes the ledger.
void endConversation(const HookCall& call);

}  // namespace bg
