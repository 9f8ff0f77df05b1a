#include "runtime/slurm/srun.hpp"

#include <unistd.h>

#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

// Its arguments are the directory and the command, each quoted. It sets no variable, since that
// could change one that the command inherits. Slurm falls back to /tmp for a missing directory.
constexpr std::string_view kNodeScript = R"sh(eval "set -- $*"
announce() { echo "bg-job $1 $SLURM_JOB_ID $SLURMD_NODENAME" >&2; }
[ . -ef "$1" ] || { announce no-directory; exit 126; }
shift
case $1 in */*) [ -e "$1" ] ;; *) command -v -- "$1" >/dev/null ;; esac || { announce no-program; exit 127; }
case $1 in */*) [ -f "$1" ] && [ -x "$1" ] ;; esac || { announce not-executable; exit 126; }
announce started
exec "$@" 2>&1)sh";

constexpr std::string_view kAnnouncement = "bg-job ";
constexpr size_t kLongestLine = 4096;
constexpr size_t kMostQuoted = 300;

/// Unquoted, a lone ":" anywhere in the command would have srun start a second job component.
/// Plain single quotes, because the node's sh may know no others.
std::string quotedForNode(std::string_view word) {
  std::string quoted = "'";
  for (const char byte : word) quoted += byte == '\'' ? R"('\'')" : std::string(1, byte);
  return quoted + '\'';
}

/// By our own PATH, where squeue and scancel are found too. The task may have been given another.
std::string findSrun() {
  return findOnPath("srun", environmentValue("PATH")).value_or("srun");
}

/// srun also takes options from variables, which must not do what --slurm-arg may not.
void dropSrunSettings(Environment& environment) {
  for (const char* name : {"SLURM_CLUSTERS", "SLURM_LABELIO", "SLURM_STDINMODE", "SLURM_STDOUTMODE",
                           "SLURM_STDERRMODE", "SLURM_REMOTE_CWD", "SLURM_NTASKS_PER_NODE"}) {
    environment.unset(name);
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

}  // namespace

ChildPlan planSrun(const Recipe& recipe, std::string_view id, ChildPlan command, int messages) {
  std::vector<std::string> argv{findSrun(), "--job-name=" + std::string(id), "--nodes=1",
                                "--ntasks=1"};
  // Unbuffered means a pseudo-terminal on the node, where programs use colours and pagers.
  if (recipe.pty) argv.emplace_back("--unbuffered");
  argv.insert(argv.end(), recipe.slurmArguments.begin(), recipe.slurmArguments.end());
  argv.insert(argv.end(), {"--", "/bin/sh", "-c", std::string(kNodeScript), "bg-job",
                           quotedForNode(command.cwd)});
  for (const std::string& word : command.argv) argv.push_back(quotedForNode(word));
  command.argv = std::move(argv);
  command.errors = messages;
  dropSrunSettings(command.environment);
  return command;
}

void SrunMessages::append(std::string_view bytes) {
  for (const char byte : bytes) {
    if (byte == '\n') {
      takeLine(std::exchange(unfinishedLine_, {}));
    } else if (unfinishedLine_.size() < kLongestLine) {
      unfinishedLine_ += byte;
    }
  }
}

void SrunMessages::takeLine(std::string_view line) {
  if (line.starts_with(kAnnouncement)) return takeAnnouncement(line.substr(kAnnouncement.size()));
  if (const auto rest = after("srun: job ", line); rest && after(" queued and waiting", *rest)) {
    jobId = toInteger(rest->substr(0, rest->find(' ')));
    return;
  }
  exitedWithCode = exitedWithCode || after("Exited with exit code", line);
  aborted = aborted || after("Job step aborted", line) || after("Job has been cancelled", line);
  timeLimitPassed = timeLimitPassed || after("DUE TO TIME LIMIT", line);

  const auto text = after("srun: ", line);
  if (!text) return;
  const auto error = after("error: ", *text);
  std::string latest = visible(abbreviated(error.value_or(*text), kMostQuoted));
  // srun often gives the particular cause first, and then a general one.
  complaint = lastError_.empty() || lastError_ == latest ? latest : lastError_ + "; " + latest;
  if (error) lastError_ = std::move(latest);
}

void SrunMessages::takeAnnouncement(std::string_view words) {
  const std::vector<std::string_view> parts = split(words, ' ');
  if (parts.size() != 3) return;
  started = parts[0] == "started";
  if (parts[0] == "no-directory") refusal = Refusal::NoDirectory;
  if (parts[0] == "no-program") refusal = Refusal::NoProgram;
  if (parts[0] == "not-executable") refusal = Refusal::NotExecutable;
  jobId = toInteger(parts[1]);
  node = visible(parts[2]);
}

}  // namespace bg
