#include "cmd/views/output_printer.hpp"

#include "cmd/cli/console.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/base/text.hpp"

namespace bg {

void OutputPrinter::write(const std::string& /*id*/, std::string_view bytes) {
  print(bytes);
  flushOutput();
}

void OutputPrinter::skipped(const std::string& id, int64_t count) {
  ended(id);
  warn(formatted("Gap in the output of {}: rotation dropped {}. The rest is in {}", id,
                 counted(count, "byte"), visible(home_.output(id))));
}

void StreamPrinter::writeErrors(const std::string& /*id*/, std::string_view bytes) {
  remark(bytes);
}

void warnOfUnsavedOutput(const Task& task) {
  if (task.output.unsaved == 0) return;
  const bool capped = task.outcome && task.outcome->reason == Reason::OutputCap;
  warn(formatted("The output of {} is incomplete: {} dropped, not saved, because {}", task.id,
                 counted(task.output.unsaved, "byte"),
                 capped ? "it passed --max-output"
                        : "the disk was full or failed, or ulimit -f was reached (see bg.log)"));
}

}  // namespace bg
