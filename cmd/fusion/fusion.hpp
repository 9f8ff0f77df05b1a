#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/delivery/telemetry.hpp"

namespace bg {

/// One question, several independent answers, one merged result. Scripts are for /bin/sh -c.
struct Fusion {
  std::string prompt;
  std::vector<std::string> candidates;
  std::string merge;
};

/// Runs the candidates side by side with the prompt on stdin, then the merge script with
/// {"prompt": ..., "answers": [...]}, and returns what that printed. Their stderr is ours.
///
/// A stage fails unless it exits 0 with an answer of at most 16 MiB. The first to fail ends all
/// that is below this process, and the Error names it.
std::string fuse(const Fusion& fusion, const std::function<void(const ProgressReport&)>& report);

}  // namespace bg
