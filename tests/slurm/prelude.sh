# shellcheck shell=bash
# What scripts of the Slurm tests can call, beside the functions of the common prelude.

# shellcheck source=/dev/null
source "$SOURCE/tests/support/prelude.sh"

# job ID FORMAT: squeue's FORMAT for each job that the task has had, oldest first.
job() { squeue --noheader --states=all --sort=i --name="$1" --format="$2"; }

# job_is ID STATE
job_is() { [[ $(job "$1" %T) == "$2" ]]; }

# live_jobs ID: the numbers of the task's jobs that have not ended.
live_jobs() { squeue --noheader --name="$1" --format=%A; }

# live_steps ID: the names of the steps that the batch's job has now, in order.
live_steps() { squeue --noheader --steps --jobs="$(field "$1" slurmJobId)" --format=%j | sort; }

# items ID COLUMNS: those columns of each item, on one line.
items() { sql "SELECT $2 FROM items WHERE task_id = '$1' ORDER BY n" | paste -sd ' '; }

# release_job ID: lets a job that was submitted with --hold start.
release_job() { scontrol release "$(job "$1" %A)"; }

# gate_srun: from now on in this script, the real srun starts only after `release submit`.
gate_srun() {
  mkdir gated
  printf '#!/bin/sh\ngate submit\nexec %s "$@"\n' "$(command -v srun)" >gated/srun
  chmod +x gated/srun
  PATH=$PWD/gated:$PATH
}

# gate_term: from now on in this script, each scancel that sends TERM waits for `release term`.
gate_term() {
  mkdir gated
  cat >gated/scancel <<END
#!/bin/sh
case "\$*" in *--signal=15*) gate term ;; esac
exec $(command -v scancel) "\$@"
END
  chmod +x gated/scancel
  PATH=$PWD/gated:$PATH
}

# stall TOOL: from now on in this script, the first call of that tool waits for `release TOOL`, with
# its pid in the file `stalled`.
stall() {
  mkdir stalling
  cat >"stalling/$1" <<END
#!/bin/sh
[ -e $PWD/stalled ] || { echo \$\$ >$PWD/stalled; gate $1; }
exec $(command -v "$1") "\$@"
END
  chmod +x "stalling/$1"
  PATH=$PWD/stalling:$PATH
}

# masking STATES WORD COMMAND...: runs the command with an squeue that shows WORD for those states,
# as it does for a job with that flag. This cluster cannot be made to set most flags.
masking() {
  local folder
  folder=$(mktemp -d "$SANDBOX/masking-XXXXXX")
  cat >"$folder/squeue" <<END
#!/bin/sh
$(command -v squeue) "\$@" | sed -E 's/ ($1) / $2 /'
END
  chmod +x "$folder/squeue"
  PATH=$folder:$PATH "${@:3}"
}

# cut_off: from now on, this sandbox's Slurm commands find no controller, and say so soon.
cut_off() { printf 'SlurmctldPort=7999\nMessageTimeout=2\n' >>"$SLURM_CONF"; }
