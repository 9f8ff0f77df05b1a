#pragma once

#include <optional>
#include <set>
#include <string>

#include "runtime/watch/change_watch.hpp"

namespace bg {

/// Keeps a task from restarting itself by its own writes.
///
/// inotify does not say who wrote. A file is the task's own if the task has it open for writing, or
/// if it changes at the same moment of six attempts in a row. Before the last two of those the task
/// is held back a little. Its own writes then come later too, and nobody else's do.
class LoopGuard {
 public:
  struct Verdict {
    std::optional<Millis> restartAfter;  ///< The pause before the next attempt, if one is due.
    std::optional<std::string> ownFile;  ///< One that has just been found to be the task's own.
  };

  void attemptBegan(Instant time);
  /// Its processes are gone.
  void attemptEnded(Instant time) { ended_ = time; }

  /// `heldOpen` are the files that the task has open for writing.
  Verdict judge(const Burst& burst, const std::set<std::string>& heldOpen);

 private:
  struct Files {
    std::set<std::string> paths;
    bool newOnes = false;  ///< Also any that is created, whatever its name.
  };

  /// The files of `burst` that are not known to be the task's own.
  Files withoutOwn(const Burst& burst, const std::set<std::string>& heldOpen, Verdict& verdict);
  /// Counts an attempt in which `files` changed, `offset` after its start.
  void extendStreak(const Files& files, Millis offset);

  Instant began_ = kNever;
  Instant ended_ = kNever;
  bool restartDue_ = false;

  int streak_ = 0;
  Millis offset_ = 0ms;
  Files suspects_;  ///< What all attempts of the streak have in common.

  std::set<std::string> opened_;
  /// These are passed over only while the task is likely to be their writer, since a formatter
  /// writes the very files that a person does: for `ownSpan_` from its start or its last write.
  Files own_;
  Millis ownSpan_ = 0ms;
  Instant ownUntil_;
};

/// The files that this process's descendants have open for writing.
std::set<std::string> filesBeingWritten(std::string_view taskId);

}  // namespace bg
