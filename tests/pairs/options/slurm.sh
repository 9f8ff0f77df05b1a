# shellcheck shell=bash disable=SC2016,SC2034,SC2154

sample[slurm]=--slurm
effect_slurm() { launch 'say $SLURM_JOB_ID' && hears '[1-9]*'; }
sample[slurm-arg]='--slurm-arg --cpus-per-task=1' company[slurm-arg]=slurm
effect_slurm-arg() { launch 'say $SLURM_CPUS_PER_TASK' && hears 1; }
