#pragma once

#include <vector>

#include "runtime/supervisor/delay_timer.hpp"
#include "runtime/supervisor/idle_watch.hpp"
#include "runtime/supervisor/lifecycle.hpp"
#include "runtime/supervisor/ready_watch.hpp"

namespace bg {

/// Runs the attempts of one task or one item: feeds their events to a Lifecycle and carries out its
/// actions. Its owner, a subreaper, says when an attempt may begin, and takes the signals.
class AttemptDriver {
 public:
  /// `assignment` and `sink` must outlive this.
  AttemptDriver(const Assignment& assignment, Lifecycle life, AttemptSink& sink)
      : assignment_(assignment), life_(std::move(life)), sink_(sink) {}

  Lifecycle& life() { return life_; }
  /// The current attempt or the last, and its readiness if it tells that. Null if there is none.
  [[nodiscard]] const Attempt* attempt() const { return attempt_.get(); }
  [[nodiscard]] const ReadyWatch* readiness() const { return ready_ ? &*ready_ : nullptr; }

  /// Carries out the next action, and returns it. Wait, Ready and Finish are left to the owner.
  Lifecycle::Action step();

  /// The attempt that `make` returns. Null if that throws, and the life cycle then backs off or
  /// ends.
  std::unique_ptr<Attempt> prepare(const std::function<std::unique_ptr<Attempt>()>& make);
  /// Its output will start at `offset` of the task's.
  void begin(std::unique_ptr<Attempt> attempt, int64_t offset = 0);

  /// Polls the owner's `sources` beside its own, and acts on the latter. Once the owner has acted
  /// on the former, it calls takeNews().
  void await(std::vector<pollfd>& sources, Instant deadline = kNever);
  /// Passes the attempt's state on to the life cycle.
  void takeNews();
  /// On SIGCHLD. `also` hears of each child.
  void reapChildren(const std::function<void(int pid)>& also = nullptr);

  /// Another process has asked the attempt's processes to end, and they are not to be asked twice.
  void noteAskedToEnd() { askedByOther_ = true; }

  /// The command has shown otherwise than by its output that it does not hang.
  void noteActivity() { idle_.noteActivity(); }
  /// It has been paused or resumed, in a way that this process may not have seen.
  void notePaused(bool paused) {
    paused_ = paused;
    idle_.noteActivity();
  }

  /// The most that an attempt with a limit on its memory is known to have used.
  [[nodiscard]] std::optional<int64_t> memoryPeak() const { return memoryPeak_; }

 private:
  /// Null once there is nothing left for it to stop.
  [[nodiscard]] MemoryLimit* activeMemoryLimit() const;
  void checkMemory();
  void takeEnd(Outcome end);
  [[nodiscard]] bool metOomKiller(const Outcome& end) const;
  void relayOutput();
  void askToEnd();
  void stopScriptFailed(const std::string& cause);
  void sendStopSignal();
  void signal(int number);
  void checkRemains();
  void endStop(std::string survivors);

  const Assignment& assignment_;
  Lifecycle life_;
  AttemptSink& sink_;
  DelayTimer delay_;
  IdleWatch idle_;
  Instant began_;
  std::optional<int64_t> memoryPeak_;
  std::unique_ptr<Attempt> attempt_;
  std::optional<ReadyWatch> ready_;
  std::optional<SideScript> stopScript_;
  bool termOwed_ = false;  ///< The attempt has been asked to end, but not yet with TERM.
  bool askedByOther_ = false;
  bool paused_ = false;
  bool sinkHasRoom_ = true;
};

}  // namespace bg
