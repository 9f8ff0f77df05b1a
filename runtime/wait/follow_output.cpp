#include "runtime/wait/follow_output.hpp"

#include "runtime/output/reader.hpp"

namespace bg {
namespace {

/// False if `deadline` passed before the end of a long backlog.
bool readNewOutput(const Home& home, const std::string& id, int64_t& offset, OutputSink& sink,
                   Instant deadline) {
  const OutputFile output = OutputFile::require(home, id);
  if (offset < output.begin()) {
    sink.skipped(id, output.begin() - offset);
    offset = output.begin();
  }
  output.stream(offset, output.end(), [&](std::string_view bytes) {
    sink.write(id, bytes);
    offset += std::ssize(bytes);
    return !sink.satisfied() && now() < deadline;
  });
  if (offset < output.end()) return sink.satisfied();
  sink.caughtUp(id);
  return true;
}

}  // namespace

bool followOutput(const Home& home, Wait& wait, std::map<std::string, int64_t> offsets,
                  OutputSink& sink, Instant deadline, Handoff* supervisor) {
  Watcher& watcher = wait.watcher();
  if (supervisor != nullptr) {
    watcher.watchInput(supervisor->descriptor());
  } else {
    for (const std::string& id : wait.running()) watcher.watchOutput(id);
  }
  TaskIds all;
  for (const auto& [id, offset] : offsets) all.push_back(id);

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
      const auto offset = offsets.find(id);
      if (offset == offsets.end()) continue;
      if (!readNewOutput(home, id, offset->second, sink, deadline)) return false;
      if (!wait.running().contains(id)) {
        offsets.erase(offset);
        watcher.unwatchOutput(id);
        sink.ended(id);
      }
      if (sink.satisfied()) return true;
    }
    if (offsets.empty()) return true;
    if (events.timedOut) return false;
  }
}

}  // namespace bg
