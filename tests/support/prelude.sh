# shellcheck shell=bash
# What every test script can call. Sandbox loads it through BASH_ENV.

# eventually COMMAND...: waits until the command succeeds. After 30 s it fails the test.
eventually() {
  local deadline=$((SECONDS + 30))
  until "$@" >/dev/null 2>&1; do
    if ((SECONDS > deadline)); then
      echo "$*" >>"$SANDBOX/gave-up"
      exit 99
    fi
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
  bg-wait --owner onlooker "$@" 2>/dev/null
  (($? != 125))
}

# printed ID REGEX
printed() { bg-wait -t 30 --for-output "$2" "$1" >/dev/null; }

alive() { [[ $(ps -o stat= -p "$1") == [^Z]* ]]; }

# survivors PID...: prints those that are alive.
survivors() {
  local pid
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
shows() { screen | grep -qE -- "$1"; }

# on_terminal COMMAND: prints what the command writes to a terminal of 80 columns.
on_terminal() {
  SHELL=/bin/bash script -qec "stty cols 80 rows 24; $1" /dev/null | tr -d '\r'
}
