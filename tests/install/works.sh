# shellcheck shell=bash

# works PREFIX WHAT [ZSH_FOLDER]: exits, naming WHAT, unless bg is installed whole in PREFIX and
# runs a task from there.
works() {
  local prefix=$1 what=$2 zsh_folder=${3:-site-functions} home output file command
  home=$(mktemp -d)
  output=$(env -i -C / PATH="$prefix/bin:/usr/bin:/bin" HOME="$home" sh -ec '
    bg-run --wait -c "bg-report -m hello && echo ran" 2>/dev/null
    bg-status --field status last') || output+=" (exit $?)"
  rm -rf "$home"
  [[ $output == $'ran\ncompleted' ]] || { echo "No task ran from $what: $output" >&2; exit 1; }

  local files=(doc/bg-tools/{README.md,CHANGELOG.md,LICENSE,NOTICES} bg/pi/index.ts)
  [[ -s $prefix/share/man/man7/bg-tools.7.gz ]] || files+=(man/man7/bg-tools.7)
  for file in "$prefix"/bin/*; do
    command=${file##*/}
    [[ $(realpath "$file") == "$(realpath "$prefix")"/bin/* ]] ||
      { echo "In $what, $command leads out of its folder" >&2; exit 1; }
    [[ $command != bg-@(supervisor|terminal|tools) ]] || continue
    [[ $("$file" --help) == "$command: "* ]] ||
      { echo "In $what, $command does not run" >&2; exit 1; }
    [[ -s $prefix/share/man/man1/$command.1.gz ]] || files+=("man/man1/$command.1")
    files+=("bash-completion/completions/$command" "fish/vendor_completions.d/$command.fish"
      "zsh/$zsh_folder/_$command")
  done
  for file in "${files[@]}"; do
    [[ -s $prefix/share/$file ]] || { echo "In $what, share/$file is missing" >&2; exit 1; }
  done
  echo "ok: $what"
}
