#include "cmd/views/output_printer.hpp"

#include "cmd/cli/console.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

// A longer line is broken, so that a task that prints no newline cannot fill our memory.
constexpr size_t kLongestLine = size_t{1024} * 1024;

void printPrefixed(const std::string& id, std::string_view line) {
  print(painted('[' + id + ']', Colour::Cyan) + ' ');
  printLine(line);
}

}  // namespace

void OutputPrinter::write(const std::string& id, std::string_view bytes) {
  if (!prefixed_) {
    print(bytes);
    return flushOutput();
  }
  std::string& line = unfinished_[id];
  for (size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;) {
    printPrefixed(id, std::exchange(line, {}).append(bytes.substr(0, end)));
    bytes.remove_prefix(end + 1);
  }
  line += bytes;
  if (line.size() > kLongestLine) ended(id);
  flushOutput();
}

void OutputPrinter::skipped(const std::string& id, int64_t count) {
  ended(id);
  warn(formatted("Gap in the output of {}: rotation dropped {}. The rest is in {}", id,
                 counted(count, "byte"), visible(home_.output(id))));
}

void OutputPrinter::ended(const std::string& id) {
  const auto line = unfinished_.extract(id);
  if (line && !line.mapped().empty()) printPrefixed(id, line.mapped());
  flushOutput();
}

void StreamPrinter::writeErrors(const std::string& /*id*/, std::string_view bytes) {
  remark(bytes);
}

void PlainFilter::write(const std::string& id, std::string_view bytes) {
  next_.write(id, texts_[id].feed(bytes));
}

void PlainFilter::caughtUp(const std::string& id) {
  next_.write(id, texts_[id].takeFinishedLines());
}

void PlainFilter::skipped(const std::string& id, int64_t count) {
  next_.write(id, texts_[id].finish());
  next_.skipped(id, count);
}

void PlainFilter::ended(const std::string& id) {
  next_.write(id, texts_[id].finish());
  texts_.erase(id);
  next_.ended(id);
}

void warnOfUnsavedOutput(const Task& task) {
  if (task.output.unsaved == 0) return;
  const bool capped = task.outcome && task.outcome->reason == Reason::OutputCap;
  warn(formatted("The output of {} is incomplete: {} dropped, not saved, because {}", task.id,
                 counted(task.output.unsaved, "byte"),
                 capped ? "it passed --max-output" : "the disk was full or failed (see bg.log)"));
}

}  // namespace bg
