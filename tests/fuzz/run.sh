# shellcheck shell=bash disable=SC2154
# ./dev test fuzz [SECONDS [TARGET...]]: without SECONDS, each target makes a fixed number of runs
# from its seeds, with a fixed random seed. With them, all search at once, and keep what they learn.

need clang libclang-rt-dev llvm
compile fuzz bg-fuzz
fuzzer=$root/build/fuzz/tests/fuzz/bg-fuzz
targets=("${@:2}")
((${#targets[@]} > 0)) || mapfile -t targets < <("$fuzzer")
if (($# > 0)); then
  [[ $1 =~ ^[1-9][0-9]*$ ]] || { say "'$1' is not a number of seconds"; exit 2; }
  work=$root/build/fuzz/long limits=(-max_total_time="$1")
else
  work=$root/build/fuzz/short limits=(-seed=1 -runs=3000 -reload=0)
  rm -rf "$work"
fi

fuzz() {
  mkdir -p "$work/$1/corpus"
  cd "$work/$1" || return
  if BG_FUZZ_TARGET=$1 BG_FUZZ_CORPUS=corpus nice -n 19 "$fuzzer" "${limits[@]}" -max_len=512 \
    -timeout=120 -print_funcs=0 -artifact_prefix="$PWD/" corpus >log 2>&1; then
    echo "$1: $(tail -n 1 log)"
  else
    printf '%s\n' "$1: FAILED" "$(grep -v '^#[0-9]' log | tail -n 70)" \
      "To repeat it: BG_FUZZ_TARGET=$1 $fuzzer FILE"
    return 1
  fi
}

pids=() failures=0
for target in "${targets[@]}"; do
  fuzz "$target" &
  pids+=($!)
done
for pid in "${pids[@]}"; do wait "$pid" || failures=$((failures + 1)); done
((${#pids[@]} > 0 && failures == 0))
