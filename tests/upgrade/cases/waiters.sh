# shellcheck shell=bash
# Since: 43b8983
# An old bg-wait and an old bg-inbox are blocked during an upgrade, and still get their answers.

awaited=$(bg-run -n awaited gate awaited 7)
announced=$(bg-run -n announced --owner reader gate announced)
bg-wait "$awaited" &
waiter=$!
bg-inbox --owner reader --wait --json >inbox.json &
reader=$!
await asleep $waiter
await asleep $reader

upgrade
release awaited announced
await not alive $waiter
await not alive $reader

code=0
wait $waiter || code=$?
same "The exit code of bg-wait" $code 7
echo "$awaited" >>"$RECEIVED"

wait $reader
same "The notification" "$(jq -r '.task | "\(.id) \(.status)"' inbox.json)" "$announced completed"
echo "$announced" >>"$RECEIVED"
