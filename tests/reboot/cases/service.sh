# shellcheck shell=bash
# A service that stops takes its ordinary task with it, and not its durable one.

linger on

# launch_from KIND SYSTEMD-RUN...: the service ends once it has launched both.
launch_from() {
  "${@:2}" --service-type=oneshot --same-dir -E SANDBOX="$SANDBOX" -E BG_HOME="$BG_HOME" sh -ec "
    bg-run -n $1-ordinary gate never
    bg-run -n $1-ordinary-env --wait env >$1-ordinary.env
    bg-run -n $1-durable-env --durable --wait env >$1-durable.env
    bg-run -n $1-durable --durable gate $1"
  was_terminated "$1-ordinary"
  in_own_scope "$1-durable"
  release "$1"
  bg-wait -t 120 "$(value "$1-durable" id)"
  # The way into the scope leaves no trace in the task.
  diff <(grep -v ^BG_ "$1-ordinary.env" | sort) <(grep -v ^BG_ "$1-durable.env" | sort) ||
    echo "The environments of $1 differ" >>failures
}

launch_from user env XDG_RUNTIME_DIR="/run/user/$UID" systemd-run --user
# As under cron, nothing in the environment says where the user's manager is.
launch_from system sudo systemd-run --uid=ada
