# shellcheck shell=bash disable=SC2154
# ./dev test upgrade [CASE...]: runs each script of cases/ from each release to the present build,
# and then checks that the migrations of harmful/ are caught.

need git
need_to_build
need_to_test
suite=$root/tests/upgrade
folders=$("$suite/build-release.sh")
mapfile -t releases <<<"$folders"
compile release

passed=0
failed=0
report() {
  if [[ $1 == ok ]]; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
  echo "$1: $2"
  [[ $1 == ok ]] || echo "$3"
}

cases=("$@")
(($# > 0)) || mapfile -t cases < <(basename -s .sh "$suite"/cases/*.sh)
for old in "${releases[@]}"; do
  release=$(basename "$old" | cut -c 1-7)
  for name in "${cases[@]}"; do
    verdict=ok
    output=$("$suite/run-case.sh" "$old" "$build/bin" "$name" 2>&1) || verdict=FAILED
    report $verdict "$name, from $release" "$output"
  done
done

# A harmful migration counts as caught only if the case fails with the words that the file names.
(($# > 0)) || for migration in "$suite"/harmful/*.sql; do
  symptom=$(sed -n 's/^-- Caught as: //p' "$migration")
  verdict=FAILED
  output=$("$suite/run-case.sh" "${releases[0]}" "$build/bin" tasks "$migration" 2>&1) ||
    [[ $output != *"${symptom:?}"* ]] || verdict=ok
  report $verdict "${migration##*/} is caught" "Expected a failure with: $symptom"$'\n'"$output"
done

echo "upgrade: $passed passed, $failed failed"
((failed == 0))
