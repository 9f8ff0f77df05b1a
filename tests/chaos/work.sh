#!/bin/bash
# work.sh SECONDS CODE PLACES DEPENDENCY LINES USER: what every task and item runs. It leaves evidence
# in the current folder. Its locks last exactly as long as any of its processes.

me=$BG_TASK_ID${BG_ITEM_NUMBER:+-$BG_ITEM_NUMBER}
echo "$BG_TASK_ID" >>ran
[[ -z $RESUMED ]] || echo "$BG_TASK_ID" >>resumed

claim() {
  exec {lock}>"locks/$1"
  flock -n "$lock" || echo "$2" >>broken
}

claim "$me" "twice: $me runs beside its earlier attempt"
# A batch has slots of its own, unless its queue lends them, as $LENT.
group=$QUEUE
[[ -z $BG_ITEM_NUMBER || $QUEUE == gpu ]] || group=$BG_TASK_ID
[[ $QUEUE != gpu || $LENT == "${BG_SLOT:-none}" ]] || echo "slot variable: $me has $LENT for $BG_SLOT" >>broken
for slot in ${BG_SLOT//,/ }; do
  ((slot <= $3)) || echo "limit: $me has slot $slot of $3" >>broken
  claim "$group-slot-$slot" "slot${BG_ITEM_NUMBER:+ of an item}: $me shares $slot in $group"
done
# A rerun may wait for a rerun of $4, which the checks see to.
[[ $4 == - ]] || for needed in $(bg-status --field after "$BG_TASK_ID" | grep -oE 'b[0-9a-f]{8}'); do
  bg-status --field status "$needed" | grep -vx completed | sed "s/^/order: $me runs, and $needed is /" >>broken
done

echo up
seq "$5"
setsid sleep "$1" &
wait $! || exit 9
# Only the odd items fail, so that a resumption has some to pass over.
(($2 == 0 || ${BG_ITEM_NUMBER:-1} % 2 == 0)) || exit "$2"
echo "whole$BG_ITEM_NUMBER"
touch "done/$me"
