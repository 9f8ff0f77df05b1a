# shellcheck shell=bash disable=SC2016,SC2034,SC2154

sample[wait]=--wait
effect_wait() { launch : && read -r -t "$patience" heard <&"$launcher" && [[ $heard == begun* || $heard == '{'* ]]; }
sample[json]=--json
effect_json() { launch : && cat <&"$launcher" >>printed && grep -q "\"id\":\"$id\"" printed; }

sample[name]='-n chosen'
effect_name() { launch pause && is "$id" name chosen; }
sample[command]='-c "exec sh $job ${script_arguments:-\"\$1\"}"'
effect_command() { launch 'say $VIA' '-c "VIA=script exec sh $job"' && hears script; }
sample[shell]='--shell /bin/bash' company[shell]=command
effect_shell() { launch 'say ran' && hears ran && [[ $(value command) == /bin/bash* ]]; }
sample[cwd]='-C there'
effect_cwd() { launch 'say $(pwd)' && hears '*/there'; }
sample[env]='-e WORD=set'
effect_env() { launch 'say $WORD' && hears set; }
sample[description]='--description why'
effect_description() { launch pause && is "$id" description why; }
sample[agent]=--agent
effect_agent() { launch pause && is "$id" isAgent true; }
sample[key]='--key $here'
effect_key() { launch pause && [[ $(bg-run --key "$here" true) == "$id" ]]; }
sample[replace]=--replace company[replace]=name
effect_replace() {
  local namesake whose=()
  [[ $partner != owner ]] || whose=(--owner someone)
  namesake=$(bg-run -n chosen --hold "${whose[@]}" true)
  launch pause && is "$namesake" status killed
}
sample[rerun]='--rerun $(earlier)'
effect_rerun() { old+=(-e OLD=kept) && launch 'say $OLD' && hears kept; }
