# shellcheck shell=bash disable=SC2154
# ./dev test slurm [ARGS]: runs tests/slurm against a real cluster of four nodes. ARGS go to Catch2.
# Sourced by dev, which sets $root and $build.

# Debian starts a daemon when it installs one, and again at each boot. The tests start their own.
need_slurm() (
  local policy=/usr/sbin/policy-rc.d daemon new=()
  for daemon in munge slurmctld slurmd; do
    [[ -e /etc/init.d/$daemon ]] || new+=("$daemon")
  done
  if ((${#new[@]} > 0)) && [[ ! -e $policy ]] && command -v dpkg-query >/dev/null; then
    trap 'as_root rm -f /usr/sbin/policy-rc.d' EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$policy"
  fi
  need munge slurmctld slurmd slurm-client iproute2 util-linux
  for daemon in "${new[@]}"; do
    [[ ! -e /etc/init.d/$daemon ]] || as_root update-rc.d "$daemon" disable
  done
)

need_to_test
need_slurm
compile release all slurm_tests
# The pid namespace ends with its first process, so nothing that the cluster started can stay.
as_root unshare --net --pid --mount-proc --fork --kill-child \
  "$root/tests/slurm/cluster.sh" "$build/tests/slurm_tests" "$@"
