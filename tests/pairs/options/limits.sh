# shellcheck shell=bash disable=SC2016,SC2034,SC2154

sample[memory]='--memory 100M'
effect_memory() {
  if [[ $partner == slurm* ]]; then
    # The test cluster records it, and enforces none.
    launch 'say $(scontrol show job $SLURM_JOB_ID | grep -o "MinMemory[^ ]*")' && hears '*=100M'
  else
    launch 'head -c 150M /dev/zero | { cat; sleep 99; } | tail' && soon attempt_failed
  fi
}
sample[idle-timeout]='--idle-timeout 1h'
effect_idle-timeout() { launch 'exec sleep 99' '--idle-timeout 20ms' && soon attempt_failed; }
