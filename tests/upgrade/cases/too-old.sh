# shellcheck shell=bash disable=SC2016
# Until: b5e6407
# A store is left as it is while a task of 0.1 lives. Once none does, it opens whole.

ending=$(bg-run -n ending -q line -c 'echo before; gate ending; echo after')
next=$(bg-run -n next -q line echo next)
endless=$(bg-run -n endless -c 'setsid gate never & echo $! >child; wait')
waiting=$(bg-run -n waiting --delay 1h echo never)
lost=$(bg-run -n lost -c 'gate never & echo $! >orphan; wait')
await test -s child
await test -s orphan
coproc server { exec bg-mcp; }
# shellcheck disable=SC2154
await asleep "$server_PID"
schema >released.schema

replace_files
lose "$lost"

# refused COMMAND...
refused() {
  not "$@" 2>refusal
  grep -q "tasks of bg 0.1 still run.*$endless" refusal || fail "$* said: $(<refusal)"
  schema | diff released.schema -
}
refused bg-status
refused bg-run touch ran

echo '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"bg_run","arguments":{"command":"touch ran"}}}' >&"${server[1]}"
read -r -t 30 -u "${server[0]}" reply
[[ $reply == *'different releases. Restart'* ]] || fail "The old bg-mcp answered: $reply"

release ending
await row "$next" 'end_time NOTNULL' 1
await not alive "$(value "$next" supervisor_pid)"
refused bg-status
eval "$(sed 's/.*stop them with: //' refusal)"
for id in "$endless" "$waiting"; do await not alive "$(value "$id" supervisor_pid)"; done
not alive "$(<child)"

migrate
ends "$ending" 'completed exited 0' $'before\nafter'
ends "$next" 'completed exited 0' next
ends "$endless" 'killed user null' ''
ends "$waiting" 'killed user null' ''
ends "$lost" 'failed lost null' ''
not alive "$(<orphan)"
test ! -e ran

again=$(bg-run --rerun "$next")
ends "$again" 'completed exited 0' next
