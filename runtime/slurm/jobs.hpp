#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/process/environment.hpp"
#include "store/base/clock.hpp"
#include "store/model/task.hpp"

// What bg asks of Slurm's controller, through squeue and scancel. Every call ends by its deadline.
// A job's name is its task's id, so it can be found even if its number was never recorded.

namespace bg {

/// Slurm's own tools give up on a silent controller after 10 s by default, and then name the cause.
inline constexpr Millis kSlurmPatience = 12s;

/// For a question whose answer we can do without.
inline constexpr Millis kSlurmGlancePatience = 3s;

/// Short enough for TERM, KILL and the job's removal all to fail before bg-kill gives up.
inline constexpr Millis kSlurmSignalPatience = 8s;

/// A user's defaults for squeue and scancel are filters, which could hide a job or spare it.
void dropToolDefaults(Environment& environment);

struct SlurmJob {
  int64_t id = 0;
  std::string state;  ///< As squeue spells it: PENDING, RUNNING, COMPLETING, CANCELLED...
  std::string name;

  // In place of the state squeue shows any flag that the job has, and releases add flags. So only
  // the final states are listed in full, and a word that is not known counts as a live job.

  [[nodiscard]] bool ended() const;

  /// Its end is decided, but a node is still clearing up or its files are being copied out.
  [[nodiscard]] bool completing() const { return state == "COMPLETING" || stagingOut(); }
  [[nodiscard]] bool stagingOut() const { return state == "STAGE_OUT"; }

  /// A passing flag, of a job that runs or has just ended.
  [[nodiscard]] bool changing() const { return state == "SIGNALING" || state == "RESIZING"; }

  [[nodiscard]] bool takesSignals() const {
    return state == "RUNNING" || state == "STOPPED" || changing();
  }

  [[nodiscard]] bool stillToEnd() const { return !ended() && !completing(); }
};

/// The jobs of these tasks that may have processes, now or later. Throws Error if Slurm does not
/// answer.
std::vector<SlurmJob> liveSlurmJobs(const TaskIds& ids, Instant deadline);

/// The job's state, once no passing flag hides it or at `deadline`. Empty if Slurm has forgotten
/// the job. Throws Error.
std::string settledSlurmState(int64_t jobId, Instant deadline);

/// Sends a signal to all processes of a running job, and nothing more. Throws Error.
void signalSlurmJob(int64_t jobId, int number, Instant deadline);

/// Kills and cancels the jobs of these tasks, pending ones too, and waits until they are gone.
/// Returns for each task a description of what may be left, empty if nothing is.
std::vector<std::string> removeSlurmJobs(const TaskIds& ids);

struct SlurmStep {
  int64_t jobId = 0;
  std::string name;
  std::optional<int64_t> number;  ///< Unknown until it has announced itself.
};

/// Sends a signal to all processes of a step whose number is known. Throws Error.
void signalSlurmStep(const SlurmStep& step, int number, Instant deadline);

/// Kills a step and waits until it is gone. Returns a description if it may be left.
std::string removeSlurmStep(SlurmStep step);

}  // namespace bg
