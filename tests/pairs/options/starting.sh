# shellcheck shell=bash disable=SC2016,SC2034,SC2154

sample[after]='--after $completed'
effect_after() { launch 'say ran' '--after $(blocker 0)' && waits_for proceed; }
sample[after-end]='--after-end $completed'
effect_after-end() { launch 'say ran' '--after-end $(blocker 1)' && waits_for proceed; }
sample[after-ready]='--after-ready $completed'
effect_after-ready() { launch 'say ran' '--after-ready $(blocker 0)' && waits_for proceed; }
sample[no-after]=--no-after company[no-after]=rerun
effect_no-after() { old+=(--after-end "$never") && launch 'say ran' && hears ran; }
sample[hold]=--hold
effect_hold() { launch 'say ran' && is "$id" held true && waits_for bg-edit "$id" --release; }
sample[delay]='--delay 1ms'
effect_delay() { launch 'say ran' '--delay 1h' && waits_for bg-edit "$id" --delay 0; }
sample[at]='--at now'
effect_at() { launch 'say ran' "--at 'tomorrow 23:00'" && waits_for bg-edit "$id" --at now; }
