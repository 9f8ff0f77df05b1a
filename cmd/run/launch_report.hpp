#pragma once

#include "cmd/cli/command_line.hpp"
#include "runtime/launch/launch.hpp"

namespace bg {

/// ". The holder is ...", if the task that holds a key is another owner's or another project's.
std::string keyHolderText(const Task& holder, const LaunchRequest& request);

/// What a command does once it has launched a task, with the options --wait and --json.
class LaunchReport {
 public:
  explicit LaunchReport(CommandLine& line);

  [[nodiscard]] bool waits() const { return wait_; }

  /// Tells the launch what is going to be done with it.
  void prepare(LaunchRequest& request) const {
    request.awaited = wait_;
    request.streamed = wait_ && !json_;
  }

  /// Prints the ID and a receipt, or stays to the end. Returns the exit code.
  int give(Launch& launch, const LaunchRequest& request) const;

 private:
  bool wait_ = false;
  bool json_ = false;
};

}  // namespace bg
