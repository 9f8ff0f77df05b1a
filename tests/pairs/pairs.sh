# shellcheck shell=bash disable=SC2034
# Tries two options of bg-run in one launch. options/ has what is particular to each option.
#
# The task is always the script $job. It speaks to the test through a FIFO, so that what it has
# seen is known at once, whether it ran as a batch, behind a terminal or on a cluster.

declare -gA sample company
for file in "$SOURCE"/tests/pairs/{probes,options/*}.sh; do
  # shellcheck source=/dev/null
  source "$file"
done

patience=30
tried=0

# begin: a folder for one launch. Queues and keys are named after it.
begin() {
  here=$SANDBOX/work/$$-$((++tried))
  mkdir "$here" "$here/there"
  cd "$here" || return
  mkfifo said go
  exec {said}<>said {go}<>go
  { header && echo item; } >list
  printf 'given\n' >input
  job=$here/job id=
}

finish() {
  # shellcheck disable=SC2086
  [[ -z $id ]] || bg-kill --grace 0 $id &>/dev/null || true
  # A launcher that waits ends with its task.
  [[ -z ${launcher:-} ]] || { cat <&"$launcher" >>printed && exec {launcher}<&-; }
  exec {said}<&- {go}<&-
  launcher=
}

# words_of OPTION: sets `words` to its sample, after the options that it needs.
words_of() {
  words=()
  local needed
  for needed in ${company[$1]:-}; do
    [[ " $partner $option " == *" $needed "* || " ${taken:-} " == *" $needed "* ]] && continue
    eval "words+=(${sample[$needed]})"
    taken+=" $needed"
  done
  [[ $1 == "${without:-}" ]] || eval "words+=(${2-${sample[$1]}})"
}

# launch SCRIPT [WORDS]: runs SCRIPT under $option, given as WORDS or its sample, beside $partner.
# In SCRIPT, `say` speaks to `hears`, and `pause` waits for `proceed`. Fails if it is refused.
launch() {
  printf '%s\n' "say() { echo \"\$*\" >$here/said; }; pause() { read -r _ <$here/go; }" \
    "echo begun; $1" >"$job"
  local all answer taken=
  words_of "$partner" && all=("${words[@]}")
  words_of "$option" "${@:2}" && all+=(${before:+"$before"} "${words[@]}")
  [[ " ${all[*]} " == *\ @(-c|--rerun)\ * ]] || all+=(sh "$job" "${arguments[@]}")
  given=${all[*]}
  exec {launcher}< <(exec bg-run "${all[@]}" 2>&1 </dev/null)
  read -r -t 30 answer <&"$launcher" || fail "No answer from: bg-run $given"
  if [[ $answer == bg-run:* ]]; then
    refusal=$answer
    # The one pair of which a delivery mode decides, as documented. It is a warning, by both names.
    [[ $answer == *'--on-complete does not run'* ]] || ! read -r _ <&"$launcher" ||
      fail "Went on after '$answer': bg-run $given"
    return 1
  fi
  [[ $answer =~ b[0-9a-f]{8} ]] || fail "No ID in '$answer' from: bg-run $given"
  id=${BASH_REMATCH[0]}
  echo "$answer" >printed
  [[ $partner != hold ]] || bg-edit "$id" --release
}

# hears PATTERN: the task's next words match.
hears() {
  read -r -t "$patience" heard <&"$said" || return
  # shellcheck disable=SC2053
  [[ $heard == $1 ]]
}
proceed() { echo >&"$go"; }

# soon COMMAND...: as `eventually`, but only returns false.
soon() {
  local deadline=$((${EPOCHREALTIME/./} + patience * 1000000))
  until "$@" &>/dev/null; do
    ((${EPOCHREALTIME/./} < deadline)) || return
    sleep 0.01
  done
}

# names OPTION: whether the refusal names it, or an option that it needs.
names() {
  local name
  for name in "$1" ${company[$1]:-}; do [[ $refusal =~ --$name([^a-z-]|$) ]] && return; done
  false
}

# has_effect OPTION PARTNER: tries the first beside the second. Sets `refusal` if that is refused.
has_effect() {
  option=$1 partner=$2 refusal='' heard='' arguments=() old=()
  local verdict=0
  begin
  "effect_$option" || verdict=1
  finish
  return $verdict
}

# try_alone OPTION: prints a complaint unless its effect shows with it, and only with it.
try_alone() {
  local first=$1
  if ! declare -F "effect_$first" >/dev/null; then
    echo "--$first needs a sample and an effect in tests/pairs/options/"
    return
  fi
  has_effect "$first" nothing || echo "--$first has no effect alone: $refusal$heard"
  if without=$first patience=1 has_effect "$first" nothing; then
    echo "effect_$first passes without --$first"
  fi
}

# try_pairs OPTION PARTNER...: prints each pair that is neither refused by both names nor effective.
try_pairs() {
  local first=$1 second
  for second in "${@:2}"; do
    has_effect "$first" "$second" && continue
    if [[ -z $refusal ]]; then
      echo "--$first has no effect beside --$second (heard '$heard'): bg-run $given"
    elif ! names "$first" || ! names "$second"; then
      echo "--$first with --$second is refused without both names: $refusal"
    fi
  done
}
