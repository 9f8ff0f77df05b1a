#include "runtime/slurm/node_script.hpp"

#include <sys/random.h>

#include <array>
#include <cstdint>

#include "store/base/error.hpp"
#include "store/base/format.hpp"

namespace bg {
namespace {

// A frame is one write of less than 1 KiB. So a pipe keeps it whole beside other writers, and Slurm
// does not cut it.
constexpr std::string_view kFrameFunction =
    R"sh(frame() { printf '\036%s %s %s\n' "$bg_key" "$1" "$2" >&9; }
)sh";

// It reaches the stream through /proc, since many programs close the descriptors of their children.
// A task that the command launches on the node inherits the PATH, and needs the real bg-report.
constexpr std::string_view kReportScript = R"sh(if [ "${BG_TASK_ID:-$task}" != "$task" ]; then
  PATH=${PATH##*"${0%/*}"}; PATH=${PATH#:}; exec bg-report "$@"
fi
words() {
  last=
  for word; do
    [ "$word" != --json=- ] || { printf '%s\0' --json; last=--json word=-; }
    if [ "$last $word" = '--json -' ]; then command -p head -c 65537; else printf %s "$word"; fi
    printf '\0'; last=$word
  done
}
exec 9>"$stream"
parts=$(words "$@" | command -p base64 -w 900) || exit
unset IFS
for part in $parts; do frame words "$$ $part"; done
frame report $$)sh";

// Its arguments are quoted, and its variables have a prefix, so as to change none that the command
// inherits. Slurm falls back to /tmp for a missing directory.
//
// Slurm kills what outlives the script, so the script must outlive the command to send its result.
// It catches the signals that Slurm sends to both. $? is the same for a death by signal and for an
// exit with that code, but only of the former does the shell say a word, except for INT and PIPE.
// bash says it only outside its POSIX mode. The signal is sent as a frame and not raised again,
// since srun may drop the last output and reports of a process that dies of one.
constexpr std::string_view kNodeScript = R"sh(set +aeux
eval "set -- $*"
exec 9>&2
bg_key=$1 bg_errors=$2 bg_report=$3 bg_folder= bg_interrupted=
announce() { echo "bg-job $1 $SLURM_JOB_ID $SLURMD_NODENAME $SLURM_STEP_ID" >&9; }
run() {
  case $1 in */*) [ -e "$1" ] ;; *) command -v -- "$1" >/dev/null ;; esac || { announce no-program; exit 127; }
  case $1 in */*) [ -f "$1" ] && [ -x "$1" ] ;; esac || { announce not-executable; exit 126; }
  announce started
  exec "$@" 2>&"$bg_errors" 9>&-
}
furnish() {
  command -p mkdir -m 700 "$1" || return
  printf '#!/bin/sh\nbg_key=%s task=%s stream=/proc/%s/fd/9\n%s\n' "$bg_key" "$BG_TASK_ID" $$ "$bg_report" \
    >"$1/bg-report" && command -p chmod 700 "$1/bg-report" && [ -x "$1/bg-report" ] && bg_folder=$1 && return
  command -p rm -rf "$1"; false
}
send_result() {
  [ -f "$1" ] && bg_size=$(command -p wc -c <"$1") || { frame irregular; return; }
  [ "$bg_size" -le 16777216 ] || { frame oversized "$bg_size"; return; }
  frame result "$bg_size"
  for bg_part in $(command -p base64 -w 900 <"$1"); do frame bytes "$bg_part"; done
}
[ . -ef "$4" ] || { announce no-directory; exit 126; }
shift 4
command -pv base64 >/dev/null && for bg_place in "$TMPDIR" /tmp /dev/shm; do
  case $bg_place in *:*) ;; /*) furnish "$bg_place/bg-job-$SLURM_JOB_ID.$SLURM_STEP_ID.$$" 2>/dev/null && break ;; esac
done
[ "$bg_folder" ] || run "$@"
export PATH="$bg_folder:$PATH" BG_RESULT_FILE="$bg_folder/result"
exec 2>"$bg_folder/said"
trap bg_interrupted=130 INT
trap : HUP QUIT ILL TRAP ABRT BUS FPE USR1 SEGV USR2 PIPE ALRM TERM XCPU XFSZ VTALRM PROF IO PWR SYS
bg_signal=34
while [ $bg_signal -le 64 ]; do trap : $bg_signal; bg_signal=$((bg_signal + 1)); done
bg_posix=
if [ "$BASH_VERSION" ]; then
  case $(export -p) in *'export POSIXLY_CORRECT='*) bg_posix=" $POSIXLY_CORRECT" ;; esac
  set +o posix
fi
([ -z "$bg_posix" ] || export POSIXLY_CORRECT="${bg_posix# }"; run "$@")
bg_code=$?
if [ $bg_code -gt 128 ] && { [ -s "$bg_folder/said" ] || [ $bg_code = "$bg_interrupted" ]; }; then
  frame signaled
fi
[ $bg_code != 0 ] || [ ! -e "$BG_RESULT_FILE" ] || send_result "$BG_RESULT_FILE"
exec 2>/dev/null
command -p rm -rf "$bg_folder"
exit $bg_code)sh";

/// Unquoted, a lone ":" anywhere in the command would have srun start a second job component.
/// Plain single quotes, because the node's sh may know no others.
std::string quotedForNode(std::string_view word) {
  std::string quoted = "'";
  for (const char byte : word) quoted += byte == '\'' ? R"('\'')" : std::string(1, byte);
  return quoted + '\'';
}

std::string drawFrameKey() {
  std::array<uint64_t, 2> bits{};
  if (getrandom(bits.data(), sizeof bits, 0) != sizeof bits)
    throw SystemError("draw", "a key for the node's reports");
  return std::to_string(bits[0]) + std::to_string(bits[1]);
}

const std::string& frameKey() {
  static const std::string kKey = drawFrameKey();
  return kKey;
}

}  // namespace

std::vector<std::string> nodeProgram(const ChildPlan& command, bool splitsErrors) {
  std::vector<std::string> argv{"/bin/sh",
                                "-c",
                                std::string(kFrameFunction).append(kNodeScript),
                                "bg-job",
                                frameKey(),
                                splitsErrors ? "9" : "1",
                                quotedForNode(std::string(kFrameFunction).append(kReportScript)),
                                quotedForNode(command.cwd)};
  for (const std::string& word : command.argv) argv.push_back(quotedForNode(word));
  return argv;
}

const std::string& frameMark() {
  static const std::string kMark = '\036' + frameKey() + ' ';
  return kMark;
}

}  // namespace bg
