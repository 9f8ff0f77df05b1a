#pragma once

#include <memory>
#include <optional>

#include "runtime/execution/execution.hpp"
#include "runtime/ipc/handoff.hpp"
#include "runtime/output/channel.hpp"

namespace bg {

/// One run of a task's command: its execution and the channel that carries its output. Nothing runs
/// before begin(), and until then it can be dropped without trace.
class Attempt {
 public:
  explicit Attempt(const Assignment& assignment);

  void begin();

  /// Reports a reaped child. Says whether it was the attempt's own.
  bool reaped(int pid, int waitStatus);

  /// How the command ended, once only, after its child has been reaped.
  std::optional<Outcome> takeEnd();

  [[nodiscard]] Placement placement() const;
  [[nodiscard]] Execution& execution() const { return *execution_; }
  OutputChannel& channel() { return channel_; }

 private:
  std::string resultPath_;
  OutputChannel channel_;
  std::unique_ptr<Execution> execution_;
  bool reaped_ = false;
  bool endTaken_ = false;
};

}  // namespace bg
