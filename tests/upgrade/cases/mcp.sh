# shellcheck shell=bash disable=SC2154
# Since: 43b8983
# An old bg-mcp outlives an upgrade. It answers the waits in flight and starts no more tasks. Once
# the store is migrated, it refuses every new call.

mkfifo requests
bg-mcp <requests >replies &
server=$!
exec 7>requests

# call NUMBER TOOL ARGUMENTS [MORE-PARAMETERS]
call() {
  printf '{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":{"name":"%s","arguments":%s%s}}\n' \
    "$1" "$2" "$3" "${4:+,$4}" >&7
}
received() { jq -se "any($1)" replies; }

# reply NUMBER FILTER
reply() {
  await received ".id == $1"
  jq -r "select(.id == $1).result | $2" replies
}

# start NUMBER SCRIPT: prints the ID.
start() {
  call "$1" bg_run "{\"command\":\"$2\"}"
  reply "$1" '.structuredContent.task.id // error(.content[0].text)'
}

# begin_wait NUMBER ID: the first report of progress shows that the call has opened the store.
begin_wait() {
  call "$1" bg_wait "{\"taskId\":\"$2\"}" "\"_meta\":{\"progressToken\":$1}"
  await received ".params.progressToken == $1"
}

# end_wait NUMBER 'STATUS EXIT-CODE'
end_wait() {
  same "The answer to bg_wait" "$(reply "$1" '.structuredContent.task | "\(.status) \(.exitCode)"')" "$2"
  reply "$1" .structuredContent.task.id >>"$RECEIVED"
}

old=$(start 1 'echo old; gate old 3')
begin_wait 2 "$old"

replace_files
supervised_by old "$old"
call 3 bg_run '{"command":"touch ran"}'
refusal=$(reply 3 'select(.isError).content[0].text')
[[ $refusal == *'different releases. Restart'* ]] || fail "The launch was not refused: $refusal"

migrate
release old
end_wait 2 'failed 3'
ends "$old" 'failed exited 3' old
await row "$old" notified 1

call 4 bg_status '{}'
call 5 bg_wait "{\"taskId\":\"$old\"}"
call 6 bg_run '{"command":"touch ran"}'
for number in 4 5 6; do
  refusal=$(reply $number 'select(.isError).content[0].text')
  [[ $refusal == *'is newer than this bg knows'* ]] || fail "Call $number was not refused: $refusal"
done
same "The number of tasks" "$(sql 'SELECT count(*) FROM tasks')" 1

exec 7>&-
await not alive $server
wait $server
test ! -e ran
