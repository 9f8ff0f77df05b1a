#pragma once

#include <optional>
#include <string>

#include "cmd/cli/command_line.hpp"
#include "runtime/launch/launch.hpp"

namespace bg {

/// The options of bg-run that make a batch.
class BatchOptions {
 public:
  BatchOptions(CommandLine& line, LaunchRequest& request, bool takesList);

  /// After the other options: opens the list, and takes --jobs for the items if it is a batch.
  /// `script` is that of -c. A command that `isNew` is checked for mistakes.
  void apply(const std::optional<std::string>& script, bool isNew);

  [[nodiscard]] bool readsOurInput() const { return list_ == "-"; }

 private:
  CommandLine& line_;
  LaunchRequest& request_;
  std::optional<std::string> list_;
  bool nulEnded_ = false;
};

}  // namespace bg
