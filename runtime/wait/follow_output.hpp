#pragma once

#include <functional>
#include <map>
#include <string>

#include "runtime/ipc/handoff.hpp"
#include "runtime/output/reader.hpp"
#include "runtime/wait/wait.hpp"

namespace bg {

/// Where a follower sends what it reads.
class OutputSink {
 public:
  OutputSink() = default;
  OutputSink(const OutputSink&) = delete;
  OutputSink& operator=(const OutputSink&) = delete;
  virtual ~OutputSink() = default;

  virtual void write(const std::string& id, std::string_view bytes) = 0;

  /// Bytes that are known to be stderr's.
  virtual void writeErrors(const std::string& id, std::string_view bytes) { write(id, bytes); }

  /// Whether to call came() and attemptBegan(), which costs the reading of further files.
  [[nodiscard]] virtual bool wantsTimes() const { return false; }
  [[nodiscard]] virtual bool wantsAttempts() const { return false; }

  /// The next bytes came at this time.
  virtual void came(const std::string& /*id*/, int64_t /*unixMillis*/) {}

  /// The next bytes are those of this attempt, which is not the first.
  virtual void attemptBegan(const std::string& /*id*/, int64_t /*number*/) {}

  /// All that the task has printed so far has been written.
  virtual void caughtUp(const std::string& /*id*/) {}

  /// Rotation dropped `count` bytes before they could be read.
  virtual void skipped(const std::string& id, int64_t count) = 0;

  /// The task has ended, and all of its output has been written.
  virtual void ended(const std::string& id) = 0;

  /// Whether to stop following.
  [[nodiscard]] virtual bool satisfied() const { return false; }
};

/// Hands `range` of a task's output to `write` in pieces, until that returns false. If `sink` wants
/// times, it hears of each piece's first.
void streamTimed(const Home& home, const std::string& id, const OutputFile& output,
                 OutputRange range, OutputSink& sink,
                 const std::function<bool(std::string_view)>& write);

/// Reads the output of a wait's tasks, each from its offset, until all have ended or the sink is
/// satisfied. False if `deadline` came first. `supervisor` is the launch's socket, for a single
/// task that this process launched: with it, following needs no inotify instance.
bool followOutput(const Home& home, Wait& wait, const std::map<std::string, int64_t>& offsets,
                  OutputSink& sink, Instant deadline = kNever, Handoff* supervisor = nullptr);

}  // namespace bg
