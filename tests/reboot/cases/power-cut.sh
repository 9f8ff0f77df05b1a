# shellcheck shell=bash disable=SC2016
# The power goes with tasks in every state. ext4 commits only when it is asked to.

# The tasks sync their own notes, so that a second run of one would show.
printf '%s\n' '#!/bin/sh' 'echo "$2" >>"$1"; sync "$1" .' >note
chmod +x note
seq 5 >list
sync

export SECRET=kept-secret
start finished --durable true
bg-wait "$(value finished id)"
bg-queue night --durable
start active -q night -c './note order active; gate never'
for name in first second third; do start $name -q night ./note order $name; done
start retried --durable --retries 1 -c './note tries try; test -e rebooted || gate never'
start batch --durable --each list -j 2 -c './note items $1; test -e rebooted || gate $1'
start ordinary gate never
start delayed --durable --delay 1h true
echo "keep due=$(value delayed not_before)" >&3

release 1 3
eventually grep -q 2 items
eventually grep -q 4 items
eventually test -s order -a -s tries

# Nothing but bg syncs after this one, and the cut follows its ID at once.
start last -q night --stdin - -c './note order "last-$SECRET-$(cat)"' <<<piped-secret
echo cut >&3
gate never
