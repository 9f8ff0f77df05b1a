# shellcheck shell=bash disable=SC2016,SC2034,SC2154

sample[queue]='-q q$tried'
effect_queue() { bg-queue "q$tried" --pause &>/dev/null && launch 'say ran' && waits_for bg-queue "q$tried" --resume; }
sample[each]='--each list'
effect_each() { launch 'say $1' && hears item; }
sample[jobs]='-j 4' company[jobs]=queue
effect_jobs() {
  local combinations=2
  items 2
  launch 'say up; pause' && hears up || return
  [[ $given == *--@(each|grid)* ]] || id+=" $(bg-run -q "q$tried" sh "$job")"
  hears up
}
sample[priority]='--priority 5' company[priority]=queue
effect_priority() { launch pause && is "$id" priority 5; }
sample[slots]='--slots a,b,c,d,e,f,g,h' company[slots]=queue
effect_slots() { launch 'say $BG_SLOT' && hears 'a*'; }
sample[slot-env]='--slot-env SEAT' company[slot-env]=queue
effect_slot-env() { launch 'say $SEAT' && hears '?*'; }
sample[weight]='--weight 2' company[weight]='queue jobs'
effect_weight() { launch 'say $BG_SLOT' && hears '?,?'; }
sample[null]=-0 company[null]=each
effect_null() { printf 'one\ntwo' >list && launch 'say $1' && hears 'one two'; }
sample[placeholder]='-I @' company[placeholder]=each
effect_placeholder() {
  arguments=('<@>' '{}')
  script_arguments='"<$1>" {}' launch 'say $1 $2' && hears '<item*> {}'
}
sample[fail-fast]=--fail-fast company[fail-fast]=each
effect_fail-fast() {
  items 300
  launch "echo >>$here/ran; exit 1" && soon is "$id" status failed && (($(wc -l <ran) < 300))
}
