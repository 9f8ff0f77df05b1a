#pragma once

#include <string>
#include <vector>

#include "cmd/agents/hook/conversation.hpp"

namespace bg {

/// Where a conversation that owns its tasks takes place, and whether it still does. An owner
/// without a seat, such as a terminal's, is never taken anything from.
struct Seat {
  enum class State {
    Open,
    Cleared,  ///< The user goes on in its window, with another conversation.
    Left
  };

  std::string conversation;  ///< Empty if there is no record.
  State state = State::Open;
  int64_t lastPrompt = 0;
  std::string host;  ///< The process that runs its hooks, by identityOf(). Empty if not known.

  /// The process at which the user types. There are several if the host does not tell which.
  std::vector<std::string> windows;
  std::string terminal;       ///< The path of the window's, if there is one for sure.
  int64_t terminalBirth = 0;  ///< A path is given again once its terminal has closed.

  static Seat of(const Conversation& conversation);
  static std::vector<Seat> all(const Home& home);
  void save(const Home& home) const;

  void setWindows(const std::vector<Process>& processes);
  [[nodiscard]] bool windowIsOpen() const;
  [[nodiscard]] bool sharesWindow(const Seat& other) const;

  /// Whether nobody will go on with it, unless it is resumed.
  [[nodiscard]] bool isDeserted() const;

  /// Writes a line on the terminal. Hosts show nothing of a hook that runs as they exit.
  void tellUser(const std::string& line) const;

  static void fields(auto& self, auto& field) {
    field("conversation", self.conversation);
    field("state", self.state);
    field("prompt", self.lastPrompt);
    field("host", self.host);
    field("window", self.windows);
    field("terminal", self.terminal);
    field("birth", self.terminalBirth);
  }
};

std::string identityOf(const Process& process);

/// The process of that identity, unless it has exited.
std::optional<Process> livingProcess(std::string_view identity);

}  // namespace bg
