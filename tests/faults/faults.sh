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

crashed() { grep -q 'killed by SIGKILL' "$SANDBOX/trace"; }

# harmed CODES COMMAND...: the command must succeed, unless the victim has crashed. Then it may also
# exit with one of CODES, as in "1|125".
harmed() {
  local code=0
  "${@:2}" || code=$?
  ((code != 0)) || return 0
  [[ $code =~ ^($1)$ ]] || fail "Exit code $code in $PWD: ${*:2}"
  eventually crashed
}

# victim ARGUMENT...: runs strace, which dies as its command does.
victim() { harmed 137 strace -qq -o "$SANDBOX/trace" "$@"; }

# Each scenario runs its victim under `strace "$@"`.
first_launch() { victim "$@" bg-run -c "$FINISHES" >>printed; }

launcher() {
  bg-run --wait true
  bg-status --ids | tee -a finished >>delivered
  first_launch "$@"
}

supervisor() {
  bg-queue q --jobs 1
  SUPERVISOR_FAULT="$*" harmed '1|125' bg-run -q q --retries 1 --on-complete "$HOOK" \
    -c "test -e once || { touch once; exit 1; }; $FINISHES" >>printed
  "$BIN/bg-run" -q q touch next-started >>printed
  eventually test -e next-started
  tail -1 printed >>finished
}

stopping_supervisor() {
  SUPERVISOR_FAULT="$*" harmed '1|125' bg-run -c "$STARTS; wait" >>printed
  [[ -s printed ]] || return 0
  harmed 1 printed "$(<printed)" begun
  harmed 1 bg-kill "$(<printed)"
}

killer() {
  bg-run -q q -c "$STARTS; wait" >>printed
  printed last begun
  bg-run -q q -c "$STARTS; wait" >>printed
  victim "$@" bg-kill --queue q
  # A task that was marked must have been told. The others may still run, and are stopped now.
  for id in $(sql "SELECT id FROM tasks WHERE phase = 'stopping'"); do
    ended -t 20 "$id" && is "$id" status killed || echo "3: $id is marked, and runs on" >>broken
  done
  bg-kill --queue q
}

reader() {
  bg-run -c "$FINISHES" >>printed
  bg-run -c "$STARTS; wait" >>printed
  ended "$(head -1 printed)"
  printed last begun
  lose "$(tail -1 printed)"
  victim "$@" bg-inbox >>delivered
}

# Every alert that was recorded has been handed over, or is on offer, with all of its events.
check_alerts() {
  local key
  touch alerted
  # shellcheck disable=SC2046
  ended -t 20 $(bg-status --all --ids) || return 0
  eventually not processes_of_store
  bg-inbox --peek --xml >>alerted
  for key in $(sql "SELECT task_id || '.' || n FROM alerts"); do
    grep -q "<alert-id>$key<" alerted || echo "4: the alert $key is lost" >>broken
  done
  [[ ! -e reported ]] || grep -q '<text>own words' alerted ||
    echo "4: a report is lost" >>broken
}

alerting_supervisor() {
  SUPERVISOR_FAULT="$*" harmed '1|125' bg-run --alert begun --on-alert 'cat >>alerted' \
    -c "bg-report --alert 'own words' && touch reported; $FINISHES" >>printed
  check_alerts
}

alert_reader() {
  bg-run -c "$STARTS; bg-report --alert 'own words'; touch reported; wait" >>printed
  eventually test -e reported
  victim "$@" bg-inbox --xml >>alerted
  bg-kill "$(<printed)"
  check_alerts
}

# traced_runners: from now on, the runners of batches start under `strace $RUNNER_FAULT`. A supervisor
# looks for the runner beside itself, so the real one is copied there under a longer name.
traced_runners() {
  traced_supervisors
  cp "$BIN/bg-supervisor" "$SANDBOX/traced/bg-supervisor-real"
  cat >"$SANDBOX/traced/bg-supervisor" <<'END'
#!/bin/bash
[[ $1 == --batch ]] || exec "$0-real" "$1"
exec strace -D -qq -o "$SANDBOX/trace" $RUNNER_FAULT "$0-real" "$@" 2>/dev/null
END
}

# shellcheck disable=SC2016
ITEM='echo $1 >>items-ran; '$STARTS'; kill $!; wait; echo $1; echo $1 >>items-done; echo whole
  echo $BG_TASK_ID >>finished'

# After a crash and bg-resume, every item has completed, and only those in flight have run twice.
check_resumed() {
  local id n
  touch items-ran items-done
  id=$(bg-status --all --ids)
  [[ -n $id ]] || { [[ ! -s items-ran ]] || echo "1: items ran without a batch" >>broken; return; }
  ended "$id"
  for n in $(sql "SELECT n FROM items WHERE status = 'completed'"); do
    grep -qx "$n" items-done && [[ $(bg-logs --item "$n" "$id") == *"$n"$'\n'whole ]] ||
      echo "2: item $n is completed, without its end or its output" >>broken
  done
  sql "SELECT n FROM items WHERE status = 'failed'" >in-flight
  (($(wc -l <in-flight) <= 2)) || echo "2: more items were in flight than may run" >>broken
  sql "SELECT '1: item ' || n || ' ran while it read as waiting' FROM items
    WHERE status = 'waiting' AND n IN ($(paste -sd, items-ran))" >>broken
  "$BIN/bg-resume" "$id" >>printed
  bg-wait --owner onlooker "$(tail -1 printed)"
  tail -1 printed >>finished # It may have had no item to say so.
  [[ $(sort -u items-done) == "$(seq 3)" ]] || echo "an item was skipped" >>broken
  sort items-ran | uniq -d | { grep -vxFf in-flight || true; } | sed 's/^/ran twice: /' >>broken
}

batch_launcher() {
  bg-queue makes-the-store --jobs 1
  victim "$@" bg-run --each <(seq 3) -j 2 -c "$ITEM" >>printed
  check_resumed
}

batch_runner() {
  RUNNER_FAULT="$*" bg-run --each <(seq 3) -j 2 -c "$ITEM" >>printed
  check_resumed
}

# Eight revivals race. Then every task has ended, in order and at most once, and nothing is stored.
check_revived() {
  local racers=() pid
  for _ in {1..8}; do
    "$BIN/bg-resume" >>revived &
    racers+=($!)
  done
  for pid in "${racers[@]}"; do wait "$pid"; done
  bg-queue q --resume
  # shellcheck disable=SC2046
  ended -t 20 $(bg-status --all --ids)
  touch ran
  sort revived | uniq -d | sed 's/^/revived twice: /' >>broken
  sql 'SELECT id FROM tasks ORDER BY seq' | { grep -xFf ran || true; } | cmp -s - ran ||
    echo "out of order, or twice: $(xargs <ran)" >>broken
  sql "SELECT id || ' did not go on: ' || error FROM tasks WHERE error NOTNULL AND attempt = 0" >>broken
  "$BIN/bg-resume"
  find "$BG_HOME" -path '*/durable/*' -printf 'still stored: %f\n' >>broken
}

durable_launcher() {
  bg-queue q --pause
  "$BIN/bg-run" -q q --durable -c "$FINISHES" >>printed
  victim "$@" bg-run -q q --durable -c "$FINISHES" >>printed
  check_revived
}

reviver() {
  bg-queue q --durable --pause
  for _ in 1 2; do bg-run -q q -c "$FINISHES" >>printed; done
  power_cut
  victim "$@" bg-resume >>revived
  check_revived
}

processes_of_store() {
  local -
  # Only the last grep decides: the others also fail when any process ends under their eyes.
  set +o pipefail
  grep -lsxzF "BG_HOME=$BG_HOME" /proc/[0-9]*/environ | cut -d/ -f3 | xargs -r ps -o comm= -p |
    grep -E '^(bg-|strace)'
}

# A crash during the first launch can leave a store without a database, or one without tables.
has_tables() { [[ -e $BG_HOME/tasks.db && $(sql 'PRAGMA user_version') != 0 ]]; }

terminal_rows() { sql "SELECT id, status, reason, end_time FROM tasks WHERE status <> 'running'"; }

# Prints each promise that the store and the evidence in the current folder contradict.
check_promises() {
  local id status early late row
  touch ran printed finished delivered pids broken
  ! has_tables || early=$(terminal_rows)
  "$BIN/bg-run" --wait --owner later --no-notify true 2>/dev/null || echo "the store takes no new task"
  # shellcheck disable=SC2046
  ended -t 20 $(bg-status --all --ids) 2>/dev/null || echo "2: a wait hangs or fails"

  while read -r id; do
    row "$id" 1 1 || echo "1: $id has no row"
  done < <(cat ran printed)
  for id in $(sql "SELECT id FROM tasks WHERE status = 'completed' AND owner = 'default'"); do
    grep -q "$id" finished || echo "2: $id is completed, and did not finish"
    ! grep -q "$id" ran || [[ $(bg-logs -n 1 "$id" 2>/dev/null) == whole ]] || echo "2: $id lost output"
  done
  late=$(terminal_rows)
  while read -r row; do
    [[ -z $row ]] || grep -qxF "$row" <<<"$late" || echo "2: changed: $row"
  done <<<"${early:-}"
  # A crash can come before the command has started, or has written its pids.
  # shellcheck disable=SC2046
  [[ ! -s pids ]] || survivors $(<pids) | sed 's/^/3: still alive: /'

  eventually not processes_of_store
  for id in $(sql 'SELECT id FROM tasks WHERE notified'); do
    grep -q "$id" delivered || echo "4: $id is notified, and was not handed over"
  done
  sed -n '/\brunning\b/s/^/4: delivered early: /p' delivered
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
  mkdir "$1"
  cd "$1" || fail "Cannot enter $1"
  export BG_HOME=$PWD/store
  "${@:2}"
)

run_and_check() {
  "$@" >/dev/null 2>>stderr
  check_promises
}

# crash_everywhere SCENARIO STRIDE: kills the victim at its state-changing system calls in turn.
# Prints what broke, and last the number of crashes.
crash_everywhere() {
  local call nth crashes=0
  in_new_store unharmed run_and_check "$1" -e "trace=$STATE_CHANGES"
  [[ -s unharmed/pids ]] || fail "The task left no pids to look for"
  awk -F'(' '/^[a-z0-9_]+\(/ { ++seen[$1]; if ($1 != "openat" || /O_CREAT/) print $1, seen[$1] }' \
    "$SANDBOX/trace" | sed -n "1~$2p" >points
  while read -r call nth; do
    rm "$SANDBOX/trace"
    in_new_store "$call-$nth" run_and_check "$1" -e "trace=$call" \
      -e "inject=$call:signal=KILL:when=$nth" </dev/null | sed "s/^/at $call $nth: /"
    ! crashed || crashes=$((crashes + 1))
  done <points
  echo "$crashes"
}
