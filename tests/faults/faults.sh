# shellcheck shell=bash
# Injects faults into the release executables from outside, with strace, and checks the promises.

# Not close: dying closes everything, so a crash before one is a crash before the next call.
STATE_CHANGES=openat,write,pwrite64,fdatasync,fsync,ftruncate,fallocate,mkdir,mknodat,unlink,rename
STATE_CHANGES+=',flock,clone,clone3,?vfork,sendto,kill,pidfd_send_signal,wait4,exit_group'

# traced_supervisors: from now on, bg-run starts supervisors under `strace $SUPERVISOR_FAULT`, in
# which ID stands for the task's id.
traced_supervisors() {
  mkdir -p "$SANDBOX/traced"
  cp "$BIN/bg-run" "$SANDBOX/traced"
  cat >"$SANDBOX/traced/bg-supervisor" <<'END'
#!/bin/bash
exec strace -D -qq -o "$SANDBOX/trace" ${SUPERVISOR_FAULT//ID/$1} "$BIN/bg-supervisor" "$1" 2>/dev/null
END
  chmod +x "$SANDBOX/traced/bg-supervisor"
  PATH=$SANDBOX/traced:$PATH
}

# What the tasks below run. Each leaves evidence of what really happened in the current folder.
# shellcheck disable=SC2016
{
  STARTS='echo $BG_TASK_ID >>ran; setsid sleep 999 & echo $$ $! >>pids; echo begun'
  FINISHES=$STARTS'; kill $!; wait; echo whole; echo $BG_TASK_ID >>finished'
  HOOK='echo $BG_TASK_ID $(sqlite3 -cmd ".timeout 5000" $BG_HOME/tasks.db \
    "SELECT status FROM tasks WHERE id = '\''$BG_TASK_ID'\''") >>delivered'
}

# Each scenario runs its victim under `strace "$@"`.
first_launch() { strace -qq -o "$SANDBOX/trace" "$@" bg-run -c "$FINISHES" >>printed; }

launcher() {
  bg-run --wait true
  bg-status --ids | tee -a finished >>delivered
  first_launch "$@"
}

supervisor() {
  bg-queue q --jobs 1
  SUPERVISOR_FAULT="$*" bg-run -q q --retries 1 --on-complete "$HOOK" \
    -c "test -e once || { touch once; exit 1; }; $FINISHES" >>printed
  "$BIN/bg-run" -q q touch next-started >>printed
  eventually test -e next-started
  tail -1 printed >>finished
}

stopping_supervisor() {
  SUPERVISOR_FAULT="$*" bg-run -c "$STARTS; wait" >>printed
  [[ ! -s printed ]] || { printed "$(<printed)" begun; bg-kill "$(<printed)"; }
}

killer() {
  bg-run -q q -c "$STARTS; wait" >>printed
  printed last begun
  bg-run -q q -c "$STARTS; wait" >>printed
  strace -qq -o "$SANDBOX/trace" "$@" bg-kill --queue q
  # A task that was marked must have been told. The others may still run, and are stopped now.
  for id in $(sql "SELECT id FROM tasks WHERE phase = 'stopping'"); do
    ended -t 20 "$id"
    is "$id" status killed || echo "3: $id is marked, and runs on" >>broken
  done
  bg-kill --queue q
}

reader() {
  bg-run -c "$FINISHES" >>printed
  bg-run -c "$STARTS; wait" >>printed
  ended "$(head -1 printed)"
  printed last begun
  lose "$(tail -1 printed)"
  strace -qq -o "$SANDBOX/trace" "$@" bg-inbox >>delivered
}

processes_of_store() {
  grep -lsxzF "BG_HOME=$BG_HOME" /proc/[0-9]*/environ | cut -d/ -f3 | xargs -r ps -o comm= -p |
    grep -E '^(bg-|strace)'
}

terminal_rows() { sql "SELECT id, status, reason, end_time FROM tasks WHERE status <> 'running'" 2>/dev/null; }

# Prints each promise that the store and the evidence in the current folder contradict.
check_promises() {
  local id status early
  touch ran printed finished delivered pids broken
  [[ ! -e $BG_HOME/tasks.db ]] || early=$(terminal_rows)
  "$BIN/bg-run" --wait --owner later --no-notify true 2>/dev/null || echo "the store takes no new task"
  # shellcheck disable=SC2046
  bg-wait -t 20 --owner onlooker $(bg-status --all --ids) 2>/dev/null
  (($? != 75)) || echo "2: a wait hangs"

  while read -r id; do
    row "$id" 1 1 || echo "1: $id has no row"
  done < <(cat ran printed)
  for id in $(sql "SELECT id FROM tasks WHERE status = 'completed' AND owner = 'default'"); do
    grep -q "$id" finished || echo "2: $id is completed, and did not finish"
    ! grep -q "$id" ran || [[ $(bg-logs -n 1 "$id" 2>/dev/null) == whole ]] || echo "2: $id lost output"
  done
  grep -vxFf <(terminal_rows) <<<"${early:-}" | sed -n 's/^./2: changed: &/p'
  # shellcheck disable=SC2046
  survivors $(cat pids) | sed 's/^/3: still alive: /'

  eventually not processes_of_store
  for id in $(sql 'SELECT id FROM tasks WHERE notified'); do
    grep -q "$id" delivered || echo "4: $id is notified, and was not handed over"
  done
  grep -w running delivered | sed 's/^/4: delivered early: /'
  bg-inbox >>delivered
  for id in $(sql "SELECT id FROM tasks WHERE owner = 'default'"); do
    grep -q "$id" delivered || echo "4: the notification of $id is lost"
  done
  status=$(sql 'PRAGMA integrity_check')
  [[ $status == ok ]] || echo "the database is damaged: $status"
  cat broken
}

# in_new_store NAME COMMAND...
in_new_store() (
  mkdir "$1" && cd "$1" || exit
  export BG_HOME=$PWD/store
  "${@:2}"
)

run_and_check() {
  "$@" >/dev/null 2>>stderr
  check_promises
}

# crash_everywhere SCENARIO: kills the victim at each of its state-changing system calls in turn.
# Prints what broke, and last the number of crashes.
crash_everywhere() {
  local call nth crashes=0
  in_new_store unharmed run_and_check "$1" -e "trace=$STATE_CHANGES"
  awk -F'(' '/^[a-z0-9_]+\(/ { ++seen[$1]; if ($1 != "openat" || /O_CREAT/) print $1, seen[$1] }' \
    "$SANDBOX/trace" >points
  while read -r call nth; do
    in_new_store "$call-$nth" run_and_check "$1" -e "trace=$call" \
      -e "inject=$call:signal=KILL:when=$nth" </dev/null | sed "s/^/at $call $nth: /"
    ! grep -q 'killed by SIGKILL' "$SANDBOX/trace" || crashes=$((crashes + 1))
  done <points
  echo "$crashes"
}
