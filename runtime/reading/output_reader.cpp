#include "runtime/reading/output_reader.hpp"

#include <algorithm>
#include <utility>

#include "store/base/error.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

OutputReader::OutputReader(Database& database, const Task& task, OutputSelection selection,
                           int64_t offset)
    : database_(database),
      id_(task.id),
      selection_(std::move(selection)),
      byItem_(task.itemsJson && !selection_.asStored),
      position_(selection_.rearranges(task) ? 0 : offset),
      toPass_(offset - position_),
      done_(selection_.item.value_or(1) - 1) {}

bool OutputReader::read(OutputSink& sink, Reach reach, Instant deadline) {
  sink_ = &sink;
  deadline_ = deadline;
  cutOff_ = false;
  byItem_ ? readItems(reach) : readTask();
  reportGap();
  if (!cutOff_) sink.caughtUp(id_);
  return !cutOff_ || sink.satisfied();
}

OutputReader::Source OutputReader::open(const std::string& id) const {
  const Home& home = database_.home();
  std::optional<MarkReader> labels;
  // The labels first, so that none of those that the output needs can be forgotten.
  if (byItem_ || selection_.stream || sink_->wantsStreams()) labels.emplace(home.labels(id));
  OutputFile output = OutputFile::require(home, id);
  const OutputRange range = selection_.rangeIn(output, home, id);
  return {id, std::move(labels), std::move(output), range};
}

void OutputReader::readTask() {
  const Source source = open(id_);
  const int64_t end = std::min(source.output.end(), source.range.to);
  position_ = std::max(position_, source.range.from);
  while (sink_->wantsAttempts()) {
    const MarkReader attempts(database_.home().attempts(id_));
    const std::optional<Mark> next =
        attempt_ == 0 ? attempts.firstFrom(position_) : attempts.firstReaching(attempt_ + 1);
    if (!next || next->offset > end || next->value > selection_.attempt.value_or(INT64_MAX)) break;
    readRange(source, {}, next->offset);
    reportGap();
    if (cutOff_) return;
    sink_->attemptBegan(id_, attempt_ = next->value);
    cutOff_ = sink_->satisfied();
  }
  readRange(source, {}, end);
  stillNeeded_ = position_;
  exhausted_ = position_ >= source.range.to;
}

void OutputReader::readItems(Reach reach) {
  std::map<std::string, Source> sources;
  // Before the items are read: one that starts later prints only past this end.
  stillNeeded_ = sources.emplace(id_, open(id_)).first->second.output.end();
  BatchLine line = selection_.joined.value_or(BatchLine{{id_}});
  int64_t started = INT64_MAX;
  if (const std::optional<Task> batch =
          reach == Reach::All ? findTask(database_, id_) : std::nullopt) {
    const ItemCounts counts = ItemCounts::fromJson(batch->itemsJson.value_or(""));
    line.running = batch->running();
    if (line.ids.size() == 1) started = counts.total - counts.waiting();
  }

  readListErrors(line.ids.front());
  forEachItem(database_, line, {.after = done_}, [&](const Item& item) {
    readListErrors(line.ids.front());  // The script may have ended since.
    if (cutOff_) return false;
    if (item.number > selection_.item.value_or(INT64_MAX)) return false;
    if (itemStart_ && item.startTime != itemStart_) {
      throw Error(formatted("Cannot go on with item {} of {}: it was interrupted, and runs again",
                            item.number, id_));
    }
    // After an interruption, an item that waits can be ahead of some that have run.
    if (!item.status) return reach == Reach::All && itemsRead_ < started;

    const bool open = !item.ended() && reach == Reach::Settled;
    if (open) stillNeeded_ = item.outputFrom;
    if (open && !selection_.attempt && !selection_.everyAttempt && mayRunAgain()) return false;
    auto source = sources.find(item.batch);
    // Its row was read after the file was opened, and may know of later bytes.
    if (source == sources.end() ||
        (item.ended() && item.outputTo.value_or(INT64_MAX) > source->second.output.end())) {
      source = sources.insert_or_assign(item.batch, this->open(item.batch)).first;
    }
    if (position_ == 0) sink_->itemBegan(id_, item);
    readItem(source->second, item);
    if (open) {
      if (!selection_.everyAttempt) itemStart_ = item.startTime;
      return false;
    }
    for (const Stream stream : {Stream::Out, Stream::Err}) {
      if (inLine_.at(static_cast<size_t>(stream))) write(item, stream, "\n");
    }
    if (item.batch == id_) stillNeeded_ = std::max(stillNeeded_, item.outputTo.value_or(0));
    done_ = item.number;
    ++itemsRead_;
    position_ = 0;
    itemStart_.reset();
    return !cutOff_;
  });
  exhausted_ = selection_.item && done_ >= *selection_.item;
}

/// What the script of --each-from has said. It starts the file, and comes before the first item.
void OutputReader::readListErrors(const std::string& id) {
  if (done_ > 0 || position_ > 0 || selection_.item || selection_.stream == Stream::Out) return;
  const Source source = open(id);
  const MarkReader& labels = source.labels.value();
  int64_t end = 0;
  for (std::optional<Mark> mark = labels.firstFrom(0);
       mark && mark->value == Label{.stream = Stream::Err}.packed();) {
    mark = labels.firstFrom(mark->offset + 1);
    end = std::min(source.output.end(), mark ? mark->offset : INT64_MAX);
  }
  const int64_t from = std::max(std::exchange(listErrorsRead_, end), source.range.from);
  if (!cutOff_ && from < end) readPiece(source, {}, Stream::Err, {from, end});
}

/// Asked only once an item has started, when no edit can change the answer.
bool OutputReader::mayRunAgain() {
  if (!mayRunAgain_) {
    mayRunAgain_ = findRecipe(database_, id_).value_or(Recipe{}).retries > 0 ||
                   findTask(database_, id_).value_or(Task{}).durable;
  }
  return *mayRunAgain_;
}

void OutputReader::readItem(const Source& source, const Item& item) {
  const int64_t to = std::min(source.output.end(), item.outputTo.value_or(INT64_MAX));
  position_ = std::max({position_, item.outputFrom, source.range.from});
  Item wanted = item;
  if (selection_.attempt) {
    wanted.attempt = static_cast<int>(*selection_.attempt);
  } else if (!item.outputTo) {
    // Its row has the number of its last attempt only once it has been seen to end.
    source.labels.value().forEachPiece(position_, to, [&](int64_t value, int64_t, int64_t) {
      const Label label = Label::unpacked(value);
      if (label.item == item.number) wanted.attempt = std::max(wanted.attempt, label.attempt);
    });
  }
  readRange(source, wanted, to);
}

void OutputReader::readRange(const Source& source, const Item& item, int64_t to) {
  if (cutOff_ || position_ >= to) return;
  const int64_t from = std::exchange(position_, to);
  if (!source.labels) return readPiece(source, item, Stream::Out, {from, to});
  source.labels->forEachPiece(from, to, [&](int64_t value, int64_t start, int64_t end) {
    const Label label = Label::unpacked(value);
    const bool ofAttempt =
        label.attempt == 0 || label.attempt == item.attempt || selection_.everyAttempt;
    const bool selected = label.item == item.number && ofAttempt &&
                          selection_.stream.value_or(label.stream) == label.stream;
    // Bytes whose label is gone with them may have been anyone's.
    const bool mayBeLost = byItem_ && label.item == 0 && start < source.output.begin();
    if (!cutOff_ && (selected || mayBeLost)) readPiece(source, item, label.stream, {start, end});
  });
}

void OutputReader::readPiece(const Source& source, const Item& item, Stream stream,
                             OutputRange piece) {
  // Tags are counted too, so then the bytes must be read to be passed.
  const int64_t passed = selection_.tagged ? 0 : std::min(toPass_, piece.to - piece.from);
  toPass_ -= passed;
  piece.from += passed;
  const int64_t kept = std::clamp(source.output.begin(), piece.from, piece.to);
  gap_ += kept - piece.from;
  if (kept == piece.to) return;
  reportGap();
  int64_t left = piece.to - kept;
  streamTimed(database_.home(), source.id, source.output, {kept, piece.to}, *sink_,
              [&](std::string_view bytes) {
                write(item, stream, bytes);
                left -= std::ssize(bytes);
                cutOff_ = sink_->satisfied() || (left > 0 && now() >= deadline_);
                return !cutOff_;
              });
}

void OutputReader::write(const Item& item, Stream stream, std::string_view bytes) {
  std::string tagged;
  if (selection_.tagged) {
    bool& inLine = inLine_.at(static_cast<size_t>(stream));
    while (!bytes.empty()) {
      const std::string_view line =
          bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
      if (!std::exchange(inLine, !line.ends_with('\n'))) tagged.append(item.tag()).append(1, '\t');
      tagged += line;
      bytes.remove_prefix(line.size());
    }
    const int64_t passed = std::min<int64_t>(toPass_, std::ssize(tagged));
    toPass_ -= passed;
    bytes = std::string_view(tagged).substr(static_cast<size_t>(passed));
  }
  stream == Stream::Err ? sink_->writeErrors(id_, bytes) : sink_->write(id_, bytes);
}

void OutputReader::reportGap() {
  if (gap_ > 0) sink_->skipped(id_, std::exchange(gap_, 0));
}

}  // namespace bg
