#pragma once

#include <termios.h>

#include "store/base/file.hpp"

namespace bg {

/// The user's terminal, raw and on its alternate screen. Destruction gives it back. If this process
/// is killed first, a child that waits for just that does.
class RawTerminal {
 public:
  /// Throws SystemError.
  RawTerminal();
  RawTerminal(const RawTerminal&) = delete;
  RawTerminal& operator=(const RawTerminal&) = delete;
  ~RawTerminal();

 private:
  void restore() const;
  [[noreturn]] void restoreWhenClosed(int pipe) const;

  termios before_{};
  termios raw_{};
  Fd alive_;
  int keeper_ = -1;
};

}  // namespace bg
