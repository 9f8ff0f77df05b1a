#pragma once

#include <string>

#include "runtime/process/process.hpp"
#include "store/base/file.hpp"
#include "store/model/home.hpp"
#include "store/model/task.hpp"

namespace bg {

/// Opens a file in conversations/, which is made if need be.
Fd createConversationFile(const Home& home, const std::string& path, int flags);

/// Writes one whole or not at all, for a reader that takes no lock.
void replaceConversationFile(const Home& home, const std::string& path, std::string_view bytes);

/// Deletes what conversations left that never came to their end: the bell of a host that is gone,
/// and the rest once it has lain untouched for 30 days.
void sweepConversations(const Home& home);

/// What the hooks of one conversation leave for each other, and for bg-mcp, in conversations/.
///
/// An owner's bell says that a hook which can wake the idle agent runs for it. It is there from
/// that hook's first firing to the conversation's end, and the one firing that waits has it locked.
/// It names its conversation, since several may share an owner, and its host, which may crash.
class Conversation {
 public:
  Conversation(Home home, std::string owner, std::string id = {});

  [[nodiscard]] const Home& home() const { return home_; }
  [[nodiscard]] const std::string& owner() const { return owner_; }

  /// An owner that $BG_OWNER names may have tasks that are not this conversation's.
  [[nodiscard]] bool ownsItsTasks() const { return owner_ == id_; }

  [[nodiscard]] const std::string& bellPath() const { return bellPath_; }
  [[nodiscard]] bool hasBell() const;

  /// Puts up the bell, and locks it. False if another process has the lock.
  bool takeBell(const Process& host);

  /// Whether the bell that was taken is still up.
  [[nodiscard]] bool keepsBell() const;

  /// Lets the next waiter take the bell, which stays up.
  void unlockBell() { bell_.close(); }

  [[nodiscard]] std::string ledgerPath() const;
  [[nodiscard]] std::string threadPath() const;
  [[nodiscard]] std::string seatPath() const;

  /// How many times in a row the Stop hook has continued the turn.
  [[nodiscard]] size_t continuations() const;
  void countContinuation() const;
  void resetContinuations() const;

  /// The tasks that the remark of this name is to be made about, until the model has been told.
  [[nodiscard]] TaskIds noted(std::string_view remark) const;
  void note(std::string_view remark, const TaskIds& ids) const;
  void forget(std::string_view remark) const;

  /// Takes down its bell and its tally.
  void end() const;

 private:
  Home home_;
  std::string owner_;
  std::string id_;
  std::string bellPath_;
  std::string tallyPath_;
  Fd bell_;
};

}  // namespace bg
