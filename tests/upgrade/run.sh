# shellcheck shell=bash disable=SC2154
# ./dev test upgrade [CASE...]: runs each script of cases/ from each release to the present build,
# and then checks that the migrations of harmful/ are caught. A line "# Since: RELEASE" or
# "# Until: RELEASE" in a case names the first or the last release that it is for.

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

# age RELEASE: its line in the list.
age() { grep -n "^$1" "$suite/releases" | cut -d : -f 1; }

# is_for CASE RELEASE
is_for() {
  local since until
  since=$(sed -n 's/^# Since: //p' "$suite/cases/$1.sh")
  until=$(sed -n 's/^# Until: //p' "$suite/cases/$1.sh")
  (($(age "${since:-$2}") <= $(age "$2") && $(age "$2") <= $(age "${until:-$2}")))
}

cases=("$@")
(($# > 0)) || mapfile -t cases < <(basename -s .sh "$suite"/cases/*.sh)
for name in "${cases[@]}"; do
  runs=$((passed + failed))
  for old in "${releases[@]}"; do
    release=$(basename "$old" | cut -c 1-7)
    is_for "$name" "$release" || continue
    verdict=ok
    output=$("$suite/run-case.sh" "$old" "$build/bin" "$name" 2>&1) || verdict=FAILED
    report $verdict "$name, from $release" "$output"
  done
  ((passed + failed > runs)) || report FAILED "$name" "It is for no release"
done

# A harmful migration counts as caught only if the case fails with the words that the file names.
(($# > 0)) || for migration in "$suite"/harmful/*.sql; do
  symptom=$(sed -n 's/^-- Caught as: //p' "$migration")
  verdict=FAILED
  output=$("$suite/run-case.sh" "${releases[-1]}" "$build/bin" tasks "$migration" 2>&1) ||
    [[ $output != *"${symptom:?}"* ]] || verdict=ok
  report $verdict "${migration##*/} is caught" "Expected a failure with: $symptom"$'\n'"$output"
done

echo "upgrade: $passed passed, $failed failed"
((failed == 0))
