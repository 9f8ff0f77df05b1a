#include "runtime/wait/follow_output.hpp"

#include <map>

namespace bg {

bool followOutput(Wait& wait, std::list<OutputReader> readers, OutputSink& sink,
                  const Following& how) {
  Watcher& watcher = wait.watcher();
  const auto watchOutputs = [&] {
    for (const std::string& id : wait.running()) watcher.watchOutput(id);
  };
  how.supervisor != nullptr ? watcher.watchInput(how.supervisor->descriptor()) : watchOutputs();

  TaskIds all;
  std::map<std::string, OutputReader*> open;
  for (OutputReader& reader : readers) open[all.emplace_back(reader.id())] = &reader;

  for (Watcher::Events events{.grown = all};; events = wait.step(how.deadline)) {
    if (events.input && how.supervisor != nullptr) {
      if (!how.supervisor->awaitRing()) {
        watcher.watchInput(-1);
        watchOutputs();  // A durable task goes on under another supervisor.
      }
      events.grown = all;
    }
    // The end is known before this last read, so no output can come after it.
    events.grown.insert(events.grown.end(), events.released.begin(), events.released.end());
    for (const std::string& id : events.grown) {
      if (!open.contains(id)) continue;
      OutputReader& reader = *open.at(id);
      const bool ended = !wait.running().contains(id);
      if (!reader.read(sink, ended ? OutputReader::Reach::All : OutputReader::Reach::Settled,
                       how.deadline))
        return false;
      if (how.hold != nullptr) how.hold->advanceTo(reader.stillNeeded());
      if (ended || reader.exhausted()) {
        open.erase(id);
        watcher.unwatchOutput(id);
        sink.ended(id);
      }
      if (sink.satisfied()) return true;
    }
    if ((how.goesOn && !how.goesOn(events)) || open.empty()) return true;
    if (events.timedOut) return false;
  }
}

}  // namespace bg
