# shellcheck shell=bash disable=SC2154
# ./dev test chaos [SECONDS [SEED]]

need python3
[[ -n ${BG_TEST_BIN:-} ]] || compile release
PATH=${BG_TEST_BIN:-$build/bin}:$PATH
python3 -B "$root/tests/chaos/chaos.py" --sabotage --seconds 2
python3 -B "$root/tests/chaos/schedules.py" --seconds 4 --seed "${2:-$RANDOM}"
python3 -B "$root/tests/chaos/chaos.py" --seconds "${1:-25}" --seed "${2:-$RANDOM}"
