#pragma once

#include <optional>
#include <string>

#include "runtime/terminal/link.hpp"
#include "store/base/clock.hpp"
#include "store/base/error.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// Reaching the input and the screen of an interactive task.

namespace bg {

/// How long a task may take none of its input, unless the sender sets another limit.
inline constexpr Millis kSendPatience = 10s;

/// Throws unless the task was started with -i --pty. `action` is as in "Cannot <action> ID".
void requireScreen(Database& database, const Task& task, std::string_view action);

/// A connection to an interactive task, which is greeted when an attempt runs.
struct TerminalClient {
  /// Throws Error if the task is not interactive or has no supervisor.
  TerminalClient(Database& database, const std::string& id, std::string_view action);

  /// The next packet. Nothing at the deadline, or if the attempt or the task has ended.
  std::optional<Packet> await(Instant deadline);

  Fd lifeline;
  Link link;
};

class SendTimeout : public Error {
 public:
  using Error::Error;
};

/// Gives a task input. Each call returns when the task's terminal or pipe has taken it, and throws
/// SendTimeout when that has taken nothing for `patience`, and Error if it never will.
///
/// Other senders wait while this one has left a line unfinished, until it is destroyed.
class Sender {
 public:
  Sender(Database& database, const std::string& id, std::optional<Millis> patience);

  /// Throws unless press() can send all of these.
  void checkKeys(const std::vector<std::string>& keys) const;

  /// As typed.
  void send(std::string_view bytes);

  /// As pasted, if the program has asked to be told of that.
  void paste(std::string_view text);

  /// Pastes, and then presses Enter.
  void sendLine(const std::string& text);

  void press(const std::string& key) { deliver({Packet::Kind::Key, key}); }
  void endInput() { deliver({Packet::Kind::EndOfInput}); }

 private:
  void awaitGreeting();
  void sendAs(Packet::Kind kind, std::string_view bytes);
  void deliver(const Packet& packet);
  Packet awaitAnswer(std::string_view ifSilent);

  Database& database_;
  std::string id_;
  std::optional<Millis> patience_;
  TerminalClient client_;
  bool hasTerminal_;
  bool greeted_ = false;
  bool pastes_ = false;
  int64_t taken_ = 0;
};

/// What the task's terminal shows, or last showed, as lines of text. Throws Error.
std::string screenText(Database& database, const Task& task);

}  // namespace bg
