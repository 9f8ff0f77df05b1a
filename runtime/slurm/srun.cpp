#include "runtime/slurm/srun.hpp"

#include <unistd.h>

#include <array>

#include "runtime/slurm/arguments.hpp"
#include "runtime/slurm/jobs.hpp"
#include "runtime/slurm/node_script.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

// salloc runs it on this machine. It outlives a supervisor that is killed, and frees the nodes.
// KILL comes first, because the steps of a cancelled job can no longer be signalled.
constexpr std::string_view kHolderScript =
    R"sh(echo "bg-job started $SLURM_JOB_ID $SLURM_JOB_NODELIST none" >&2
read -r released && exit
exec 2>/dev/null
scancel --signal=KILL $(squeue --noheader --all --steps --jobs="$SLURM_JOB_ID" --format=%i)
exec scancel "$SLURM_JOB_ID")sh";

constexpr std::string_view kAnnouncement = "bg-job ";
constexpr size_t kLongestLine = 4096;
constexpr size_t kMostQuoted = 300;

/// By our own PATH, where squeue and scancel are found too. The task may have been given another.
std::string findClient(const std::string& name) {
  return findOnPath(name, environmentValue("PATH")).value_or(name);
}

// srun and salloc also take options from variables, which must not do what --slurm-arg may not, nor
// change what bg reads. Those for the job's name and size yield to our own options.
constexpr auto kForeignSettings = std::to_array<std::string_view>(
    {// Where the streams go, and in what form.
     "SLURM_STDINMODE", "SLURM_STDOUTMODE", "SLURM_STDERRMODE", "SRUN_INPUT", "SRUN_OUTPUT",
     "SRUN_ERROR", "SLURM_LABELIO", "SLURM_UNBUFFEREDIO",
     // What the command inherits.
     "SLURM_REMOTE_CWD", "SLURM_WORKING_DIR", "SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV", "SLURM_UMASK",
     // What runs, how often and where.
     "SLURM_BCAST", "SLURM_SEND_LIBS", "SLURM_SRUN_MULTI", "SLURM_NTASKS_PER_NODE",
     "SLURM_NTASKS_PER_GPU", "SLURM_NTASKS_PER_TRES", "SLURM_HET_SIZE", "SLURM_PACK_SIZE",
     "SLURM_HOSTFILE", "SLURM_CLUSTERS", "SALLOC_CLUSTERS", "SLURM_WORKING_CLUSTER",
     // How the end is reported.
     "SLURM_EXIT_ERROR", "SLURM_EXIT_IMMEDIATE", "SLURM_STEP_KILLED_MSG_NODE_ID"});

/// After SALLOC_ or SLURM_, what a batch refuses as an option.
constexpr auto kNotForEachItem = std::to_array<std::string_view>(
    {"MEM_PER_NODE", "GPUS", "GPUS_PER_NODE", "GPUS_PER_SOCKET", "GRES"});

void dropSrunSettings(const Recipe& recipe, Environment& environment) {
  for (const std::string_view name : kForeignSettings) environment.unset(name);
  if (recipe.batch) {
    for (const std::string_view name : kNotForEachItem) {
      environment.unset(formatted("SALLOC_{}", name)).unset(formatted("SLURM_{}", name));
    }
  }
  const std::vector<std::string> entries = environment.entries();
  const bool insideJob = std::any_of(entries.begin(), entries.end(), [](const std::string& entry) {
    return entry.starts_with("SLURM_JOB_ID=") || entry.starts_with("SLURM_JOBID=");
  });
  if (!insideJob) return;
  // With these srun would add a step to the enclosing job, and a stop would cancel that job.
  for (const std::string& entry : entries) {
    if (entry.starts_with("SLURM_") && !entry.starts_with("SLURM_CONF")) {
      environment.unset(entry.substr(0, entry.find('=')));
    }
  }
}

/// What follows the first `marker` in `line`.
std::optional<std::string_view> after(std::string_view marker, std::string_view line) {
  const size_t at = line.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  return line.substr(at + marker.size());
}

ChildPlan throughSrun(const Recipe& recipe, std::string_view name,
                      const std::vector<std::string>& options, ChildPlan command) {
  std::vector<std::string> argv{findClient("srun"), "--job-name=" + std::string(name), "--nodes=1",
                                "--ntasks=1"};
  // Unbuffered means a pseudo-terminal on the node, where programs use colours and pagers.
  if (recipe.pty) argv.emplace_back("--unbuffered");
  argv.insert(argv.end(), options.begin(), options.end());
  argv.emplace_back("--");
  for (std::string& word : nodeProgram(command, recipe.split || recipe.batch))
    argv.push_back(std::move(word));
  command.argv = std::move(argv);
  dropSrunSettings(recipe, command.environment);
  return command;
}

}  // namespace

ChildPlan planSrun(const Recipe& recipe, std::string_view id, ChildPlan command) {
  return throughSrun(recipe, id, jobOptions(recipe), std::move(command));
}

ChildPlan planSalloc(const Recipe& recipe, std::string_view id, int64_t size, ChildPlan plan) {
  plan.argv = allocationOptions(recipe);
  plan.argv.insert(plan.argv.begin(), findClient("salloc"));
  plan.argv.insert(plan.argv.end(),
                   {"--job-name=" + std::string(id), formatted("--ntasks={}", size),
                    "--kill-command=KILL", "--", "/bin/sh", "-c", std::string(kHolderScript)});
  plan.environment.set("PATH", environmentValue("PATH"));
  dropSrunSettings(recipe, plan.environment);
  dropToolDefaults(plan.environment);
  return plan;
}

ChildPlan planStep(const Recipe& recipe, int64_t jobId, std::string_view name, ChildPlan command) {
  std::vector<std::string> options = stepOptions(recipe);
  options.insert(options.end(), {formatted("--jobid={}", jobId), "--exact"});
  return throughSrun(recipe, name, options, std::move(command));
}

void SrunMessages::append(std::string_view bytes) {
  for (const char byte : bytes) takeByte(byte, unfinishedLine_);
}

size_t SrunMessages::takeUpToAnnouncement(std::string_view bytes) {
  size_t taken = 0;
  while (!node && taken < bytes.size()) takeByte(bytes[taken++], unfinishedNodeLine_);
  return taken;
}

void SrunMessages::takeByte(char byte, std::string& line) {
  if (byte == '\n') {
    takeLine(std::exchange(line, {}));
  } else if (line.size() < kLongestLine) {
    line += byte;
  }
}

void SrunMessages::takeLine(std::string_view line) {
  if (line.starts_with(kAnnouncement)) return takeAnnouncement(line.substr(kAnnouncement.size()));
  if (const auto rest = after(client + ": job ", line);
      rest && after(" queued and waiting", *rest)) {
    jobId = toInteger(rest->substr(0, rest->find(' ')));
    return;
  }
  jobIsFull = jobIsFull || after("Step limit reached", line);
  exitedWithCode = exitedWithCode || after("Exited with exit code", line);
  diedOfSignal = diedOfSignal || (after(": task 0: ", line) && !exitedWithCode);
  // The controller's word to srun may come after the command's end. The node's comes before it.
  aborted = aborted || after("Job step aborted", line) || after("Job has been cancelled", line) ||
            after(" CANCELLED AT ", line);
  outOfMemory =
      outOfMemory || after("task 0: Out Of Memory", line) || after("exceeded memory limit", line);
  timeLimitPassed =
      timeLimitPassed || after("DUE TO TIME LIMIT", line) || after("exceeded its time limit", line);

  const auto text = after(client + ": ", line);
  if (!text) return;
  const auto error = after("error: ", *text);
  std::string latest = visible(abbreviated(error.value_or(*text), kMostQuoted));
  // srun often gives the particular cause first, and then a general one.
  complaint = lastError_.empty() || lastError_ == latest ? latest : lastError_ + "; " + latest;
  if (error) lastError_ = std::move(latest);
}

void SrunMessages::takeAnnouncement(std::string_view words) {
  const std::vector<std::string_view> parts = split(words, ' ');
  if (parts.size() < 3) return;
  started = parts[0] == "started";
  if (parts[0] == "no-directory") refusal = Refusal::NoDirectory;
  if (parts[0] == "no-program") refusal = Refusal::NoProgram;
  if (parts[0] == "not-executable") refusal = Refusal::NotExecutable;
  jobId = toInteger(parts[1]);
  node = visible(parts[2]);
  if (parts.size() > 3) step = toInteger(parts[3]);
}

}  // namespace bg
