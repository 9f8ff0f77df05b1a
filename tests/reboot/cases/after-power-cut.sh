# shellcheck shell=bash disable=SC2154

touch rebooted
for name in finished active first second third retried batch ordinary delayed last; do
  printed=id_$name
  same "The ID of $name" "$(value $name id)" "${!printed}"
done

bg-status
same 'Before the revival' "$(states)" "finished:exited active:lost first:waiting second:waiting \
third:waiting retried:waiting batch:waiting ordinary:lost delayed:waiting last:waiting"
not pgrep bg-supervisor

same 'Revived' "$(bg-resume | xargs)" \
  "$id_first $id_second $id_third $id_retried $id_batch $id_delayed $id_last"
bg-wait -t 120 "$id_first" "$id_second" "$id_third" "$id_retried" "$id_batch" "$id_last"
same 'The queue' "$(xargs <order)" 'active first second third last-kept-secret-piped-secret'
same 'The tries' "$(xargs <tries) $(value retried attempt)" 'try try 2'
same 'The items' "$(sort items | xargs)" '1 2 2 3 4 4 5'
same 'The delay' "$(value delayed 'phase, not_before')" "waiting|$due"

bg-kill "$id_delayed"
same 'Stored environments' "$(ls "$BG_HOME/durable")" ''
exits 1 grep -rlaE '(kept|piped)-secret' "$BG_HOME"
same 'The integrity check' "$(sql 'PRAGMA integrity_check')" ok
