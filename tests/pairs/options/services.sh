# shellcheck shell=bash disable=SC2016,SC2034,SC2154

sample[restart]='--restart on-failure'
effect_restart() { launch 'say try; exit 1' && hears try && hears try; }
sample[watch]='--watch there'
effect_watch() { launch 'say try; pause' && hears try && touch there/new && hears try; }
sample[ready]='--ready ${line:-begun}'
effect_ready() { line=later launch 'say up; pause; echo later; pause' && becomes_ready; }
sample[ready-cmd]='--ready-cmd true'
effect_ready-cmd() { launch "say up; pause; touch $here/up; pause" '--ready-cmd "test -e $here/up"' && becomes_ready; }
sample[ready-timeout]='--ready-timeout 1h' company[ready-timeout]=ready
effect_ready-timeout() { line=never launch 'exec sleep 99' '--ready-timeout 20ms' && soon attempt_failed; }
