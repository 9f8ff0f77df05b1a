# shellcheck shell=bash disable=SC2016
# Since: 43b8983
# The new tools talk to an old bg-terminal, and an old supervisor starts the new one.

echoing='echo ready; while read -r line; do echo "got $line"; done'
piped=$(bg-run -n piped -i -c "$echoing")
typed=$(bg-run -n typed -i --pty -c "$echoing")
restarted=$(bg-run -n restarted -i --pty -c "$echoing")
held_piped=$(bg-run -n held-piped --hold -i -c "$echoing")
held_typed=$(bg-run -n held-typed --hold -i --pty -c "$echoing")
for id in "$piped" "$typed" "$restarted"; do printed "$id" ready; done

upgrade
supervised_by old "$piped" "$typed" "$restarted" "$held_piped" "$held_typed"
bg-edit --release "$held_piped" "$held_typed"
bg-restart "$restarted"

on_screen() { bg-logs --screen "$1" | grep -qx "$2"; }

for id in "$piped" "$held_piped"; do
  says "$id" ready
  bg-send "$id" one
  echo two | bg-send "$id" -
  bg-send "$id" --eof
  ends "$id" 'completed exited 0' $'ready\ngot one\ngot two'
done
for id in "$typed" "$held_typed" "$restarted"; do
  await on_screen "$id" ready
  bg-send "$id" one
  await on_screen "$id" 'got one'
  bg-send "$id" --eof
  await row "$id" 'status, bytes_unsaved' 'completed|0'
  same "The end of $(value "$id" name)" "$(bg-logs --plain -n 3 "$id" | xargs)" 'ready one got one'
done
