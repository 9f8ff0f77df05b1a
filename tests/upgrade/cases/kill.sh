# shellcheck shell=bash disable=SC2016
# Since: 43b8983
# The new bg-kill stops old tasks, active or waiting, with all their processes.

active=$(bg-run -n active -q line -c 'echo started; setsid gate never & echo $! >child; wait')
waiting=$(bg-run -n waiting -q line echo never)
next=$(bg-run -n next -q line echo next)
await test -s child

upgrade
supervised_by old "$active" "$waiting" "$next"
alive "$(<child)"
bg-kill "$waiting"
bg-kill "$active"
not alive "$(<child)"

ends "$waiting" 'killed user null' ''
ends "$active" 'killed user null' started
ends "$next" 'completed exited 0' next
