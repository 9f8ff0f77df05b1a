# shellcheck shell=bash
# Until: b5e6407
# An old supervisor would record an interrupted task as lost, so none may share a queue with one.
# Anywhere else, a durable task goes on beside it.

old_active=$(bg-run -n old-active -q line gate first)
old_waiting=$(bg-run -n old-waiting -q line echo old)

upgrade

# refused CODE COMMAND...
refused() {
  exits "$1" "${@:2}" 2>refusal
  grep -q -e "Cannot use --durable .*$old_active.* earlier release" refusal ||
    fail "${*:2} said: $(<refusal)"
}

refused 125 bg-run -q line --durable true
refused 1 bg-queue line --durable
same "Tasks after the refusals" "$(sql 'SELECT count(*) FROM tasks')" 2
same "Durable queues after the refusals" "$(sql 'SELECT count(*) FROM queues WHERE durable')" 0
same "Environments after the refusals" "$(find "$BG_HOME" -path '*/durable/*')" ''

durable=$(WORD=kept bg-run -n new-durable -q other --durable --hold printenv WORD)
lose "$durable"

# The old supervisors end, and pass on their slot, while the durable task has none.
behind=$(bg-run -n new-behind -q line gate second)
release first
await row "$old_waiting" status completed
same "The interrupted task" "$(field "$durable" status phase supervisorPid)" 'running waiting null'
ends "$old_active" 'completed exited 0' ''
ends "$old_waiting" 'completed exited 0' old

same "Revived" "$(bg-resume)" "$durable"
bg-edit "$durable" --release
ends "$durable" 'completed exited 0' kept

# With the old tasks gone, the queue may be durable.
bg-queue line --durable
await row "$behind" durable 1
release second
ends "$behind" 'completed exited 0' ''
