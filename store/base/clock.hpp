#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>

namespace bg {

using namespace std::chrono_literals;

using Millis = std::chrono::milliseconds;

/// Deadlines are monotonic, so setting the wall clock moves none of them.
using Instant = std::chrono::steady_clock::time_point;
inline constexpr Instant kNever = Instant::max();

inline Instant now() {
  return std::chrono::steady_clock::now();
}

/// The wall clock, for the times that people read.
inline int64_t unixMillis() {
  return std::chrono::duration_cast<Millis>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

/// The timeout to give poll() so that it does not return before `deadline`.
inline int pollTimeout(Instant deadline) {
  if (deadline == kNever) return -1;
  const int64_t left = std::chrono::ceil<Millis>(deadline - now()).count();
  return static_cast<int>(std::clamp<int64_t>(left, 0, std::numeric_limits<int>::max()));
}

}  // namespace bg
