# shellcheck shell=bash
# Until: b5e6407
# What an old supervisor would misread is refused by name, until its task has ended.

old_active=$(bg-run -n old-active -q line gate first)
old_waiting=$(bg-run -n old-waiting -q line echo unchanged)

upgrade

# refused CODE FEATURE OLD-TASK COMMAND...
refused() {
  exits "$1" "${@:4}" 2>refusal
  grep -q -e "Cannot use $2 .*$3.* earlier release" refusal || fail "${*:4} said: $(<refusal)"
}

behind=$(bg-run -n new-behind -q line echo behind)
outside=$(bg-run -n new-outside --hold echo outside)
refused 1 bg-edit "$old_waiting" bg-edit "$old_waiting" -- echo changed
refused 1 bg-edit "$old_active" bg-edit "$old_active" --name other
refused 1 bg-edit "$old_active" bg-edit "$behind" --hold
refused 1 bg-edit "$old_active" bg-edit "$outside" --queue line
refused 1 --slots "$old_active" bg-queue line --slots a,b
refused 1 --slot-env "$old_active" bg-queue line --slot-env GPU
refused 125 --hold "$old_active" bg-run -q line --hold true
refused 125 --weight "$old_active" bg-run -q line -j 2 --weight 2 true
refused 125 --each "$old_active" bg-run -q line --each /dev/null true
refused 125 --after-end "$old_active" bg-run -q line --after-end "$outside" true
refused 125 --after-end "$old_waiting" bg-run --after-end "$old_waiting" true
same "Tasks after the refusals" "$(sql 'SELECT count(*) FROM tasks')" 4
same "The queue after the refusals" "$(sql 'SELECT jobs, slots, slot_env FROM queues')" '1||'

release first
ends "$old_waiting" 'completed exited 0' unchanged
ends "$behind" 'completed exited 0' behind

bg-queue line --slots a,b --slot-env GPU
bg-edit "$outside" --release --queue line --weight 2 --after-end "$old_waiting" -- printenv GPU
ends "$outside" 'completed exited 0' a,b
again=$(bg-restart "$old_waiting")
ends "$again" 'completed exited 0' unchanged
