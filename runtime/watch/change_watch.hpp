#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/ipc/handoff.hpp"
#include "store/model/home.hpp"

namespace bg {

/// Changes that came close together. Its times count from the epoch of Instant, which all
/// processes share.
struct Burst {
  std::vector<std::string> changed;
  std::vector<std::string> created;
  Millis firstSeen = 0ms;
  Millis lastSeen = 0ms;
  Millis lastWritten = 0ms;          ///< By the files' own times, however late they were seen.
  std::optional<std::string> error;  ///< Nothing is watched any more, and this is why.

  static void fields(auto& self, auto& field) {
    field("changed", self.changed);
    field("created", self.created);
    field("first", self.firstSeen);
    field("last", self.lastSeen);
    field("written", self.lastWritten);
    field("error", self.error);
  }
};

/// A fork of the supervisor that watches a task's paths, so that neither a large tree nor git holds
/// up the task's output. It keeps the supervisor's name, for which a stop of the task spares it,
/// and ends once this is gone.
class ChangeWatch {
 public:
  /// Returns once everything is watched. Throws Error if it cannot be.
  ChangeWatch(const Home& home, const std::string& id, const std::vector<std::string>& paths);

  /// Readable when there is a burst to take.
  [[nodiscard]] int descriptor() const { return link_.descriptor(); }
  Burst take();

 private:
  Handoff link_;
};

}  // namespace bg
