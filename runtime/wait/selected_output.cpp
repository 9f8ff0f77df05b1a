#include "runtime/wait/selected_output.hpp"

#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "store/tables/items.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// Collects output in a file that has no name.
class Spool : public OutputSink {
 public:
  explicit Spool(const Home& home) : file_(openFile(home.outputs(), O_RDWR | O_TMPFILE)) {}

  void write(const std::string& /*id*/, std::string_view bytes) override {
    writeAll(file_.get(), bytes, "a copy of the selected output");
    size_ += std::ssize(bytes);
  }
  void skipped(const std::string& /*id*/, int64_t /*count*/) override {}
  void ended(const std::string& /*id*/) override {}

  OutputFile take() { return OutputFile::adopt(std::move(file_), size_); }

 private:
  Fd file_;
  int64_t size_ = 0;
};

void checkAttempt(const Task& task, int64_t attempt) {
  if (task.itemsJson) {
    throw Error(
        formatted("Task {} is a batch, whose attempts are not kept apart. Use --item N", task.id));
  }
  if (attempt > task.attempt) {
    throw Error(formatted("Task {} has no attempt {}: it has made {}", task.id, attempt,
                          counted(task.attempt, "attempt")));
  }
  if (!task.protocol && task.attempt > 1) {
    throw Error(
        formatted("Task {} was started by a release that did not keep attempts apart", task.id));
  }
}

}  // namespace

OutputRange OutputSelection::rangeIn(const OutputFile& output, const Home& home,
                                     const std::string& id) const {
  const Mark toCome{.offset = output.end()};
  OutputRange range;
  if (attempt) {
    const MarkReader attempts(home.attempts(id));
    if (*attempt > 1) range.from = attempts.firstReaching(*attempt).value_or(toCome).offset;
    if (const std::optional<Mark> next = attempts.firstReaching(*attempt + 1)) {
      range.to = next->offset;
    }
  }
  if (!since) return range;
  const int64_t first = MarkReader(home.times(id)).firstReaching(*since).value_or(toCome).offset;
  if (first <= range.from) return range;
  const bool mayBeInLine = first > output.begin() && first <= output.end();
  range.from = std::min(range.to, mayBeInLine ? output.endOfLines(1, first - 1) : first);
  return range;
}

void checkSelection(Database& database, const Task& task, const OutputSelection& selection) {
  if ((selection.timed || selection.since) &&
      !findRecipe(database, task.id).value_or(Recipe{}).timestamps) {
    throw Error(
        formatted("Task {} has not recorded when its lines came. Start it with bg-run --timestamps",
                  task.id));
  }
  if (selection.attempt) checkAttempt(task, *selection.attempt);
  if (!task.itemsJson && (selection.item || selection.tagged)) {
    throw Error(formatted("Task {} is not a batch, so it has no items", task.id));
  }
  if (selection.stream && !task.itemsJson &&
      !findRecipe(database, task.id).value_or(Recipe{}).split) {
    throw Error(formatted(
        "Task {} has stdout and stderr in one stream. Start it with --split to keep them apart",
        task.id));
  }
  if (!selection.item) return;
  const std::vector<Item> next = readItems(database, task.id, {.after = *selection.item - 1}, 1);
  if (next.empty() || next.front().number != selection.item) {
    throw Error(formatted("Batch {} has no item {}", task.id, *selection.item));
  }
}

SelectedOutput::SelectedOutput(Database& database, const Task& task, OutputSelection selection)
    : database_(database),
      id_(task.id),
      batch_(task.itemsJson.has_value()),
      selection_(selection),
      labels_(database.home().labels(task.id)),
      done_(selection.item.value_or(1) - 1) {}

void SelectedOutput::read(OutputSink& sink, bool final) {
  OutputFile output = OutputFile::require(database_.home(), id_);
  range_ = selection_.rangeIn(output, database_.home(), id_);
  if (!batch_) return readItem({}, output, sink);
  forEachItem(database_, id_, {.after = done_}, [&](const Item& item) {
    if (!item.status || (selection_.item && item.number != selection_.item)) return false;
    // Its row was read after the file was opened, and may know of later bytes.
    if (item.ended() && item.outputTo.value_or(INT64_MAX) > output.end()) {
      output = OutputFile::require(database_.home(), id_);
    }
    readItem(item, output, sink);
    if (!item.ended() && !final) return false;
    for (const Stream stream : {Stream::Out, Stream::Err}) {
      if (selection_.tagged && inLine_.at(static_cast<size_t>(stream)))
        write(item, stream, "\n", sink);
    }
    done_ = item.number;
    position_ = 0;
    return !sink.satisfied();
  });
}

void SelectedOutput::readItem(const Item& item, const OutputFile& output, OutputSink& sink) {
  const int64_t from = std::max({position_, item.outputFrom, range_.from});
  const int64_t to = std::min({output.end(), item.outputTo.value_or(INT64_MAX), range_.to});
  if (from < std::min(to, output.begin()) && gapEnd_ < output.begin()) {
    sink.skipped(id_, output.begin() - std::max(from, gapEnd_));
    gapEnd_ = output.begin();
  }
  labels_.forEachPiece(
      std::max(from, output.begin()), to, [&](int64_t value, int64_t start, int64_t end) {
        const Label label = Label::unpacked(value);
        if (label.item != item.number || selection_.stream.value_or(label.stream) != label.stream)
          return;
        streamTimed(database_.home(), id_, output, {start, end}, sink, [&](std::string_view bytes) {
          write(item, label.stream, bytes, sink);
          return true;
        });
      });
  position_ = std::max(from, to);
}

void SelectedOutput::write(const Item& item, Stream stream, std::string_view bytes,
                           OutputSink& sink) {
  std::string tagged;
  bool& inLine = inLine_.at(static_cast<size_t>(stream));
  for (std::string_view rest = bytes; selection_.tagged && !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    if (!std::exchange(inLine, !line.ends_with('\n'))) tagged.append(item.value).append(1, '\t');
    tagged += line;
    rest.remove_prefix(line.size());
  }
  if (selection_.tagged) bytes = tagged;
  if (stream == Stream::Err) return sink.writeErrors(id_, bytes);
  sink.write(id_, bytes);
}

void followSelected(Database& database, Wait& wait, const Task& task,
                    const OutputSelection& selection, OutputSink& sink) {
  wait.watcher().watchOutput(task.id);
  SelectedOutput output(database, task, selection);
  for (bool ended = false; !ended && !output.exhausted();) {
    // The end is known before this last read, so no output can come after it.
    ended = wait.running().empty();
    output.read(sink, ended);
    sink.caughtUp(task.id);
    if (!ended && !output.exhausted()) wait.step();
  }
  sink.ended(task.id);
}

OutputFile openSelected(Database& database, const Task& task, const OutputSelection& selection) {
  if (!selection.rearranges(task)) {
    OutputFile output = OutputFile::require(database.home(), task.id);
    output.narrow(selection.rangeIn(output, database.home(), task.id));
    return output;
  }
  Spool spool(database.home());
  SelectedOutput(database, task, selection).read(spool, !task.running());
  return spool.take();
}

}  // namespace bg
