#!/bin/bash
# work.sh SECONDS CODE PLACES DEPENDENCY: what every task and item runs. It leaves evidence in the
# current folder. Its locks last exactly as long as any of its processes.

me=$BG_TASK_ID${BG_ITEM_NUMBER:+-$BG_ITEM_NUMBER}
echo "$BG_TASK_ID" >>ran

claim() {
  exec {lock}>"locks/$1"
  flock -n "$lock" || echo "$2" >>broken
}

claim "$me" "twice: $me runs beside its earlier attempt"
# A queue's slots belong to the queue, and a batch's to the batch.
group=${BG_ITEM_NUMBER:+$BG_TASK_ID}
for slot in ${BG_SLOT//,/ }; do
  ((slot <= $3)) || echo "limit: $me has slot $slot of $3" >>broken
  claim "${group:-$QUEUE}-slot-$slot" "limit: $me shares slot $slot"
done
[[ $4 == - ]] || bg-status --field status "$4" | grep -vx completed | sed "s/^/order: $me runs, and $4 is /" >>broken

echo up
setsid sleep "$1" &
wait $! || exit 9
(($2 == 0)) || exit "$2"
echo whole
touch "done/$me"
