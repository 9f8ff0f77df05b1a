#pragma once

#include <map>
#include <string>

#include "store/base/clock.hpp"
#include "store/model/task.hpp"

namespace bg {

struct UsageText {
  std::string cpu;
  std::string memory;
};

/// What tasks use. For one that runs: its processes' share of a core since the last reading, and
/// their resident memory. For one that has ended: its CPU time and its peak.
class UsageMeter {
 public:
  UsageText read(const Task& task);

 private:
  struct Reading {
    Instant time;
    int64_t cpuTicks = 0;
    UsageText text;
  };

  std::map<std::string, Reading> readings_;
};

}  // namespace bg
