# shellcheck shell=bash
# What every test script can call. Sandbox loads it through BASH_ENV.

# fail MESSAGE: fails the test. It goes through a file because the status of a subshell is often
# lost, as in `echo $(false)`.
fail() {
  echo "$1" >>"$SANDBOX/failures"
  exit 99
}

# strict: from now on, a command that fails ends this shell and fails the test. Bash exempts
# `! a` and the `a` of `a && b`, so write `not a` and `a; b`.
strict() {
  set -eE -o pipefail
  shopt -s inherit_errexit
  trap 'fail "Exit code ${PIPESTATUS[*]} at line $LINENO: $BASH_COMMAND"' ERR
}

# exits CODE COMMAND...: fails the test unless the command exits with CODE.
exits() {
  local code=0
  "${@:2}" || code=$?
  ((code == $1)) || fail "Exit code $code, not $1: ${*:2}"
}

# eventually COMMAND...: waits until the command succeeds. After 30 s it fails the test.
eventually() {
  local deadline=$((SECONDS + 30))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS <= deadline)) || fail "Gave up waiting for: $*"
    sleep 0.01
  done
}

not() { ! "$@"; }

# field ID KEY...: the values on one line, with "null" for those that are.
field() {
  local id=$1 keys
  shift
  printf -v keys '.%s,' "$@"
  bg-status --json "$id" | jq -r ".tasks[0] | [${keys%,}] | map(tostring) | join(\" \")"
}

# is ID KEY VALUE
is() { [[ $(bg-status --field "$2" "$1") == "$3" ]]; }

sql() { sqlite3 -cmd '.timeout 5000' "$BG_HOME/tasks.db" "$@"; }

# row ID COLUMN VALUE: as `is`, but by SQL, so that looking cannot settle a loss.
row() { [[ $(sql "SELECT $2 FROM tasks WHERE id = '$1'") == "$3" ]]; }

# ended ID...: waits as an onlooker, which delivers nothing.
ended() {
  local answer
  # The exit code is a task's, and may be any. Only the answer tells that from a failed wait.
  answer=$(bg-wait --owner onlooker --json "$@") || [[ $answer == '{"tasks":[{'* ]] || return
  [[ $answer != *'"status":"running"'* ]]
}

# printed ID REGEX
printed() { bg-wait -t 30 --for-output "$2" "$1" >/dev/null; }

alive() {
  [[ $# == 1 && $1 =~ ^[1-9][0-9]*$ ]] || fail "Not a pid: '$*'"
  local state
  state=$(ps -o stat= -p "$1") && [[ $state != Z* ]]
}

# survivors PID...: prints those that are alive.
survivors() {
  local pid
  (($# > 0)) || fail "No pids to look for"
  for pid; do ! alive "$pid" || echo "$pid"; done
}

# asleep PID: whether it is blocked in poll(), as a bg process is when it has nothing to do.
asleep() { [[ $(<"/proc/$1/wchan") == *poll* ]]; }

# switches PID: a count that grows whenever the process wakes.
switches() { awk '/ctxt_switches/ { total += $2 } END { print total }' "/proc/$1/status"; }

# lose ID: SIGKILLs the task's supervisor, and waits until it is dead.
lose() {
  local pid
  pid=$(sql "SELECT supervisor_pid FROM tasks WHERE id = '$1'")
  kill -KILL "$pid"
  eventually not alive "$pid"
}

# power_cut [SIGNAL]: signals every supervisor at one instant, by default with KILL, and waits until
# they are dead.
power_cut() {
  local pid pids
  mapfile -t pids < <(sql "SELECT supervisor_pid FROM tasks WHERE status = 'running' AND supervisor_pid")
  for pid in "${pids[@]}"; do eventually asleep "$pid"; done
  kill -STOP "${pids[@]}"
  kill "-${1:-KILL}" "${pids[@]}"
  [[ ${1:-KILL} == KILL ]] || kill -CONT "${pids[@]}"
  for pid in "${pids[@]}"; do eventually not alive "$pid"; done
}

# hold SQL: has a sqlite3 shell run SQL and keep its transaction open until `release sqlite`.
hold() {
  { echo "$1; SELECT 'held';" && gate sqlite; } | sql >held &
  eventually grep -q held held
}

# terminal COLUMNS COMMAND: runs the command in a tmux window of its own, for `screen` and `keys`.
terminal() {
  SHELL=/bin/bash tmux -u -f /dev/null -S "$SANDBOX/tmux" new-session -d -x "$1" -y 24 "$2"
}
screen() { tmux -S "$SANDBOX/tmux" capture-pane -p; }
keys() { tmux -S "$SANDBOX/tmux" send-keys "$@"; }
shows() { grep -qE -- "$1" <<<"$(screen)"; }

# on_terminal COMMAND: prints what the command writes to a terminal of 80 columns.
on_terminal() {
  SHELL=/bin/bash script -qec "stty cols 80 rows 24; $1" /dev/null | tr -d '\r'
}
