#pragma once

#include <cstdint>
#include <string>

#include "store/base/file.hpp"
#include "store/model/home.hpp"

// A reader who must get every byte holds the output from its offset on, and rotation drops none of
// that. A hold is a POSIX lock on those offsets of output/<id>.readers, so it ends with its
// process. Each move touches that file, and each end closes it, which wakes a writer who waits for
// room.

namespace bg {

class OutputHold {
 public:
  /// Holds it from the first byte. Throws SystemError.
  OutputHold(const Home& home, std::string_view id);

  /// Lets go of the bytes before `offset`.
  void advanceTo(int64_t offset);

 private:
  Fd file_;
  int64_t offset_ = 0;
};

/// Whether any reader still needs a byte before `offset`.
bool isHeldBefore(const Home& home, std::string_view id, int64_t offset);

}  // namespace bg
