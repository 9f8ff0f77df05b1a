# shellcheck shell=bash disable=SC2016
# An orderly shutdown, which follows this script, with a durable queue and the unit of bg-setup.

linger on
seq 3 >list
login 'bg-setup boot
  bg-queue night --durable
  bg-run -n running -q night -c "echo running >>order; gate never"
  for n in 1 2 3 4; do bg-run -n waiting$n -q night -c "echo $n >>order"; done
  bg-run -n again --durable --retries 1 -c "echo try >>tries; test -e tried || { touch tried; gate never; }"
  bg-run -n items --durable --each list -j 1 -c "echo \$1 >>items; test \$(wc -l <items) != 2 || gate never"
  bg-run -n later --durable --delay 1h true'
eventually test -s order -a -e tried
eventually grep -q 2 items
in_own_scope running
