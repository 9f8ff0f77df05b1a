# shellcheck shell=bash
# The machine sleeps through several due times of one schedule, and loses power during another's run.

bg-run -n often --every 10s --delay 10s true
sudo rtcwake --mode mem --seconds 42
folded() { bg-status --all --field missedRuns | grep -qx '[2-9]'; }
eventually folded
bg-kill often

bg-run -n cut --every 5s -c 'test -e rebooted-schedule || gate never'
eventually has cut phase active
echo cut >&3
gate never
