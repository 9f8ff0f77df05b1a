# shellcheck shell=bash disable=SC2016
# With KillUserProcesses=yes a logout kills an ordinary task, and not a durable one.

# Without lingering, the manager goes too, and the task waits for a revival.
linger off
login 'on_terminal "bg-run -n held --durable --hold true" >receipt; in_own_scope held'
grep 'lingering is off' receipt
eventually manager_is inactive
not alive "$(value held supervisor_pid)"
bg-status
same 'Without lingering' "$(value held 'status, phase, supervisor_pid')" 'running|waiting|'

linger on
login 'bg-resume
  bg-run -n ordinary gate never
  on_terminal "bg-run -n durable --durable gate go" >receipt
  grep "/session-.*scope" "/proc/$(value ordinary pid)/cgroup"'
grep -x ' *durable: *yes' receipt
was_terminated ordinary
in_own_scope durable
in_own_scope held
release go
bg-edit "$(value held id)" --release
bg-wait -t 120 "$(value durable id)" "$(value held id)"
same 'The attempts' "$(value durable attempt)" 1
