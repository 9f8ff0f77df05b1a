#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/model/origin.hpp"

namespace bg {

inline constexpr int kMaxRunningTasks = 10'000;

enum class Status { Running, Completed, Failed, Killed };
enum class Phase { Waiting, Active, Draining, Stopping };
enum class Reason {
  Exited,
  Signaled,
  StartFailed,
  Timeout,
  OutputCap,
  Dependency,
  Lost,
  User,
  Shutdown,
  Memory
};

/// The words that SQL, JSON and people see.
std::string_view nameOf(Status status);
std::string_view nameOf(Phase phase);
std::string_view nameOf(Reason reason);
std::optional<Status> statusNamed(std::string_view name);
std::optional<Phase> phaseNamed(std::string_view name);
std::optional<Reason> reasonNamed(std::string_view name);

using TaskIds = std::vector<std::string>;

/// How a task ended. The status follows from it, so the two cannot disagree.
struct Outcome {
  Reason reason = Reason::Lost;
  std::optional<std::string> error;  ///< A sentence, unless the task completed.
  std::optional<int> exitCode;
  std::optional<std::string> signal;

  [[nodiscard]] Status status() const;
};

/// The outcome of a task that a tool has stopped, for Reason::User or Reason::Shutdown.
Outcome stoppedOnRequest(Reason reason);

struct OutputCounts {
  int64_t written = 0;  ///< Saved so far, from the first byte: the offset of the output's end.
  int64_t dropped = 0;  ///< Not in the file: rotated away, or never saved.
  int64_t unsaved = 0;  ///< Of those, never saved, for want of disk space or past the cap.

  /// Saved, then dropped as the oldest: the offset of the output's start.
  [[nodiscard]] int64_t rotated() const { return dropped - unsaved; }
  void setRotated(int64_t rotated) { dropped = rotated + unsaved; }

  void addUnsaved(int64_t count) {
    dropped += count;
    unsaved += count;
  }
};

struct ResourceUsage {
  int64_t userCpuMs = 0;
  int64_t systemCpuMs = 0;
  int64_t maxRssKib = 0;
};

/// Enough to tell a supervisor from any other process that has had or will have its pid.
struct SupervisorIdentity {
  std::string bootId;
  int64_t pidNamespace = 0;
  int pid = 0;
  int64_t startTicks = 0;
  std::optional<int64_t> sessionMark;  ///< Of its session, which the task's processes share.
};

/// Where the current attempt runs.
struct Placement {
  std::optional<int> pid;
  std::optional<int64_t> outputPipe;  ///< The inode of the pipe that carries its output.
  std::optional<int64_t> slurmJobId;
  std::optional<std::string> slurmNode;
  std::optional<std::string> memoryEnforcer;  ///< "kernel", "sampling" or "slurm".

  bool operator==(const Placement&) const = default;
};

/// One row of `tasks`; docs/database.md explains the columns.
struct Task {
  int64_t seq = 0;
  std::string id;
  std::string name;
  std::optional<std::string> description;
  std::string command;
  std::string argvJson = "[]";
  std::string cwd;
  std::string owner;
  Origin origin;
  std::string outputPath;
  int64_t createTime = 0;
  std::optional<double> timeoutSeconds;
  bool isAgent = false;
  bool notify = true;
  bool trigger = true;
  bool persist = false;
  bool durable = false;
  bool hasHook = false;
  bool onSlurm = false;
  std::optional<std::string> queue;
  int64_t priority = 0;
  std::optional<std::string> key;
  std::string afterJson = "[]";
  std::string afterEndJson = "[]";
  std::string afterReadyJson = "[]";
  std::optional<std::string> restart;  ///< Its policy, as --restart spells it.
  bool interactive = false;
  int64_t weight = 1;                    ///< How many of its queue's slots it takes.
  std::optional<int> protocol;           ///< Of its launch; nothing in a row from schema 1.
  int64_t revision = 0;                  ///< How often its recipe has been edited.
  std::optional<std::string> itemsJson;  ///< Set for a batch: its ItemCounts.
  std::optional<int64_t> jobs;           ///< How many items a batch runs at a time.
  /// For a batch whose items are its predecessor's: how many the list had when it was first run.
  std::optional<int64_t> lineItems;
  /// For a batch whose items take its queue's slots: how many the next one waits for.
  std::optional<int64_t> slotsWanted;
  std::optional<std::string> rerunOf;      ///< The task that it succeeds.
  std::optional<std::string> rerunAs;      ///< Its latest successor.
  std::optional<int64_t> alerts;           ///< How many it has had, if any.
  std::optional<int> port;                 ///< The one that is leased to it.
  std::optional<std::string> projectFile;  ///< The file from which bg-up has started it.
  std::optional<std::string> every;        ///< Its schedule.
  std::optional<int64_t> missedRuns;       ///< The due times that were folded into this run.
  std::optional<int64_t> memoryLimit;      ///< In bytes.
  std::optional<int64_t> memoryPeak;       ///< Of all its processes, if it had a limit.
  SupervisorIdentity supervisor;

  std::optional<Phase> phase;        ///< Set until the task ends.
  std::optional<Outcome> outcome;    ///< Set from then on.
  std::optional<Reason> stopReason;  ///< Set once a tool has asked it to stop.
  int attempt = 0;
  int restartsAsked = 0;      ///< How many of its attempts use up no retry: see docs/database.md.
  bool awaitsChange = false;  ///< Its next attempt comes only when a watched file changes.
  std::optional<std::string> attemptError;  ///< Between two attempts, why the first has failed.
  int blockers = 0;  ///< The dependencies, the delay and the hold that it still waits for.
  bool held = false;
  std::optional<std::string> slot;  ///< Those of its queue that it took, joined by commas.
  std::optional<int64_t> notBefore;
  std::optional<int64_t> startTime;
  std::optional<int64_t> readyTime;  ///< Of the current attempt, or the last.
  std::optional<int64_t> endTime;
  int64_t endOrder = 0;
  Placement placement;
  OutputCounts output;
  std::optional<ResourceUsage> usage;
  std::optional<std::string> telemetryJson;
  bool pending = false;
  bool notified = false;
  bool collected = false;
  std::optional<std::string> deliveryError;

  [[nodiscard]] bool running() const { return !outcome; }
  /// Its current attempt has become ready and is not being stopped, or has gone on to complete.
  [[nodiscard]] bool ready() const {
    return readyTime && (outcome ? !outcome->error : phase != Phase::Stopping);
  }
  /// It is durable, has outlived its supervisor, and waits for a new one.
  [[nodiscard]] bool dormant() const { return running() && durable && supervisor.pid == 0; }
  [[nodiscard]] Status status() const { return outcome ? outcome->status() : Status::Running; }

  /// Milliseconds from the start to the end, or to now; nothing if the task has not started.
  [[nodiscard]] std::optional<int64_t> runTime() const;
};

/// The messages for an id that matches no task, and for a task that has ended too soon.
std::string unknownIdText(std::string_view id);
std::string notRunningText(const Task& task);

/// Whether `text` is `b` and 8 lower-case hex digits.
bool isTaskId(std::string_view text);

/// One that may be taken. Throws SystemError.
std::string randomTaskId();

}  // namespace bg
