#pragma once

#include <csignal>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "store/base/file.hpp"

namespace bg {

/// "SIGSEGV", "SIGRTMIN+2".
std::string signalName(int number);

/// Reads "TERM", "sigterm", "15" or "RTMIN+2".
std::optional<int> signalNumber(std::string_view name);

sigset_t signalSet(std::initializer_list<int> numbers);

/// Blocks some signals for good and receives them through a descriptor.
class SignalQueue {
 public:
  explicit SignalQueue(const sigset_t& signals);

  [[nodiscard]] int descriptor() const { return queue_.get(); }

  /// The next signal that has arrived, without waiting for one.
  std::optional<int> take();

 private:
  Fd queue_;
};

/// Blocks every signal for as long as it lives.
class AllSignalsBlocked {
 public:
  AllSignalsBlocked();
  AllSignalsBlocked(const AllSignalsBlocked&) = delete;
  AllSignalsBlocked& operator=(const AllSignalsBlocked&) = delete;
  ~AllSignalsBlocked();

 private:
  sigset_t before_{};
};

}  // namespace bg
