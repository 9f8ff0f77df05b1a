#!/usr/bin/env bash
# cluster.sh TESTS [ARGS]: starts a one-node Slurm cluster on loopback and runs the tests with it.
# It must be the first process of new network, pid and mount namespaces, as run.sh makes it.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if (($$ != 1)); then
  echo "cluster.sh: not in namespaces of its own. Use ./dev test slurm" >&2
  exit 2
fi

cluster=$(mktemp -d /tmp/bg-slurm-XXXXXX)
daemons=()

# shellcheck disable=SC2317  # Called by the trap.
stop_cluster() {
  if ((${#daemons[@]} > 0)); then
    kill -KILL "${daemons[@]}" || true
    wait "${daemons[@]}" || true
  fi 2>/dev/null
  rm -rf "$cluster"
}
trap stop_cluster EXIT
trap 'exit 130' INT TERM HUP

# await WHAT COMMAND...
await() {
  local what=$1 deadline=$((SECONDS + 60))
  shift
  until "$@" 2>/dev/null; do
    if ((SECONDS > deadline)); then
      echo "cluster.sh: gave up waiting for $what" >&2
      tail -n 20 "$cluster"/*.log >&2
      exit 1
    fi
    sleep 0.1
  done
}

# shellcheck disable=SC2317  # Called through await.
node_is_idle() { [[ $(sinfo --noheader --partition=main --format=%T) == idle ]]; }

configure() {
  ip link set lo up
  # With 127.0.0.1 as the only address, getaddrinfo() resolves nothing for Slurm.
  ip address add 127.0.0.2/8 dev lo
  chmod 755 "$cluster"
  mkdir "$cluster"/{state,spool,unshared}
  (umask 077 && head -c 128 /dev/urandom >"$cluster/munge.key")
  # The node claims more CPUs than it has, so that no test waits for another's job.
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$cluster/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=32 RealMemory=65536
PartitionName=main Nodes=n1 Default=YES
PartitionName=other Nodes=n1
END
}

start_cluster() {
  munged --foreground --force --key-file="$cluster/munge.key" --socket="$cluster/munge.socket" \
    --pid-file="$cluster/munge.pid" --seed-file="$cluster/munge.seed" &>"$cluster/munged.log" &
  daemons+=($!)
  await munged test -S "$cluster/munge.socket"
  slurmctld -D -c &>"$cluster/slurmctld.log" &
  daemons+=($!)
  # The node does not see what is in `unshared`, as if that were the submitting machine's own disk.
  # shellcheck disable=SC2016
  unshare --mount sh -c 'mount -t tmpfs none "$1" && exec slurmd -D -N n1' sh "$BG_TEST_UNSHARED" \
    &>"$cluster/slurmd.log" &
  daemons+=($!)
  await "the node" node_is_idle
}

export SLURM_CONF=$cluster/slurm.conf BG_TEST_UNSHARED=$cluster/unshared
configure
start_cluster

status=0
if (($# > 1)); then
  "$@" || status=$?
else
  # The slow tests only wait for Slurm's clocks, so they run beside the others.
  "$1" '[slow]' &>"$cluster/slow.out" &
  slow=$!
  "$1" '~[slow]' || status=$?
  wait "$slow" || status=$?
  cat "$cluster/slow.out"
fi
exit "$status"
