# shellcheck shell=bash disable=SC2016
# Since: 43b8983
# An agent's conversation begins before an upgrade, and hears of each of its tasks once after it.

export CLAUDE_CODE_SESSION_ID=talk
mkdir .git

# hook EVENT
hook() { bg-hook --plugin --host codex <<<"{\"session_id\":\"talk\",\"cwd\":\"$PWD\",\"hook_event_name\":\"$1\"}"; }
task_ids() { sed -n 's|.*<task-id>\(.*\)</task-id>.*|\1|p'; }

# tool NAME ARGUMENTS FILTER: one call, to a server of its own.
tool() {
  local reply input
  coproc mcp { bg-mcp; }
  input=${mcp[1]}
  echo "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"$1\",\"arguments\":$2}}" >&"$input"
  read -r -t 30 -u "${mcp[0]}" reply
  exec {input}>&-
  jq -r ".result | .structuredContent // error(.content[0].text) | $3" <<<"$reply"
}

unheard=$(tool bg_run '{"name":"unheard","command":"echo broken; exit 3","triggerOnCompletion":false}' .task.id)
build=$(tool bg_run '{"name":"build","command":"echo built; gate build"}' .task.id)
each=$(tool bg_run '{"name":"each","command":"gate $1; echo $1","each":["a","b"],"jobs":2}' .task.id)
service=$(tool bg_run '{"name":"server","command":"echo up; gate never","restart":"always"}' .task.id)
watcher=$(tool bg_run '{"name":"watcher","command":"gate never"}' .task.id)
lasting=$(tool bg_run '{"name":"lasting","command":"gate lasting","persist":true}' .task.id)
await row "$unheard" pending 1
says "$service" up

upgrade_keeping "$unheard" "$service"
supervised_by old "$build" "$each" "$service" "$watcher" "$lasting"
same "The conversation's tasks" "$(tool bg_status '{}' '.tasks | map(.name) | sort | join(" ")')" \
  'build each lasting server unheard watcher'

context=$(hook UserPromptSubmit | jq -r .hookSpecificOutput.additionalContext)
same "The news at the next prompt" "$(task_ids <<<"$context" | tee -a "$RECEIVED")" "$unheard"
grep -q broken <<<"$context"

release build
await row "$build" pending 1
same "The news at the turn's end" "$(hook Stop | jq -r .reason | task_ids | tee -a "$RECEIVED")" "$build"

# Its tasks have no project, and their names still reach them from inside one.
release b a
same "The batch" "$(tool bg_wait '{"taskId":"each"}' .task.status)" completed
await row "$each" notified 1
echo "$each" >>"$RECEIVED"
same "An item" "$(tool bg_logs '{"taskId":"each","item":2}' .text)" b
same "The killed task" "$(tool bg_kill '{"taskId":"server"}' .task.id)" "$service"
ends "$service" 'killed user null' up
echo "$service" >>"$RECEIVED" # The reply of bg_kill is its notification.

hook SessionEnd
ends "$watcher" 'killed shutdown null' ''
release lasting
ends "$lasting" 'completed exited 0' ''
context=$(hook UserPromptSubmit | jq -r .hookSpecificOutput.additionalContext)
grep -q "$watcher" <<<"$context"
task_ids <<<"$context" >>"$RECEIVED"
grep -qx "$lasting" "$RECEIVED"
