#pragma once

#include <string>

#include "runtime/wait/follow_output.hpp"

namespace bg {

/// Prints a task's output byte for byte, as it is read.
class OutputPrinter : public OutputSink {
 public:
  explicit OutputPrinter(Home home) : home_(std::move(home)) {}

  void write(const std::string& id, std::string_view bytes) override;
  void skipped(const std::string& id, int64_t count) override;
  void ended(const std::string& /*id*/) override {}

 private:
  Home home_;
};

/// Prints each stream of a task on ours of the same name.
class StreamPrinter : public OutputPrinter {
 public:
  using OutputPrinter::OutputPrinter;

  void writeErrors(const std::string& id, std::string_view bytes) override;
};

/// Says on standard error how much of a task's output was never saved, if any.
void warnOfUnsavedOutput(const Task& task);

}  // namespace bg
