#include "runtime/slurm/jobs.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <map>
#include <set>

#include "runtime/process/brief_run.hpp"
#include "runtime/process/sigkill.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

/// Slurm has no way to block until a job has gone, so that is asked at growing intervals.
class BackOff {
 public:
  explicit BackOff(Instant deadline) : deadline_(deadline) {}

  /// Sleeps before the next question. False if that would leave no time for an answer.
  bool pause() {
    pause_ = std::clamp<Millis>(pause_ * 2, 20ms, 500ms);
    if (now() + pause_ + 1s > deadline_) return false;
    poll(nullptr, 0, pollTimeout(now() + pause_));
    return true;
  }

 private:
  Instant deadline_;
  Millis pause_ = 0ms;
};

std::string runTool(std::vector<std::string> argv, Instant deadline) {
  ChildPlan plan{.argv = std::move(argv)};
  dropToolDefaults(plan.environment);
  const BriefRun run(plan, std::chrono::ceil<Millis>(deadline - now()));
  if (run.succeeded()) return run.output();
  if (run.outcome().reason == Reason::StartFailed) throw Error(run.failure());
  throw Error(plan.argv.front() + ": " + run.failure());
}

std::vector<SlurmJob> listJobs(std::vector<std::string> filters, Instant deadline) {
  filters.insert(filters.begin(), {"squeue", "--noheader", "--all", "--format=%A %T %j",
                                   formatted("--user={}", getuid())});
  const std::string listing = runTool(std::move(filters), deadline);
  std::vector<SlurmJob> jobs;
  for (const std::string_view line : split(listing, '\n')) {
    // Warnings come in the same stream.
    const std::vector<std::string_view> words = split(line, ' ');
    const std::optional<int64_t> id = words.size() == 3 ? toInteger(words[0]) : std::nullopt;
    if (id) jobs.push_back({*id, std::string(words[1]), std::string(words[2])});
  }
  return jobs;
}

/// As scancel and squeue spell it.
std::string idOf(const SlurmStep& step) {
  return formatted("{}.{}", step.jobId, step.number.value());
}

/// The job's numbered steps, or only the one that has this number.
std::vector<SlurmStep> listSteps(int64_t jobId, std::optional<int64_t> only, Instant deadline) {
  const std::string listing =
      runTool({"squeue", "--noheader", "--all", "--format=%i %j", formatted("--jobs={}", jobId),
               only ? formatted("--steps={}.{}", jobId, *only) : "--steps"},
              deadline);
  const std::string prefix = formatted("{}.", jobId);
  std::vector<SlurmStep> steps;
  for (const std::string_view line : split(listing, '\n')) {
    const size_t space = line.find(' ');
    if (!line.starts_with(prefix) || space == std::string_view::npos) continue;
    const std::optional<int64_t> number = toInteger(line.substr(0, space).substr(prefix.size()));
    if (number) steps.push_back({jobId, std::string(line.substr(space + 1)), number});
  }
  return steps;
}

/// scancel takes KILL for a whole job as a request to cancel it, which sends TERM and waits for the
/// cluster's KillWait. For a step it sends KILL.
void killSteps(int64_t jobId, Instant deadline) {
  const std::vector<SlurmStep> steps = listSteps(jobId, std::nullopt, deadline);
  std::vector<std::string> argv{"scancel", "--signal=KILL"};
  for (const SlurmStep& step : steps) argv.push_back(idOf(step));
  if (!steps.empty()) runTool(std::move(argv), deadline);
}

/// Says whether Slurm took the request. If not, the job may have ended; the next listing tells.
bool killAndCancel(const SlurmJob& job, Instant deadline) {
  try {
    // First, because the steps of a cancelled job can no longer be signalled.
    if (job.takesSignals()) killSteps(job.id, deadline);
  } catch (const Error&) {
    // Cancelling ends it too, only later.
  }
  try {
    runTool({"scancel", std::to_string(job.id)}, deadline);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// `job` is its number or its name.
std::string describeSlurmSurvivor(std::string_view job, std::string_view why) {
  return formatted("Slurm job {} ({}) {}", job, why, kSurvivorsEnding);
}

}  // namespace

void dropToolDefaults(Environment& environment) {
  const std::vector<std::string> entries = environment.entries();
  for (const std::string& entry : entries) {
    if (entry.starts_with("SQUEUE_") || entry.starts_with("SCANCEL_") ||
        entry.starts_with("SLURM_CLUSTERS=")) {
      environment.unset(entry.substr(0, entry.find('=')));
    }
  }
}

bool SlurmJob::ended() const {
  constexpr auto kFinal = std::to_array<std::string_view>(
      {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY",
       "PREEMPTED", "REVOKED", "TIMEOUT"});
  return std::ranges::find(kFinal, state) != kFinal.end();
}

std::vector<SlurmJob> liveSlurmJobs(const TaskIds& ids, Instant deadline) {
  // Only the end of a tool's output is kept, and the whole listing must fit in it.
  constexpr ptrdiff_t kNamesPerListing = 200;
  std::vector<SlurmJob> jobs;
  for (auto first = ids.begin(); first != ids.end();) {
    const auto last = first + std::min(kNamesPerListing, ids.end() - first);
    for (SlurmJob& job : listJobs({"--name=" + joined(TaskIds(first, last), ",")}, deadline)) {
      if (!job.stagingOut()) jobs.push_back(std::move(job));
    }
    first = last;
  }
  return jobs;
}

std::string settledSlurmState(int64_t jobId, Instant deadline) {
  for (BackOff backOff(deadline);;) {
    const auto jobs = listJobs({"--states=all", formatted("--jobs={}", jobId)}, deadline);
    if (jobs.empty()) return {};
    const SlurmJob& job = jobs.front();
    if (!(job.completing() || job.changing()) || !backOff.pause()) return job.state;
  }
}

void signalSlurmJob(int64_t jobId, int number, Instant deadline) {
  if (number == SIGKILL) return killSteps(jobId, deadline);
  runTool({"scancel", formatted("--signal={}", number), std::to_string(jobId)}, deadline);
}

void signalSlurmStep(const SlurmStep& step, int number, Instant deadline) {
  if (!step.number) throw Error("its step has no number");
  runTool({"scancel", formatted("--signal={}", number), idOf(step)}, deadline);
}

std::string removeSlurmStep(SlurmStep step) {
  const Instant deadline = now() + kSlurmPatience;
  std::string why = "still running";
  BackOff backOff(deadline);
  do {
    try {
      const std::vector<SlurmStep> steps = listSteps(step.jobId, step.number, deadline);
      const auto found = std::ranges::find(steps, step.name, &SlurmStep::name);
      if (found == steps.end()) return {};
      step.number = found->number;
      signalSlurmStep(step, SIGKILL, deadline);
    } catch (const Error& error) {
      why = error.what();  // The step may have ended just then; the next listing tells.
    }
  } while (backOff.pause());
  return formatted("Slurm step {} of job {} ({}) {}", step.name, step.jobId, why, kSurvivorsEnding);
}

std::vector<std::string> removeSlurmJobs(const TaskIds& ids) {
  const Instant deadline = now() + kSlurmPatience;
  std::map<std::string, std::string> left;
  try {
    std::set<int64_t> cancelled;
    std::vector<SlurmJob> jobs;
    for (BackOff backOff(deadline); !(jobs = liveSlurmJobs(ids, deadline)).empty();) {
      for (const SlurmJob& job : jobs) {
        if (job.completing() || cancelled.contains(job.id)) continue;
        if (killAndCancel(job, deadline)) cancelled.insert(job.id);
      }
      if (!backOff.pause()) break;
    }
    for (const SlurmJob& job : jobs) {
      left[job.name] = describeSlurmSurvivor(std::to_string(job.id), "still " + job.state);
    }
  } catch (const Error& error) {
    for (const std::string& id : ids) left[id] = describeSlurmSurvivor("named " + id, error.what());
  }
  std::vector<std::string> survivors;
  survivors.reserve(ids.size());
  for (const std::string& id : ids) survivors.push_back(left[id]);
  return survivors;
}

}  // namespace bg
