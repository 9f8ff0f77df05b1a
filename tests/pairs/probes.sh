# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# What the files in options/ share. They have, for each option of bg-run:
#   sample[NAME]   words that give it, without getting in the way of another option's effect;
#   company[NAME]  the options that it needs beside it;
#   effect_NAME    launches a task with it, and succeeds only if it has done what it is for.
# An effect must not rely on the task's ending, which --restart, --retries or --watch may put off.

sample[nothing]=''
completed=$(bg-run -w --ready . echo up 2>&1 >/dev/null)
never=$(bg-run --persist --hold true)

# earlier: a task of $job that has ended, and was given the options in `old`.
earlier() {
  local held
  held=$(bg-run --hold "${old[@]}" sh "$job" "${arguments[@]}")
  bg-kill "$held" >/dev/null
  echo "$held"
}
# blocker CODE: a task that becomes ready and exits, on `proceed`.
blocker() { bg-run --ready up -c "read -r _ <$here/go; echo up; exit $1"; }
# waits_for COMMAND...: the task starts only after that.
waits_for() { is "$id" phase waiting && "$@" >/dev/null && hears ran; }
logged() { [[ $(bg-logs "${@:2}" "$id") == *$1* ]]; }
header() { [[ " $option $partner " != *' columns '* ]] || echo name; }
items() { { header && seq "$1"; } | if [[ $partner == null ]]; then tr '\n' '\0'; else cat; fi >list; }
value() { bg-status --field "$1" "$id"; }
dropped() { (($(value bytesDropped) > 0)); }
attempt_failed() { is "$id" status failed || (($(value attempt) > 1)) || [[ $(value attemptError) == [A-Z]* ]]; }
# ends: the task completes, or is ended once it has begun to wait for a change.
ends() {
  [[ $partner == watch ]] || { soon is "$id" status completed; return; }
  soon is "$id" awaitsChange true && bg-kill "$id" >/dev/null
}
is_ready() { [[ $(value readyTime) == [1-9]* ]]; }
becomes_ready() { hears up && ! is_ready && proceed && soon is_ready; }
# One child only: Slurm signals children first, and would miss one that took its place.
until_stopped='{ say up; exec sleep 99; } & while :; do wait; done'
