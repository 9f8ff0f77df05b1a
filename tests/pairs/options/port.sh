# shellcheck shell=bash disable=SC2016,SC2034,SC2154

sample[port]='--port auto'
effect_port() { launch 'say $PORT' && hears '[1-9]*' && is "$id" port "$heard"; }
