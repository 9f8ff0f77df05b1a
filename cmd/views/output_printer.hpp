#pragma once

#include <set>
#include <string>

#include "runtime/reading/output_sink.hpp"
#include "store/model/task.hpp"

namespace bg {

/// Prints a task's output byte for byte, as it is read. On a terminal, a colour that is still on at
/// a gap or at the end is turned off.
class OutputPrinter : public OutputSink {
 public:
  explicit OutputPrinter(Home home) : home_(std::move(home)) {}

  void write(const std::string& id, std::string_view bytes) override;
  void skipped(const std::string& id, int64_t count) override;
  void ended(const std::string& id) override;

  /// Whether some of what was to be printed of the task had been dropped.
  [[nodiscard]] bool metGapIn(const std::string& id) const { return gaps_.contains(id); }

 private:
  Home home_;
  std::set<std::string> gaps_;
  std::string lastEscape_;  ///< Its first bytes.
};

/// Prints each stream of a task on ours of the same name.
class StreamPrinter : public OutputPrinter {
 public:
  using OutputPrinter::OutputPrinter;

  [[nodiscard]] bool wantsStreams() const override { return true; }
  void writeErrors(const std::string& id, std::string_view bytes) override;
};

/// Says on standard error how much of a task's output was never saved, if any.
void warnOfUnsavedOutput(const Task& task);

/// Says there if the task is a batch that has only some items of its list.
void warnOfPartialList(const Task& task);

/// Says there if the output is that of several attempts, unless it is a service's log.
void warnOfSeveralAttempts(const Task& task);

}  // namespace bg
