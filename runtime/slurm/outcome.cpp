#include "runtime/slurm/outcome.hpp"

#include <csignal>

#include "runtime/process/signals.hpp"
#include "runtime/slurm/jobs.hpp"
#include "store/base/format.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

bool isOneOf(std::string_view state, std::initializer_list<std::string_view> states) {
  return std::find(states.begin(), states.end(), state) != states.end();
}

}  // namespace

Outcome outcomeOfSrun(int waitStatus, const SrunMessages& messages) {
  Outcome outcome = outcomeOfWaitStatus(waitStatus);
  if (!messages.started && !messages.diedOfSignal) {
    const std::string cause =
        messages.complaint.empty()
            ? messages.client + " ended early: " + outcome.error.value_or("no reason given")
            : messages.complaint;
    return {Reason::StartFailed, "Cannot start the Slurm job: " + cause};
  }
  if (outcome.signal) {
    outcome.error = formatted("Its {} was terminated by {}", messages.client, *outcome.signal);
    return outcome;
  }
  const int code = outcome.exitCode.value_or(0);
  if (code == 0 || messages.exitedWithCode) return outcome;
  if (code > 128 && code - 128 <= SIGRTMAX) {
    const std::string name = signalName(code - 128);
    return {Reason::Signaled, "Terminated by " + name, std::nullopt, name};
  }
  outcome.error =
      formatted("Its {} exited with code {}: {}", messages.client, code, messages.complaint);
  return outcome;
}

Outcome outcomeOfRefusal(const SrunMessages& messages, std::string_view program,
                         std::string_view cwd) {
  const std::string node = messages.node.value_or("");
  if (messages.refusal == SrunMessages::Refusal::NoDirectory) {
    return {Reason::StartFailed,
            formatted("Cannot enter the directory {} on {}: it must be on a shared file system",
                      visible(cwd), node),
            126};
  }
  const bool missing = messages.refusal == SrunMessages::Refusal::NoProgram;
  return {Reason::StartFailed,
          formatted("Cannot run {} on {}: {}", visible(program), node,
                    missing ? "command not found" : "not an executable file"),
          missing ? 127 : 126};
}

Outcome judgeSlurmJob(Outcome bySrun, std::string state, const SrunMessages& messages) {
  if (!SlurmJob{.state = state}.ended()) {
    if (messages.aborted) state = "CANCELLED";
    if (messages.timeLimitPassed) state = "TIMEOUT";
  }
  const std::string job = formatted("Slurm job {}", messages.jobId.value_or(0));
  if (isOneOf(state, {"TIMEOUT", "DEADLINE"})) {
    if (bySrun.exitCode == 0) bySrun.exitCode.reset();  // 0 is kept for tasks that completed.
    return {Reason::Timeout, job + " reached its time limit", bySrun.exitCode, bySrun.signal};
  }
  if (state == "OUT_OF_MEMORY" || messages.outOfMemory) {
    return {Reason::Memory, job + " ran out of memory", std::nullopt,
            bySrun.signal.value_or("SIGKILL")};
  }
  if (state == "CANCELLED") {
    return {Reason::Signaled, job + " was cancelled", std::nullopt,
            bySrun.signal.value_or("SIGTERM")};
  }
  if (isOneOf(state, {"NODE_FAIL", "BOOT_FAIL", "PREEMPTED", "REVOKED"}) ||
      (state == "FAILED" && bySrun.status() == Status::Completed)) {
    return {Reason::Signaled, job + " ended as " + state, std::nullopt,
            bySrun.signal.value_or("SIGKILL")};
  }
  if (bySrun.reason == Reason::StartFailed) bySrun.exitCode = 126;
  return bySrun;
}

}  // namespace bg
