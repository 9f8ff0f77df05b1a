# shellcheck shell=bash disable=SC2016
# Since: 43b8983
# Tasks in every state go through an upgrade, and their old supervisors alone bring them to an end.

delivered=$(bg-run -n delivered echo early)
bg-wait "$delivered"
echo "$delivered" >>"$RECEIVED"
undelivered=$(bg-run -n undelivered -c 'echo unread; exit 4')
await row "$undelivered" pending 1

active=$(bg-run -n active -c 'echo before; gate active; echo after; echo 42 >"$BG_RESULT_FILE"')
failing=$(bg-run -n failing -c 'echo doomed; gate failing 3')
dependent=$(bg-run -n dependent --after "$active" echo followed)
stranded=$(bg-run -n stranded --after "$failing" echo never)
hooked=$(bg-run -n hooked --on-complete 'echo "$BG_TASK_ID" >>"$RECEIVED"; cat >hook.xml' gate hooked)
retrying=$(bg-run -n retrying --retries 2 -c 'echo try >>tries; gate "try-$(wc -l <tries)" 5')

first=$(bg-run -n first -q line -c 'gate first; echo first >>order')
second=$(bg-run -n second -q line -c 'echo second >>order')
urgent=$(bg-run -n urgent -q line --priority 1 -c 'echo urgent >>order')

upgrade
supervised_by old "$active" "$dependent" "$hooked" "$retrying" "$first" "$second"
for id in "$dependent" "$stranded" "$second" "$urgent"; do is "$id" phase waiting; done

release first
ends "$first" 'completed exited 0' ''
ends "$urgent" 'completed exited 0' ''
ends "$second" 'completed exited 0' ''
same "The queue's order" "$(xargs <order)" 'first urgent second'

release active failing
ends "$active" 'completed exited 0' $'before\nafter'
same "The result" "$(bg-result "$active")" 42
ends "$dependent" 'completed exited 0' followed
ends "$failing" 'failed exited 3' doomed
ends "$stranded" 'failed dependency null' ''

release hooked
ends "$hooked" 'completed exited 0' ''
await row "$hooked" notified 1
grep -q '<status>completed</status>' hook.xml

for attempt in 1 2 3; do
  reaches "$retrying" active $attempt
  release try-$attempt
done
await row "$retrying" 'status, exit_code, attempt' 'failed|5|3'
same "The attempts" "$(wc -l <tries)" 3

ends "$delivered" 'completed exited 0' early
ends "$undelivered" 'failed exited 4' unread
