#pragma once

#include <string>

#include "runtime/output/writer.hpp"
#include "store/base/file.hpp"

namespace bg {

/// Saves what a command writes to its terminal, and feeds a copy to bg-terminal for the screen.
/// Nothing that is saved has passed through that process, so its death loses no output.
///
/// Bytes are saved once they are in the feed, so that the screen is never behind the output. While
/// the feed is full, the command waits at its terminal.
class TerminalOutput {
 public:
  /// `master` must outlive this. Throws SystemError.
  explicit TerminalOutput(int master);

  /// The end of the feed that a bg-terminal reads. -1 once there is nothing more to feed.
  [[nodiscard]] int screenEnd() const { return screenEnd_.get(); }

  /// Readable when relayTo() has something to do; -1 once ended.
  [[nodiscard]] int descriptor() const;

  /// All output is saved, and bg-terminal has saved the last screen or has been given up.
  [[nodiscard]] bool ended() const { return !feed_; }

  /// Moves what has arrived, but a bounded amount.
  void relayTo(OutputWriter& writer);

  /// From now on output is only saved.
  void giveUpScreen();

 private:
  /// False if the feed has no room for all of `unfed_`.
  bool passOn(OutputWriter& writer);
  void readTerminal();

  int master_;  ///< -1 once no process holds the terminal.
  Fd feed_;
  Fd screenEnd_;
  Fd room_;  ///< Readable when the feed can be written.
  std::string unfed_;
};

}  // namespace bg
