# shellcheck shell=bash
# What a case can call, besides the prelude. A case starts with a release on its PATH, and calls
# `upgrade` when it is ready. It must end all its tasks, since `check_store` follows it.

# shellcheck source=/dev/null
source "$SOURCE/tests/support/prelude.sh"
set -eEuo pipefail
shopt -s inherit_errexit
trap 'fail "Failed: $BASH_COMMAND"' ERR

# Whoever receives a notification adds the task's ID to this file.
export RECEIVED=$SANDBOX/received
: >"$RECEIVED"

fail() {
  local frame=0
  echo "$*" >&2
  while caller $frame >&2; do frame=$((frame + 1)); done
  exit 1
}

# same WHAT ACTUAL EXPECTED
same() { [[ $2 == "$3" ]] || fail "$1: expected '$3', got '$2'"; }

# A supervisor whose SQL fails says so in the log, and then tries again for ever.
complained() { [[ -s $BG_HOME/bg.log ]]; }
done_or_complained() { "$@" || complained; }

# await COMMAND...: as `eventually`, but a supervisor's complaint fails the case at once.
await() {
  eventually done_or_complained "$@"
  ! complained || fail "A supervisor complained"
}

# Tasks are watched by SQL: a tool would migrate the store, or do a supervisor's work for it.
value() { sql "SELECT $2 FROM tasks WHERE id = '$1'"; }

# reaches ID PHASE [ATTEMPT]
reaches() { await row "$1" "phase = '$2' AND attempt = ${3:-attempt}" 1; }

# ends ID 'STATUS REASON EXIT-CODE' OUTPUT: waits for the end, which the new tools must report so.
ends() {
  local output
  await row "$1" 'end_time NOTNULL' 1
  same "The end of $(value "$1" name)" "$(field "$1" status reason exitCode)" "$2"
  output=$(bg-logs "$1")
  same "The output of $(value "$1" name)" "$output" "$3"
}

# says ID OUTPUT: waits until a task has printed just that.
says() { await output_is "$@"; }
output_is() { [[ $(<"$(value "$1" output_path)") == "$2" ]]; }

# items_are ID 'STATUS...'
items_are() { [[ $(sql "SELECT status FROM items WHERE task_id = '$1' ORDER BY n" | xargs) == "$2" ]]; }

# freeze ID: holds an idle supervisor, so that its timer cannot fire before `thaw ID`.
freeze() {
  local pid
  pid=$(value "$1" supervisor_pid)
  await asleep "$pid"
  kill -STOP "$pid"
}
thaw() { kill -CONT "$(value "$1" supervisor_pid)"; }

# supervised_by old|new ID...: after `replace_files`, a release runs from a file that is deleted.
supervised_by() {
  local id file=$BIN/bg-supervisor
  [[ $1 == new ]] || file+=' (deleted)'
  for id in "${@:2}"; do
    same "The supervisor of $id" "$(readlink "/proc/$(value "$id" supervisor_pid)/exe")" "$file"
  done
}

# The upgrade.

schema_version() { sql 'PRAGMA user_version'; }
schema() { sql 'SELECT type, name, sql FROM sqlite_schema ORDER BY type, name'; }

# As dpkg does it: each new file or link is renamed over the old one.
replace_files() {
  local file
  for file in "$NEW"/bg-*; do
    cp -P "$file" "$BIN/unpacked"
    mv -fT "$BIN/unpacked" "$BIN/${file##*/}"
  done
}

# Any new tool migrates the store, to just what it would have made afresh.
migrate() {
  local migrations=("$SOURCE"/migrations/*.sql)
  bg-status >/dev/null
  same "The schema's version" "$(schema_version)" "${#migrations[@]}"

  BG_HOME=$SANDBOX/fresh bg-run --wait true 2>/dev/null
  BG_HOME=$SANDBOX/fresh schema >fresh.schema
  schema | diff fresh.schema - || fail "The migrated schema is not that of a fresh store"
  [[ -z $EXTRA_MIGRATION ]] || sql -bail <"$EXTRA_MIGRATION"
}

upgrade() {
  replace_files
  migrate
}

# upgrade_keeping ID...: these tasks stand still, and must read as the release read them. A snapshot
# may gain keys.
upgrade_keeping() {
  local id
  for id; do
    bg-status --json "$id" >"$id.snapshot"
    bg-logs "$id" >"$id.log"
  done
  upgrade
  for id; do
    same "The keys that $(value "$id" name) has changed" "$(bg-status --json "$id" |
      jq -r --slurpfile was "$id.snapshot" \
        '.tasks[0] as $now | $was[0].tasks[0] | to_entries[] | select($now[.key] != .value).key')" ''
    bg-logs "$id" | cmp - "$id.log"
  done
}

# What must hold after every case.

read_inboxes() {
  local owner
  sql 'SELECT DISTINCT owner FROM tasks' | while read -r owner; do
    bg-inbox --owner "$owner" --json | jq -r .task.id >>"$RECEIVED"
  done
}

check_store() {
  local id pid
  same "Tasks that still run" "$(sql "SELECT count(*) FROM tasks WHERE status = 'running'")" 0
  for pid in $(sql 'SELECT supervisor_pid FROM tasks'); do await not alive "$pid"; done

  # The second reading must find nothing.
  read_inboxes
  read_inboxes
  [[ -s $RECEIVED ]] || fail "No notification was received"
  # The end of a conversation leaves no notification.
  for id in $(sql "SELECT id FROM tasks WHERE reason <> 'shutdown'"); do
    same "Notifications of $(value "$id" name)" "$(grep -cx "$id" "$RECEIVED" || true)" 1
    same "The flags of $(value "$id" name)" "$(value "$id" 'notified, pending')" '1|0'
  done
  same "The integrity check" "$(sql 'PRAGMA integrity_check')" ok
  ! complained || fail "A supervisor complained"
}
