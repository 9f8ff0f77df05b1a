# shellcheck shell=bash
# Since: 43b8983
# A delay, a pause between attempts and a timeout begin before an upgrade, and run out after it.

delayed=$(bg-run -n delayed --delay 2s echo late)
freeze "$delayed"
pausing=$(bg-run -n pausing --retries 1 --retry-delay 2s -c 'test -e tried || { touch tried; exit 1; }')
reaches "$pausing" waiting 1
freeze "$pausing"
slow=$(bg-run -n slow --timeout 2s gate never)
freeze "$slow"

upgrade
supervised_by old "$delayed" "$pausing" "$slow"
same "The phases" "$(bg-status --field phase "$delayed" "$pausing" "$slow" | xargs)" \
  'waiting waiting active'
for id in "$delayed" "$pausing" "$slow"; do thaw "$id"; done

ends "$delayed" 'completed exited 0' late
row "$delayed" 'start_time - create_time >= 1990' 1
await row "$pausing" 'status, exit_code, attempt' 'completed|0|2'
ends "$slow" 'failed timeout null' ''
