# shellcheck shell=bash disable=SC2016
# The kernel enforces --memory in a scope that the user's systemd delegates, on a machine with swap.

# Without linger, a scope would end at logout.
linger off
bg-run -n sampled --memory 40M true
eventually has sampled status completed
same 'With no manager' "$(value sampled memory_enforcer)" sampling

linger on
sudo sh -c 'fallocate -l 100M /swap && chmod 600 /swap && mkswap -q /swap && swapon /swap'
trap 'sudo swapoff /swap' EXIT
group_of() { cat "/proc/$(value "$1" "$2")/cgroup"; }
kills() { grep oom_kill /proc/vmstat | cut -d ' ' -f 2; }
before=$(kills)

bg-run -n neighbour --memory 40M sh -c 'echo "${INVOCATION_ID-none}"; gate neighbour'
# It would fit with the swap, and its shell makes nothing of the kill.
bg-run -n leak --memory 40M --retries 1 \
  sh -c 'bg-run -n inner gate inner; head -c 70M /dev/zero | tail >/dev/null; sleep 999'
eventually has leak status failed
same 'The leak' "$(value leak 'reason, attempt, memory_enforcer, error')" \
  'memory|2|kernel|Out of memory: it reached 40 MiB, and the limit set by --memory is 40 MiB'
exits 137 bg-wait "$(value leak id)"
[[ $(group_of neighbour supervisor_pid) == *.scope/supervisor ]]
[[ $(group_of neighbour pid) == *.scope/bg-attempt-* ]]
same 'Tasks from inside' "$(value inner status | xargs)" 'running running'
for id in $(value inner id); do
  [[ $(<"/proc/$(bg-status --field pid "$id")/cgroup") == */bg-$id-*.scope ]]
  bg-kill "$id"
done

printf '%s\n' 20M 70M 20M 20M >list
bg-run -n batch --memory 40M -j 2 --each list -c 'head -c $1 /dev/zero | tail >/dev/null; true'
eventually has batch status failed
same 'The items' "$(sql 'SELECT status, substr(error, 1, 13) FROM items ORDER BY n' | xargs)" \
  'completed| failed|Out of memory completed| completed|'
(($(kills) >= before + 3))

# Files in the cache are dropped, and kill nobody.
bg-run -n cache --memory 20M dd if=/dev/zero of=big bs=1M count=40
eventually has cache 'end_time NOTNULL' 1
same 'The writer' "$(value cache status)" completed

release neighbour
eventually has neighbour status completed
same 'Its environment' "$(bg-logs "$(value neighbour id)")" "${INVOCATION_ID-none}"
no_scopes() { ! compgen -G "/sys/fs/cgroup/user.slice/*/user@$UID.service/*/bg-*"; }
eventually no_scopes
