# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# For each option of bg-run:
#   sample[NAME]   words that give it, without getting in the way of another option's effect;
#   company[NAME]  the options that it needs beside it;
#   effect_NAME    launches a task with it, and succeeds only if it has done what it is for.
# An effect must not rely on the task's ending, which --restart or --retries may put off.

sample[nothing]=''
completed=$(bg-run -w --ready . echo up 2>&1 >/dev/null)
never=$(bg-run --persist --hold true)

# earlier: a task of $job that has ended, and was given the options in `old`.
earlier() {
  local held
  held=$(bg-run --hold "${old[@]}" sh "$job" "${arguments[@]}")
  bg-kill "$held" >/dev/null
  echo "$held"
}
# blocker CODE: a task that becomes ready and exits, on `proceed`.
blocker() { bg-run --ready up -c "read -r _ <$here/go; echo up; exit $1"; }
# waits_for COMMAND...: the task starts only after that.
waits_for() { is "$id" phase waiting && "$@" >/dev/null && hears ran; }
logged() { [[ $(bg-logs "${@:2}" "$id") == *$1* ]]; }
items() { seq "$1" | if [[ $partner == null ]]; then tr '\n' '\0'; else cat; fi >list; }
value() { bg-status --field "$1" "$id"; }
dropped() { (($(value bytesDropped) > 0)); }
attempt_failed() { is "$id" status failed || (($(value attempt) > 1)); }
is_ready() { [[ $(value readyTime) == [1-9]* ]]; }
becomes_ready() { hears up && ! is_ready && proceed && soon is_ready; }
until_stopped='say up; while :; do sleep 99 & wait; done'

sample[wait]=--wait
effect_wait() { launch : && read -r -t "$patience" heard <&"$launcher" && [[ $heard == begun* || $heard == '{'* ]]; }
sample[json]=--json
effect_json() { launch : && cat <&"$launcher" >>printed && grep -q "\"id\":\"$id\"" printed; }

sample[name]='-n chosen'
effect_name() { launch pause && is "$id" name chosen; }
sample[command]='-c "exec sh $job ${script_arguments:-\"\$1\"}"'
effect_command() { launch 'say $VIA' '-c "VIA=script exec sh $job"' && hears script; }
sample[shell]='--shell /bin/bash' company[shell]=command
effect_shell() { launch 'say ran' && hears ran && [[ $(value command) == /bin/bash* ]]; }
sample[cwd]='-C there'
effect_cwd() { launch 'say $(pwd)' && hears '*/there'; }
sample[env]='-e WORD=set'
effect_env() { launch 'say $WORD' && hears set; }
sample[description]='--description why'
effect_description() { launch pause && is "$id" description why; }
sample[agent]=--agent
effect_agent() { launch pause && is "$id" isAgent true; }
sample[key]='--key $here'
effect_key() { launch pause && [[ $(bg-run --key "$here" true) == "$id" ]]; }
sample[replace]=--replace company[replace]=name
effect_replace() {
  local namesake whose=()
  [[ $partner != owner ]] || whose=(--owner someone)
  namesake=$(bg-run -n chosen --hold "${whose[@]}" true)
  launch pause && is "$namesake" status killed
}
sample[rerun]='--rerun $(earlier)'
effect_rerun() { old+=(-e OLD=kept) && launch 'say $OLD' && hears kept; }

sample[stdin]='--stdin input'
effect_stdin() { launch 'say $(cat)' && hears given; }
sample[interactive]=-i
effect_interactive() {
  launch 'say up; read -r line; say $line' && hears up && bg-send "$id" typed 2>/dev/null && hears typed
}
sample[pty]=--pty
effect_pty() { launch '[ -t 1 ]; say $?' && hears 0; }
sample[split]=--split
effect_split() { launch 'echo wrong >&2; pause' && soon logged wrong --stderr && ! logged begun --stderr; }
sample[timestamps]=--timestamps
effect_timestamps() { launch pause && soon logged '[0-9]:[0-9]*begun' --timestamps; }
sample[max-output]='--max-output ${size:-1MiB}'
effect_max-output() { size=4k launch 'seq 2000; pause' && soon dropped; }
sample[rotate]=--rotate company[rotate]=max-output
effect_rotate() { size=4k launch 'seq 2000; echo last; pause' && soon logged last --tail 1; }

sample[timeout]='-t 1h'
effect_timeout() { launch 'exec sleep 99' '-t 20ms' && soon attempt_failed; }
sample[retries]='--retries 1'
effect_retries() { launch 'say try; exit 1' && hears try && hears try; }
sample[retry-delay]='--retry-delay 1ms' company[retry-delay]=retries
effect_retry-delay() {
  # Without the option, a slow machine must not pass for it.
  local first least=${without:+20000}
  launch 'say $(date +%s%3N); exit 1' '--retry-delay 100ms' && hears '*' && first=$heard && hears '*' &&
    ((heard - first >= ${least:-100}))
}
sample[grace]='--grace 2s'
# Only a clock could show its effect, so this shows that the supervisor is given it.
effect_grace() { launch pause && row "$id" "instr(recipe, CAST('grace=2000' AS BLOB)) > 0" 1; }
sample[stop-signal]='--stop-signal HUP'
effect_stop-signal() {
  launch "trap 'say hup; exit' HUP; $until_stopped" && hears up && bg-kill "$id" >/dev/null && hears hup
}
sample[stop-cmd]='--stop-cmd false' # The stop signal is for when the script fails.
effect_stop-cmd() {
  launch "$until_stopped" '--stop-cmd "echo asked >$here/said; kill \$BG_PID"' && hears up &&
    bg-kill "$id" >/dev/null && hears asked
}
sample[persist]=--persist
effect_persist() { launch pause && bg-kill --shutdown --owner "$(value owner)" &>/dev/null && is "$id" status running; }
sample[durable]=--durable
effect_durable() { launch 'say up; pause' && hears up && is "$id" durable true && [[ -s $BG_HOME/durable/$id ]]; }

sample[after]='--after $completed'
effect_after() { launch 'say ran' '--after $(blocker 0)' && waits_for proceed; }
sample[after-end]='--after-end $completed'
effect_after-end() { launch 'say ran' '--after-end $(blocker 1)' && waits_for proceed; }
sample[after-ready]='--after-ready $completed'
effect_after-ready() { launch 'say ran' '--after-ready $(blocker 0)' && waits_for proceed; }
sample[no-after]=--no-after company[no-after]=rerun
effect_no-after() { old+=(--after-end "$never") && launch 'say ran' && hears ran; }
sample[hold]=--hold
effect_hold() { launch 'say ran' && is "$id" held true && waits_for bg-edit "$id" --release; }
sample[delay]='--delay 1ms'
effect_delay() { launch 'say ran' '--delay 1h' && waits_for bg-edit "$id" --delay 0; }
sample[at]='--at now'
effect_at() { launch 'say ran' "--at 'tomorrow 23:00'" && waits_for bg-edit "$id" --at now; }

sample[queue]='-q q$tried'
effect_queue() { bg-queue "q$tried" --pause &>/dev/null && launch 'say ran' && waits_for bg-queue "q$tried" --resume; }
sample[each]='--each list'
effect_each() { launch 'say $1' && hears item; }
sample[jobs]='-j 4' company[jobs]=queue
effect_jobs() {
  items 2
  launch 'say up; pause' && hears up || return
  [[ $given == *--each* ]] || id+=" $(bg-run -q "q$tried" sh "$job")"
  hears up
}
sample[priority]='--priority 5' company[priority]=queue
effect_priority() { launch pause && is "$id" priority 5; }
sample[slots]='--slots a,b,c,d,e,f,g,h' company[slots]=queue
effect_slots() { launch 'say $BG_SLOT' && hears 'a*'; }
sample[slot-env]='--slot-env SEAT' company[slot-env]=queue
effect_slot-env() { launch 'say $SEAT' && hears '?*'; }
sample[weight]='--weight 2' company[weight]='queue jobs'
effect_weight() { launch 'say $BG_SLOT' && hears '?,?'; }
sample[null]=-0 company[null]=each
effect_null() { printf 'one\ntwo' >list && launch 'say $1' && hears 'one two'; }
sample[placeholder]='-I @' company[placeholder]=each
effect_placeholder() {
  arguments=('<@>' '{}')
  script_arguments='"<$1>" {}' launch 'say $1 $2' && hears '<item*> {}'
}
sample[fail-fast]=--fail-fast company[fail-fast]=each
effect_fail-fast() {
  items 300
  launch "echo >>$here/ran; exit 1" && soon is "$id" status failed && (($(wc -l <ran) < 300))
}

sample[restart]='--restart on-failure'
effect_restart() { launch 'say try; exit 1' && hears try && hears try; }
sample[ready]='--ready ${line:-begun}'
effect_ready() { line=later launch 'say up; pause; echo later; pause' && becomes_ready; }
sample[ready-cmd]='--ready-cmd true'
effect_ready-cmd() { launch "say up; pause; touch $here/up; pause" '--ready-cmd "test -e $here/up"' && becomes_ready; }
sample[ready-timeout]='--ready-timeout 1h' company[ready-timeout]=ready
effect_ready-timeout() { line=never launch 'exec sleep 99' '--ready-timeout 20ms' && soon attempt_failed; }

sample[owner]='--owner someone'
effect_owner() { launch pause && is "$id" owner someone; }
sample[on-complete]='--on-complete true'
effect_on-complete() { launch : '--on-complete "echo told >$here/said"' && hears told; }
sample[on-failure]='--on-failure true'
effect_on-failure() { launch 'exit 1' '--on-failure "echo told >$here/said"' && hears told; }
sample[notify]=--notify
effect_notify() { before=--no-notify launch pause && is "$id" notifyOnCompletion true; }
sample[no-notify]=--no-notify
effect_no-notify() { launch pause && is "$id" notifyOnCompletion false; }
sample[trigger]=--trigger
effect_trigger() { before=--no-trigger launch pause && is "$id" triggerOnCompletion true; }
sample[no-trigger]=--no-trigger
effect_no-trigger() { launch pause && is "$id" triggerOnCompletion false; }

alerted() { [[ $(sql "SELECT kind FROM alerts WHERE task_id = '$id'") == "$1" ]]; }
sample[alert]='--alert wrong'
effect_alert() { launch 'echo wrong; pause' && soon alerted match; }
sample[alert-silence]='--alert-silence 1h'
effect_alert-silence() { launch pause '--alert-silence 10ms' && soon alerted silence; }
sample[alert-restart]=--alert-restart company[alert-restart]=retries
effect_alert-restart() { launch 'exit 1' && soon alerted restart; }
sample[no-alert]=--no-alert company[no-alert]=rerun
effect_no-alert() {
  old+=(--alert begun)
  launch : && soon is "$id" status completed && alerted ''
}
sample[on-alert]='--on-alert true'
effect_on-alert() { launch 'bg-report --alert look; pause' '--on-alert "echo told >$here/said"' && hears told; }

sample[slurm]=--slurm
effect_slurm() { launch 'say $SLURM_JOB_ID' && hears '[1-9]*'; }
sample[slurm-arg]='--slurm-arg --cpus-per-task=1' company[slurm-arg]=slurm
effect_slurm-arg() { launch 'say $SLURM_CPUS_PER_TASK' && hears 1; }
