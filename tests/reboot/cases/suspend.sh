# shellcheck shell=bash
# Delays count the time asleep, and a timeout does not.

# The timeout begins first, so it would also end first if either used the other's clock.
bg-run -n limited --timeout 30s gate go
bg-run -n retried --retries 1 --retry-delay 30s -c 'test -e tried || { touch tried; false; }'
bg-run -n delayed --delay 30s true
eventually has retried 'phase, attempt' 'waiting|1'
same 'Before the sleep' "$(states)" 'limited:active retried:waiting delayed:waiting'

sudo rtcwake --mode mem --seconds 32
same 'Suspends' "$(</sys/power/suspend_stats/success)" 1

bg-wait -t 120 "$(value retried id)" "$(value delayed id)"
same 'After the sleep' "$(states)" 'limited:active retried:exited delayed:exited'
release go
bg-wait -t 120 "$(value limited id)"
