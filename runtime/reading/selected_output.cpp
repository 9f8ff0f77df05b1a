#include "runtime/reading/selected_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "runtime/process/descriptors.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

/// Collects in a file what has come since the last gap.
class Spool : public OutputSink {
 public:
  explicit Spool(Fd file, int64_t begin = 0) : file_(std::move(file)), begin_(begin) {}

  void write(const std::string& /*id*/, std::string_view bytes) override {
    writeAll(file_.get(), bytes, "a copy of the selected output");
    size_ += std::ssize(bytes);
  }
  void skipped(const std::string& /*id*/, int64_t count) override {
    begin_ += std::exchange(size_, 0) + count;
    lseek(file_.get(), 0, SEEK_SET);
  }
  void ended(const std::string& /*id*/) override {}

  OutputFile take() { return OutputFile::adopt(std::move(file_), size_, begin_); }

 private:
  Fd file_;
  int64_t begin_;
  int64_t size_ = 0;
};

}  // namespace

OutputFile openSelected(Database& database, const Task& task, const OutputSelection& selection,
                        OutputReader::Reach reach) {
  if (!selection.rearranges(task)) {
    OutputFile output = OutputFile::require(database.home(), task.id);
    output.narrow(selection.rangeIn(output, database.home(), task.id));
    return output;
  }
  Spool spool(openFile(database.home().outputs(), O_RDWR | O_TMPFILE));
  OutputReader(database, task, selection)
      .read(spool, task.running() ? reach : OutputReader::Reach::All);
  return spool.take();
}

OutputFile openEnd(Database& database, const Task& task, const OutputSelection& selection,
                   int64_t most) {
  if (!selection.rearranges(task)) return openSelected(database, task, selection);
  Spool nothing(memoryFile(""));
  OutputReader measure(database, task, selection, INT64_MAX);
  measure.read(nothing, OutputReader::Reach::All);
  const int64_t start = std::max<int64_t>(0, INT64_MAX - measure.leftToPass() - most);
  Spool spool(memoryFile(""), start);
  OutputReader(database, task, selection, start).read(spool, OutputReader::Reach::All);
  return spool.take();
}

OutputEnd endOfItem(Database& database, const Task& batch, int64_t number, int64_t most) {
  const OutputFile end = openEnd(database, batch, {.item = number}, most);
  return {end.read(end.begin(), end.end()), end.begin() > 0};
}

}  // namespace bg
