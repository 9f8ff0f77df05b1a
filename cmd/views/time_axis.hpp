#pragma once

#include <cstdint>
#include <vector>

namespace bg {

/// A scale for several spans of time. It leaves out the pauses that none of them covers, so that a
/// night between two runs does not shrink both to nothing. Times are in milliseconds.
class TimeAxis {
 public:
  struct Span {
    int64_t from = 0;
    int64_t to = 0;
  };

  explicit TimeAxis(std::vector<Span> spans);

  [[nodiscard]] int64_t length() const { return length_; }
  [[nodiscard]] int64_t leftOut() const;

  /// From 0 at its start to 1 at its end.
  [[nodiscard]] double positionOf(int64_t time) const;

 private:
  struct Stretch {
    int64_t from = 0;
    int64_t to = 0;
    int64_t offset = 0;  ///< The length of those before it.
  };

  std::vector<Stretch> stretches_;
  int64_t length_ = 0;
};

}  // namespace bg
