#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "store/base/file.hpp"
#include "store/model/home.hpp"

// An interactive task has a socket, output/<id>.socket. Its supervisor listens from before the row
// is visible, and each attempt's bg-terminal accepts. So a visitor who comes between attempts waits
// in the kernel, and sends nothing before the greeting.

namespace bg {

/// A task may outlive an upgrade, so the letters never change.
struct Packet {
  enum class Kind : char {
    // From a visitor. The first four are each answered by Taken or Refused.
    Input = 'i',
    Paste = 'p',  ///< Input that a program may ask to have bracketed, up to the next other packet.
    Key = 'k',    ///< By its name.
    EndOfInput = 'e',
    View = 'v',  ///< "ROWS COLUMNS": asks for Paint from now on.
    Look = 'l',  ///< Answered by Text, and then Taken.
    // From bg-terminal.
    Greeting = 'G',  ///< With the letters of the kinds that 0.2.0 does not know.
    Taken = 'T',
    Refused = 'R',  ///< With the cause.
    Paint = 'P',
    Text = 'X'
  };

  /// A pipe takes this much whole or not at all.
  static constexpr size_t kMostBytes = 4096;

  Kind kind;
  std::string bytes;
};

/// One end of a connection to that socket. It never blocks.
class Link {
 public:
  explicit Link(Fd socket) : socket_(std::move(socket)) {}

  /// Throws SystemError.
  static Link connect(const Home& home, std::string_view id);

  /// The next visitor that waits. One who is another user is turned away.
  static std::optional<Link> accept(int listener);

  [[nodiscard]] int descriptor() const { return socket_.get(); }

  /// False if there is no room yet. What is sent to a peer that has gone is dropped.
  [[nodiscard]] bool trySend(const Packet& packet) const;

  /// The next packet that has arrived.
  std::optional<Packet> take();

  /// Whether take() has found that no more will.
  [[nodiscard]] bool ended() const { return ended_; }

 private:
  Fd socket_;
  bool ended_ = false;
};

/// Replaces the socket that an earlier supervisor of the task may have left. Throws SystemError.
Fd listenForVisitors(const Home& home, std::string_view id);

}  // namespace bg
