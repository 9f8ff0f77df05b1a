# shellcheck shell=bash disable=SC2016,SC2034,SC2154

# So that a test cluster, which has little memory and may not enforce it, can show it too.
sample[memory]='--memory 100M'
effect_memory() {
  if [[ $partner == slurm* ]]; then
    launch 'say $SLURM_MEM_PER_NODE' && hears 100
  else
    launch 'head -c 150M /dev/zero | { cat; sleep 99; } | tail' && soon attempt_failed
  fi
}
sample[idle-timeout]='--idle-timeout 1h'
effect_idle-timeout() { launch 'exec sleep 99' '--idle-timeout 20ms' && soon attempt_failed; }
