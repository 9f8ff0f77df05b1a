# shellcheck shell=bash disable=SC2016,SC2034,SC2154

# Without --notify, a run that completes tells nobody.
sample[every]='--every 1h --notify'
effect_every() { launch 'say ran' && hears ran && is "$id" every 1h; }
sample[tz]='--tz Asia/Tokyo' company[tz]=every
effect_tz() { launch 'say ran' && hears ran && bg-status "$id" | grep -q '^time zone *Asia/Tokyo'; }
