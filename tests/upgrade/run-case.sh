#!/usr/bin/env bash
# run-case.sh OLD NEW CASE [SQL]: runs cases/CASE.sh in a sandbox, with the executables of the folder
# OLD installed and those of NEW to upgrade to. The file SQL is applied as one more migration.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
source=${here%/tests/upgrade}
sandbox=$(realpath "$(mktemp -d -t bg-upgrade-XXXXXX)")

# Supervisors leave the process group and the session, but keep the environment.
clean_up() {
  local pids
  for _ in {1..10}; do
    mapfile -t pids < <(grep -lsxzF "SANDBOX=$sandbox" /proc/[0-9]*/environ | cut -d / -f 3)
    ((${#pids[@]} > 0)) || break
    kill -KILL "${pids[@]}" 2>/dev/null || true
  done
  rm -rf "$sandbox"
}
trap clean_up EXIT

mkdir "$sandbox/work"
cp -R "$1" "$sandbox/bin"
# shellcheck disable=SC2016
if ! timeout --foreground 120 env -i -C "$sandbox/work" SANDBOX="$sandbox" SOURCE="$source" \
  BIN="$sandbox/bin" NEW="$(realpath "$2")" EXTRA_MIGRATION="${4:+$(realpath "$4")}" \
  HOME="$sandbox" BG_HOME="$sandbox/store" LANG=C.UTF-8 TZ=UTC \
  PATH="$sandbox/bin:$source/tests/support/bin:/usr/bin:/bin" \
  bash -c 'source "$1"; source "$2"; check_store' "$3" "$here/steps.sh" "$here/cases/$3.sh" \
  </dev/null >"$sandbox/transcript" 2>&1; then
  cd "$sandbox"
  cat transcript
  [[ ! -f gave-up ]] || echo "A deadline passed, waiting for: $(<gave-up)"
  [[ ! -s store/bg.log ]] || sed 's/^/bg.log: /' store/bg.log
  [[ ! -f store/tasks.db ]] || sqlite3 -column -header store/tasks.db \
    'SELECT id, name, status, phase, reason, exit_code, attempt, pending, notified FROM tasks'
  exit 1
fi
