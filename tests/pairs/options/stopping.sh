# shellcheck shell=bash disable=SC2016,SC2034,SC2154

sample[timeout]='-t 1h'
effect_timeout() { launch 'exec sleep 99' '-t 20ms' && soon attempt_failed; }
sample[retries]='--retries 2'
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
sample[stop-main]=--stop-main
effect_stop-main() {
  launch "trap 'kill -USR1 \$!; wait; exit' TERM HUP; (trap 'say orderly; exit' USR1; $until_stopped) & wait" &&
    hears up && bg-kill "$id" >/dev/null && hears orderly
}
sample[persist]=--persist
effect_persist() { launch pause && bg-kill --shutdown --owner "$(value owner)" &>/dev/null && is "$id" status running; }
sample[durable]=--durable
effect_durable() { launch 'say up; pause' && hears up && is "$id" durable true && [[ -s $BG_HOME/durable/$id ]]; }
