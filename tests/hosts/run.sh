# shellcheck shell=bash disable=SC2154
# ./dev test hosts [HOST...] [ARGS]: tests in the real agent hosts, against a scripted model.
# ARGS go to node's test runner, as in: --test-name-pattern=Esc
#   BG_REPEAT=20     runs each test 20 times
#   BG_TEST_BIN=DIR  tests these executables, and compiles nothing
#   BG_TEST_KEEP=1   keeps each test's folder, with the model's requests in requests.jsonl
#   BG_TEST_PATIENCE=15  fails a wait after 15 seconds, not 60

# shellcheck source=/dev/null
source "$root/tests/support/node.sh"
need iproute2 git
prepare_suite "$root/tests/hosts"

files=() options=()
for word; do
  if [[ $word == -* ]]; then
    options+=("$word")
  elif [[ -f $word.test.ts ]]; then
    files+=("$word"*.test.ts)
  else
    say "there are no tests for the host '$word'"
    exit 2
  fi
done
((${#files[@]} > 0)) || files=(*.test.ts)

# Only loopback, so that no host reaches its maker; and no process outlives the run.
PATH=$PATH:/usr/sbin unshare --map-root-user --net --pid --kill-child --mount-proc \
  bash -c 'ip link set lo up && "$@"; exit' - \
  "${node_test[@]}" "${options[@]}" "${files[@]}"
