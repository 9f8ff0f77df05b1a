#include "cmd/views/output_printer.hpp"

#include <unistd.h>

#include "cmd/cli/console.hpp"
#include "runtime/lookup/lineage.hpp"
#include "store/base/file.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/base/text.hpp"

namespace bg {

void OutputPrinter::write(const std::string& /*id*/, std::string_view bytes) {
  static const bool onTerminal = isatty(STDOUT_FILENO) != 0;
  print(bytes);
  flushOutput();
  if (!onTerminal) return;
  if (const size_t escape = bytes.rfind('\033'); escape != std::string_view::npos) {
    lastEscape_ = bytes.substr(escape, kColourOff.size());
  } else if (!lastEscape_.empty()) {
    lastEscape_ += bytes.substr(0, kColourOff.size() - lastEscape_.size());
  }
}

void OutputPrinter::ended(const std::string& /*id*/) {
  const std::string escape = std::exchange(lastEscape_, {});
  if (!escape.empty() && escape != kColourOff && !escape.starts_with("\033[m")) print(kColourOff);
  flushOutput();
}

void OutputPrinter::skipped(const std::string& id, int64_t count) {
  ended(id);
  gaps_.insert(id);
  warn(
      formatted("Gap in the output of {}: {} dropped, by rotation, by bg-clean --max-size or "
                "because its file was emptied. "
                "What is left is in {}",
                id, counted(count, "byte"), visible(home_.output(id))));
}

void StreamPrinter::writeErrors(const std::string& /*id*/, std::string_view bytes) {
  writeAll(STDERR_FILENO, bytes, "standard error");
}

void warnOfPartialList(const Task& task) {
  if (!hasPartOfList(task)) return;
  warn(
      formatted("{0} was resumed, and has only some of the list's {1} items. For all, use bg-logs "
                "--joined {0} or bg-status --items {0} --joined",
                task.id, *task.lineItems));
}

void warnOfSeveralAttempts(const Task& task) {
  if (task.attempt < 2 || task.itemsJson || task.restart) return;
  warn(
      formatted("The output of {0} is that of {1} attempts, one after another. For the last alone, "
                "use bg-logs --attempt {1} {0}",
                task.id, task.attempt));
}

void warnOfUnsavedOutput(const Task& task) {
  if (task.output.unsaved == 0) return;
  const bool capped = task.outcome && task.outcome->reason == Reason::OutputCap;
  warn(formatted("The output of {} is incomplete: {} dropped, not saved, because {}", task.id,
                 counted(task.output.unsaved, "byte"),
                 capped ? "it passed --max-output"
                        : "the disk was full or failed, ulimit -f was reached (see bg.log), or its "
                          "file was cut short"));
}

}  // namespace bg
