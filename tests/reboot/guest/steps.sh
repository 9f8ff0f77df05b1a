# shellcheck shell=bash
# What a case can call, besides the prelude. Descriptor 3 leads to the host.

unset BASH_ENV
# shellcheck source=/dev/null
source /opt/prelude.sh
strict

# same WHAT ACTUAL EXPECTED
same() { [[ $2 == "$3" ]] || fail "$1: expected '$3', got '$2'"; }

# As the prelude's, but for an emulated CPU, which looking must leave to others.
eventually() {
  local deadline=$((SECONDS + 120))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS <= deadline)) || fail "Gave up waiting for: $*"
    sleep 0.3
  done
}

# Tasks are known by their names, and watched by SQL, so that looking settles and revives nothing.
value() { sql "SELECT $2 FROM tasks WHERE name = '$1'"; }
has() { [[ $(value "$1" "$2") == "$3" ]]; }
states() { sql "SELECT name || ':' || coalesce(reason, phase) FROM tasks ORDER BY rowid" | xargs; }

# start NAME ARGS: launches a task, and has the host keep its ID, as $id_NAME in later boots.
start() {
  local id
  id=$(bg-run -n "$@")
  echo "keep id_$1=$id" >&3
}

# login SCRIPT: runs it in a session of logind, which ends with it.
login() {
  sudo runuser -l ada -c "cd $SANDBOX; export SANDBOX=$SANDBOX BG_HOME=$BG_HOME
    source /opt/steps.sh; $1"
}

manager_is() { [[ $(systemctl is-active "user@$UID") == "$1" ]]; }

# linger on|off: returns when the user's manager has started or stopped.
linger() {
  if [[ $1 == on ]]; then
    sudo loginctl enable-linger ada
    eventually manager_is active
  else
    sudo loginctl disable-linger ada
    eventually manager_is inactive
  fi
}

# in_own_scope NAME: fails the case unless the task's supervisor is in its scope.
in_own_scope() {
  local cgroup
  cgroup=$(<"/proc/$(value "$1" supervisor_pid)/cgroup")
  [[ $cgroup == */user@$UID.service/*/bg-$(value "$1" id)-*.scope ]] || fail "$1 is in $cgroup"
}

# was_terminated NAME: waits for the end that systemd gives an ordinary task.
was_terminated() {
  eventually has "$1" 'end_time NOTNULL' 1
  # logind sends HUP just after TERM, and either may be read first.
  same "The end of $1" "$(value "$1" "status, reason, replace(error, 'HUP', 'TERM')")" \
    'killed|user|Killed by SIGTERM to its supervisor'
}
