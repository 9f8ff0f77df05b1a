#pragma once

#include <string>

namespace bg {

/// A line of standard error that is redrawn in place, and erased at the end.
class LiveLine {
 public:
  LiveLine() = default;
  LiveLine(const LiveLine&) = delete;
  LiveLine& operator=(const LiveLine&) = delete;
  ~LiveLine() { show({}); }

  /// Whether standard error is a terminal that can do this, with this process in its foreground.
  static bool possible();

  void show(const std::string& text);

 private:
  std::string shown_;
};

}  // namespace bg
