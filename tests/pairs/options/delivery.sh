# shellcheck shell=bash disable=SC2016,SC2034,SC2154

sample[owner]='--owner someone'
effect_owner() { launch pause && is "$id" owner someone; }
sample[on-complete]='--on-complete true'
effect_on-complete() { launch : '--on-complete "echo told >$here/said"' && ends && hears told; }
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

alerted() { [[ $(sql "SELECT DISTINCT kind FROM alerts WHERE task_id = '$id'") == "$1" ]]; }
sample[alert]='--alert wrong'
effect_alert() { launch 'echo wrong; pause' && soon alerted match; }
sample[alert-silence]='--alert-silence 1h'
effect_alert-silence() { launch pause '--alert-silence 10ms' && soon alerted silence; }
sample[alert-restart]=--alert-restart company[alert-restart]=retries
effect_alert-restart() { launch 'exit 1' && soon alerted restart; }
sample[no-alert]=--no-alert company[no-alert]=rerun
effect_no-alert() {
  old+=(--alert begun)
  launch : && ends && alerted ''
}
sample[on-alert]='--on-alert true'
effect_on-alert() { launch 'bg-report --alert look; pause' '--on-alert "echo told >$here/said"' && hears told; }
