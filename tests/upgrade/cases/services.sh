# shellcheck shell=bash disable=SC2016
# Since: 43b8983
# Services get ready, restart and stop under their old supervisors, for old and new dependents.

is_ready() { await row "$1" 'attempt, ready_time NOTNULL' "$2|1"; }

db=$(bg-run -n db --restart on-failure --retry-delay 1ms --ready '^up' -c 'gate boot; echo up; gate crash 1')
api=$(bg-run -n api --after-ready db --restart always --ready-cmd 'test -e api.pid' \
  --stop-cmd 'echo stop >>stops; kill $BG_PID' -c 'echo serving; echo $$ >api.pid; exec gate never')
cache=$(bg-run -n cache --ready '^up' -c 'echo up; gate cache')
held=$(bg-run -n held --after-ready cache --hold echo unchanged)
is_ready "$cache" 1
await row "$held" blockers 1

upgrade_keeping "$db" "$api" "$cache" "$held"
supervised_by old "$db" "$api" "$cache" "$held"
client=$(bg-run -n client --after-ready api echo connected)
is "$client" phase waiting
release boot
bg-wait --owner onlooker --ready -t 30 "$api"
ends "$client" 'completed exited 0' connected

release crash boot
is_ready "$db" 2
bg-restart api
is_ready "$api" 2
says "$api" $'serving\nserving'
same "The second attempt" "$(bg-logs --attempt 2 db)" up
supervised_by old "$db" "$api"

# A need that was met stays met.
bg-kill cache
bg-edit held --release -- echo edited
ends "$held" 'completed exited 0' edited
ends "$cache" 'killed user null' up

bg-kill api db
not alive "$(<api.pid)"
ends "$api" 'killed user null' $'serving\nserving'
ends "$db" 'killed user null' $'up\nup'
same "The stop script's runs" "$(wc -l <stops)" 2

# The stored recipes bring the stack back.
new_api=$(bg-resume api)
new_db=$(field "$db" rerunAs)
same "The new api" "$(field "$new_api" phase restart afterReady)" "waiting always [\"$new_db\"]"
release boot
says "$new_api" serving
bg-kill api db
ends "$new_db" 'killed user null' up
