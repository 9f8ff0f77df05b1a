# shellcheck shell=bash disable=SC2154
# An old bg-mcp outlives an upgrade. Until the store is migrated, it starts new supervisors on the
# old schema. After that it answers the waits in flight, and refuses new calls.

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
brief=$(start 3 'echo brief; gate brief')
lasting=$(start 4 'echo lasting; gate lasting')
supervised_by old "$old"
supervised_by new "$brief" "$lasting"
begin_wait 5 "$brief"
begin_wait 6 "$lasting"

# This end is the first thing that new code writes, and it finds the old schema.
same "The schema's version" "$(schema_version)" "$released_version"
release brief
end_wait 5 'completed 0'
await row "$brief" notified 1

migrate
release old lasting
end_wait 2 'failed 3'
end_wait 6 'completed 0'
ends "$old" 'failed exited 3' old
ends "$brief" 'completed exited 0' brief
ends "$lasting" 'completed exited 0' lasting
await row "$old" notified 1
await row "$lasting" notified 1

if schema_changed; then
  call 7 bg_status '{}'
  call 8 bg_wait "{\"taskId\":\"$old\"}"
  call 9 bg_run '{"command":"touch ran"}'
  for number in 7 8 9; do
    refusal=$(reply $number 'select(.isError).content[0].text')
    [[ $refusal == *'is newer than this bg knows'* ]] || fail "Call $number was not refused: $refusal"
  done
  same "The number of tasks" "$(sql 'SELECT count(*) FROM tasks')" 3
else
  call 7 bg_status '{}'
  same "The number of tasks" "$(reply 7 '.structuredContent.tasks | length')" 3
fi

exec 7>&-
await not alive $server
wait $server
test ! -e ran
