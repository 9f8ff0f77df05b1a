# shellcheck shell=bash

touch rebooted-schedule
sleep 10 # However quick the boot was, two due times pass.
bg-resume
completes() { bg-status --status completed --field name | grep -qx cut; }
eventually completes
same 'Lost runs' "$(bg-status --status failed --field reason)" lost
same 'Schedules' "$(bg-status --status running --field name)" cut
bg-status --status completed --json | grep -Eq '"missedRuns": ?[1-9]'
bg-kill cut
same 'Stored environments' "$(ls "$BG_HOME/durable")" ''
