# shellcheck shell=bash disable=SC2016,SC2034,SC2154

env_file() { echo 'FILED="from a file"' >"$here/vars" && echo "$here/vars"; }
sample[env-file]='--env-file $(env_file)'
effect_env-file() { launch 'say $FILED' && hears 'from a file'; }
