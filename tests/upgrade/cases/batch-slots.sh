# shellcheck shell=bash disable=SC2016
# Since: 43b8983
# A batch that waits through an upgrade gives each item a slot of the queue, and old and new
# supervisors share out those slots with it.

# It fails if another has its slot.
cat >use-gpu <<'END'
#!/bin/sh
exec flock --nonblock "gpu-$GPU" sh -c 'echo "$GPU" >"$0.gpu"; gate "$0"; echo "$0"' "$1"
END
chmod +x use-gpu
has_gpu() { await grep -qx "$2" "$1.gpu"; }

bg-queue gpu --slots x,y --slot-env GPU
first=$(bg-run -n first -q gpu ./use-gpu first)
second=$(bg-run -n second -q gpu ./use-gpu second)
waiting=$(printf '%s\n' a b c | bg-run -n waiting -q gpu --each - -j 2 ./use-gpu)
behind=$(bg-run -n behind -q gpu ./use-gpu behind)
held=$(printf '%s\n' d e | bg-run -n held -q gpu --hold --each - -j 1 ./use-gpu)

upgrade_keeping "$waiting" "$held"
supervised_by old "$first" "$second" "$waiting" "$behind" "$held"

release first
has_gpu a x
items_are "$waiting" 'running waiting waiting'

# The release knows nothing of a batch that wants more, so its own task is next.
release second
has_gpu behind y
release behind
ends "$behind" 'completed exited 0' behind
release a
has_gpu b x
has_gpu c y
release c b
ends "$waiting" 'completed exited 0' $'a\nb\nc'

bg-edit "$held" --release --jobs 2
has_gpu d x
has_gpu e y
last=$(bg-run -n last -q gpu ./use-gpu last)
is "$last" phase waiting
release e
has_gpu last y
release d last
ends "$held" 'completed exited 0' $'d\ne'
ends "$last" 'completed exited 0' last
ends "$first" 'completed exited 0' first
ends "$second" 'completed exited 0' second
