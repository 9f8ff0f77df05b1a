#!/bin/bash
# Runs each case of $CASES as ada, outside any login, in a folder that it shares with its after-CASE.
set -u

exec 3>&1
for name in ${CASES//,/ }; do
  export SANDBOX=$HOME/${name#after-}
  export BG_HOME=$SANDBOX/store
  mkdir -p "$SANDBOX"
  cd "$SANDBOX" || exit
  if BASH_ENV=/opt/steps.sh bash "/opt/cases/$name.sh" >>transcript 2>&1 && [[ ! -e failures ]]; then
    [[ -f /opt/cases/after-$name.sh ]] || echo "ok: ${name#after-}"
  else
    echo "FAILED: $name"
    cat transcript failures store/bg.log 2>/dev/null
    sqlite3 -column -header store/tasks.db \
      'SELECT id, name, status, phase, reason, attempt, supervisor_pid, error FROM tasks'
    journalctl --no-pager --quiet -o short-monotonic -n 30
  fi
done
