#pragma once

#include <map>
#include <string>

#include "runtime/output/plain.hpp"
#include "runtime/wait/follow_output.hpp"

namespace bg {

/// Prints tasks' output as it is read: byte for byte or, with `prefixed`, in whole lines that each
/// start with the task's id.
class OutputPrinter : public OutputSink {
 public:
  OutputPrinter(Home home, bool prefixed) : home_(std::move(home)), prefixed_(prefixed) {}

  void write(const std::string& id, std::string_view bytes) override;
  void skipped(const std::string& id, int64_t count) override;
  void ended(const std::string& id) override;

 private:
  Home home_;
  bool prefixed_;
  std::map<std::string, std::string> unfinished_;
};

/// Prints each stream of a task on ours of the same name.
class StreamPrinter : public OutputPrinter {
 public:
  explicit StreamPrinter(Home home) : OutputPrinter(std::move(home), false) {}

  void writeErrors(const std::string& id, std::string_view bytes) override;
};

/// Passes output on as PlainText gives it.
class PlainFilter : public OutputSink {
 public:
  explicit PlainFilter(OutputSink& next) : next_(next) {}

  void write(const std::string& id, std::string_view bytes) override;
  void caughtUp(const std::string& id) override;
  void skipped(const std::string& id, int64_t count) override;
  void ended(const std::string& id) override;

 private:
  OutputSink& next_;
  std::map<std::string, PlainText> texts_;
};

/// Says on standard error how much of a task's output was never saved, if any.
void warnOfUnsavedOutput(const Task& task);

}  // namespace bg
