# shellcheck shell=bash
# Nobody logs in, and no command of bg runs but the unit's.

for name in waiting4 again items; do eventually has $name 'end_time NOTNULL' 1; done
same 'The tasks' "$(states)" "running:lost waiting1:exited waiting2:exited waiting3:exited \
waiting4:exited again:exited items:exited later:waiting"
same 'Completed' "$(sql "SELECT count(*) FROM tasks WHERE status = 'completed'")" 6
same 'The error' "$(value running error)" 'Lost: its supervisor got SIGTERM, as at a shutdown'
same 'The queue' "$(xargs <order)" 'running 1 2 3 4'
same 'The tries' "$(xargs <tries)" 'try try'
same 'The items' "$(xargs <items)" '1 2 2 3'
eventually has later 'supervisor_pid NOTNULL' 1
in_own_scope later
same 'Stored environments' "$(ls "$BG_HOME/durable")" "$(value later id)"
