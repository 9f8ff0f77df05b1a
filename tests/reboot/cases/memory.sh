# shellcheck shell=bash disable=SC2016
# The kernel kills one process of a durable task for memory. The task's outcome is what its command
# makes of that, and the queue goes on.

linger on
bg-queue night --durable
# It keeps its endless line in memory, and is the kernel's first choice.
hog='echo 1000 >/proc/self/oom_score_adj; exec tail /dev/zero'
bg-run -n survivor -q night sh -c 'gate survivor; sh -c "$0"; echo "hog: $?"; gate on' "$hog"
bg-run -n victim -q night sh -c "gate victim; $hog"
bg-run -n next -q night echo went on
for name in survivor victim; do in_own_scope $name; done
supervisor=$(value survivor supervisor_pid)

# Systemd must have heard of the kill before the task goes on, or it would have no time to react.
heard_of() { journalctl --quiet --grep "bg-$(value "$1" id)-.*killed by the OOM killer"; }

release survivor
eventually heard_of survivor
alive "$supervisor"
release on victim
eventually has next status completed
same 'The survivor' "$(value survivor 'status, attempt')" 'completed|1'
same 'What it saw' "$(bg-logs "$(value survivor id)" | grep hog:)" 'hog: 137'
same 'The victim' "$(value victim 'status, reason, signal, attempt')" 'failed|signaled|SIGKILL|1'
[[ $(value victim error) == *'OOM killer chose a process of this task' ]]
same 'Kills for memory' "$(grep oom_kill /proc/vmstat)" 'oom_kill 2'
