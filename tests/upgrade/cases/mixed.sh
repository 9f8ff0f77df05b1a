# shellcheck shell=bash
# Since: 43b8983
# Old and new supervisors share a queue, and pass the turn in both directions.

old_first=$(bg-run -n old-first -q line --key only -c 'gate first; echo old-first >>order')
old_second=$(bg-run -n old-second -q line -c 'echo old-second >>order')
old_failing=$(bg-run -n old-failing gate failing 3)
old_paused=$(bg-run -n old-paused -q held --after "$old_first" echo resumed)

upgrade
new_urgent=$(bg-run -n new-urgent -q line --priority 1 -c 'echo new-urgent >>order')
new_last=$(bg-run -n new-last -q line -c 'echo new-last >>order')
new_dependent=$(bg-run -n new-dependent --after "$old_second" echo followed)
new_stranded=$(bg-run -n new-stranded --after "$old_failing" echo never)
supervised_by old "$old_first" "$old_second"
supervised_by new "$new_urgent" "$new_last" "$new_dependent" "$new_stranded"
same "The holder of the key" "$(bg-run --key only true)" "$old_first"
bg-queue held --pause

release first failing
for id in "$old_first" "$new_urgent" "$old_second" "$new_last"; do
  ends "$id" 'completed exited 0' ''
done
same "The queue's order" "$(xargs <order)" 'old-first new-urgent old-second new-last'
ends "$new_dependent" 'completed exited 0' followed
ends "$old_failing" 'failed exited 3' ''
ends "$new_stranded" 'failed dependency null' ''

is "$old_paused" phase waiting
bg-queue held --resume
ends "$old_paused" 'completed exited 0' resumed

# The new tools must also read the recipe that the release stored.
again=$(bg-run --rerun "$old_paused" --no-after)
ends "$again" 'completed exited 0' resumed
