#include "runtime/wait/follow_output.hpp"

#include "runtime/output/marks.hpp"
#include "runtime/output/reader.hpp"

namespace bg {
namespace {

/// How far a follower has come in one task's output.
struct Cursor {
  int64_t offset = 0;
  int64_t attempt = 0;  ///< The last that the sink has heard of.
};

std::optional<Mark> nextAttempt(const Home& home, const std::string& id, const Cursor& cursor) {
  const MarkReader attempts(home.attempts(id));
  return cursor.attempt == 0 ? attempts.firstFrom(cursor.offset)
                             : attempts.firstReaching(cursor.attempt + 1);
}

/// False if `deadline` passed before the end of a long backlog.
bool readNewOutput(const Home& home, const std::string& id, Cursor& cursor, OutputSink& sink,
                   Instant deadline) {
  const OutputFile output = OutputFile::require(home, id);
  int64_t& offset = cursor.offset;
  while (true) {
    std::optional<Mark> next = sink.wantsAttempts() ? nextAttempt(home, id, cursor) : std::nullopt;
    if (next && next->offset > output.end()) next.reset();
    const int64_t to = next ? next->offset : output.end();
    if (const int64_t kept = std::min(to, output.begin()); offset < kept) {
      sink.skipped(id, kept - offset);
      offset = kept;
    }
    streamTimed(home, id, output, {offset, to}, sink, [&](std::string_view bytes) {
      sink.write(id, bytes);
      offset += std::ssize(bytes);
      return !sink.satisfied() && now() < deadline;
    });
    if (offset < to) return sink.satisfied();
    if (!next) break;
    cursor.attempt = next->value;
    sink.attemptBegan(id, cursor.attempt);
    if (sink.satisfied()) return true;
  }
  sink.caughtUp(id);
  return true;
}

}  // namespace

void streamTimed(const Home& home, const std::string& id, const OutputFile& output,
                 OutputRange range, OutputSink& sink,
                 const std::function<bool(std::string_view)>& write) {
  if (!sink.wantsTimes()) return output.stream(range.from, range.to, write);
  bool wanted = true;
  MarkReader(home.times(id))
      .forEachPiece(range.from, range.to, [&](int64_t time, int64_t from, int64_t to) {
        if (!wanted) return;
        sink.came(id, time);
        output.stream(from, to, [&](std::string_view bytes) { return wanted = write(bytes); });
      });
}

bool followOutput(const Home& home, Wait& wait, const std::map<std::string, int64_t>& offsets,
                  OutputSink& sink, Instant deadline, Handoff* supervisor) {
  Watcher& watcher = wait.watcher();
  if (supervisor != nullptr) {
    watcher.watchInput(supervisor->descriptor());
  } else {
    for (const std::string& id : wait.running()) watcher.watchOutput(id);
  }
  TaskIds all;
  std::map<std::string, Cursor> cursors;
  for (const auto& [id, offset] : offsets) {
    all.push_back(id);
    cursors[id].offset = offset;
  }

  for (Watcher::Events events{.grown = all};; events = wait.step(deadline)) {
    if (events.input && supervisor != nullptr) {
      if (!supervisor->awaitRing()) {
        watcher.watchInput(-1);
        // A durable task goes on under another supervisor.
        for (const std::string& id : wait.running()) watcher.watchOutput(id);
      }
      events.grown = all;
    }
    // The end is known before this last read, so no output can come after it.
    events.grown.insert(events.grown.end(), events.released.begin(), events.released.end());
    for (const std::string& id : events.grown) {
      const auto cursor = cursors.find(id);
      if (cursor == cursors.end()) continue;
      if (!readNewOutput(home, id, cursor->second, sink, deadline)) return false;
      if (!wait.running().contains(id)) {
        cursors.erase(cursor);
        watcher.unwatchOutput(id);
        sink.ended(id);
      }
      if (sink.satisfied()) return true;
    }
    if (cursors.empty()) return true;
    if (events.timedOut) return false;
  }
}

}  // namespace bg
