# shellcheck shell=bash disable=SC2016
# Since: 43b8983
# A stored batch is read and resumed, and running ones are edited, stopped and brought to their end.

printf '%s\n' a b c >list
stored=$(bg-run -n stored --each list -j 2 -c 'echo "$1" >>stored.ran; echo "out $1"; echo "err $1" >&2
  test "$1" != b || test -e mended')
stranded=$(bg-run -n stranded --after "$stored" echo followed)
retried=$(bg-run -n retried --each list --retries 1 -c 'echo "$1"; test -e "$1.tried" || ! touch "$1.tried"')
running=$(bg-run -n running --each list -j 1 -c 'echo "$1 begins"; gate "$1"; echo "$1 ends"')
doomed=$(bg-run -n doomed --each list -j 1 -c 'echo "$1" >>doomed.ran
  test "$1" = a || test -e mended || { echo $$ >item.pid; gate never; }; echo "$1"')
for id in "$stored" "$stranded" "$retried"; do await row "$id" pending 1; done
await test -s item.pid
says "$running" 'a begins'
bg-status --items "$stored" --json >items.json

upgrade_keeping "$stored" "$stranded" "$retried" "$running"
supervised_by old "$running" "$doomed"
same "The stored items" "$(bg-status --items "$stored" --json | jq -c '.items[] | [.n, .status, .endTime]')" \
  "$(jq -c '.items[] | [.n, .status, .endTime]' items.json)"
same "One stream" "$(bg-logs --stderr "$stored" | xargs)" 'err a err b err c'
same "One item" "$(bg-logs --item 2 --stdout "$stored")" 'out b'
exits 1 bg-logs --item 1 --attempt 2 "$retried" 2>refusal
grep -q 'did not keep attempts apart' refusal

# The old runner takes the edit, and a new reader follows it in the order of the list.
bg-logs --follow "$running" >followed &
follower=$!
bg-edit "$running" --jobs 3
release c b a
ends "$running" 'completed exited 0' "$(printf '%s begins\n%s ends\n' a a b b c c)"
wait $follower
bg-logs "$running" | cmp - followed

bg-kill "$doomed"
not alive "$(<item.pid)"
ends "$doomed" 'killed user 1' a
items_are "$doomed" 'completed killed waiting'

touch mended
resumed=$(bg-resume "$doomed")
ends "$resumed" 'completed exited 0' $'b\nc'
same "The items that ran" "$(xargs <doomed.ran)" 'a b b c'
same "The joined output" "$(bg-logs --joined "$doomed" | xargs)" 'a b c'
same "A second resumption" "$(bg-resume "$doomed")" "$resumed"

followed=$(bg-resume "$stranded")
ends "$followed" 'completed exited 0' followed
same "The items that ran" "$(sort stored.ran | xargs)" 'a b b c'
same "The joined stream" "$(bg-logs --joined --stdout "$stored" | xargs)" 'out a out b out c'

again=$(bg-restart "$retried")
ends "$again" 'completed exited 0' $'a\nb\nc'
same "The line" "$(field "$retried" rerunAs) $(field "$again" rerunOf)" "$again $retried"
