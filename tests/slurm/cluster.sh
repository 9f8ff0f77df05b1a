#!/usr/bin/env bash
# cluster.sh TESTS [ARGS]: starts a Slurm cluster of four nodes on loopback and runs the tests with it.
# It must be the first process of new network, pid and mount namespaces, as run.sh makes it.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if (($$ != 1)); then
  echo "cluster.sh: not in namespaces of its own. Use ./dev test slurm" >&2
  exit 2
fi

cluster=$(mktemp -d /tmp/bg-slurm-XXXXXX)
executables=$(dirname "$1")/../bin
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
nodes_are_idle() { [[ $(sinfo --noheader --format=%T) == idle ]]; }

configure() {
  ip link set lo up
  # With 127.0.0.1 as the only address, getaddrinfo() resolves nothing for Slurm.
  ip address add 127.0.0.2/8 dev lo
  chmod 755 "$cluster"
  mkdir -p "$cluster"/{state,spool/n{1..4},unshared}
  (umask 077 && head -c 128 /dev/urandom >"$cluster/munge.key")
  # n1 claims so many cores that no test waits for another's job. In `small` a job spans nodes, and
  # by default is given all of their memory.
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$cluster/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
MaxStepCount=12
SchedulerParameters=sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool/%n
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/%n.pid
NodeName=DEFAULT Sockets=1 ThreadsPerCore=2
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=6821 CoresPerSocket=32 RealMemory=64000
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=6822 CoresPerSocket=3 RealMemory=6000
NodeName=n3 NodeHostname=localhost NodeAddr=127.0.0.1 Port=6823 CoresPerSocket=3 RealMemory=6000
NodeName=n4 NodeHostname=localhost NodeAddr=127.0.0.1 Port=6824 CoresPerSocket=3 RealMemory=6000
PartitionName=main Nodes=n1 DefMemPerCPU=100 Default=YES
PartitionName=other Nodes=n1 DefMemPerCPU=100
PartitionName=small Nodes=n[2-4]
END
}

start_cluster() {
  munged --foreground --force --key-file="$cluster/munge.key" --socket="$cluster/munge.socket" \
    --pid-file="$cluster/munge.pid" --seed-file="$cluster/munge.seed" &>"$cluster/munged.log" &
  daemons+=($!)
  await munged test -S "$cluster/munge.socket"
  slurmctld -D -c &>"$cluster/slurmctld.log" &
  daemons+=($!)
  # The nodes have no bg, and do not see what is in `unshared`, as if that were the submitting
  # machine's own disk. On n4, /bin/sh is bash.
  for node in n{1..4}; do
    # shellcheck disable=SC2016
    unshare --mount sh -ec 'mount -t tmpfs none "$2"; mount -t tmpfs none "$3"
      [ "$1" != n4 ] || mount --bind /bin/bash /bin/sh
      exec slurmd -D -N "$1"' sh "$node" "$BG_TEST_UNSHARED" "$executables" &>"$cluster/$node.log" &
    daemons+=($!)
  done
  await "the nodes" nodes_are_idle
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
