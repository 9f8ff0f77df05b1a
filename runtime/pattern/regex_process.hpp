#pragma once

#include <sys/types.h>

#include <string>

#include "store/base/clock.hpp"
#include "store/base/file.hpp"

namespace bg {

/// A PosixRegex in a fork, where it can be abandoned at a deadline and its crash is only an error.
class RegexProcess {
 public:
  /// Throws UsageError for a bad expression, and SearchTimedOut.
  RegexProcess(const std::string& expression, Instant deadline);

  /// As PosixRegex::foundIn. Throws SearchTimedOut, or Error if the process has died.
  bool foundIn(std::string_view text, bool ended);

 private:
  /// Kills and reaps its process.
  struct Fork {
    Fork() = default;
    Fork(const Fork&) = delete;
    Fork& operator=(const Fork&) = delete;
    ~Fork();

    pid_t pid = -1;
  };

  char awaitAnswer();

  Instant deadline_;
  Fd socket_;
  Fork fork_;
};

}  // namespace bg
