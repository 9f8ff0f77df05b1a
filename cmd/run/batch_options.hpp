#pragma once

#include <optional>
#include <string>

#include "cmd/cli/command_line.hpp"
#include "runtime/control/launch.hpp"

namespace bg {

/// The options of bg-run that make a batch.
class BatchOptions {
 public:
  BatchOptions(CommandLine& line, LaunchRequest& request, bool takesList);

  /// After the other options: opens the list, and takes --jobs for the items if it is a batch.
  /// `script` is that of -c.
  void apply(const std::optional<std::string>& script);

  [[nodiscard]] bool readsOurInput() const { return list_ == "-"; }

 private:
  LaunchRequest& request_;
  std::optional<std::string> list_;
  bool nulEnded_ = false;
};

/// Throws UsageError if a shell script has a replacement string and never reads its item.
void checkItemScript(std::string_view script);

/// The items of a finished batch that did not complete, as a new batch.
LaunchRequest resumeRequest(Database& database, const std::string& id);

}  // namespace bg
