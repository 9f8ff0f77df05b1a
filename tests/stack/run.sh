# shellcheck shell=bash disable=SC2154
# ./dev test stack: the example of docs/projects.md, with PostgreSQL and Node, in two worktrees at once.

need postgresql git curl
command -v npm >/dev/null || need npm
compile release
scratch=$(mktemp -d)
cp -a "$build/bin" "$scratch/bin"
cp "$root"/tests/stack/{stack.sh,server.js} "$scratch"
awk '/^```/ { inside = $0 == "```toml" && ++seen == 1; next } inside' "$root/docs/projects.md" >"$scratch/bg.toml"
servers=(/usr/lib/postgresql/*/bin)
run_stack=(env -i HOME="$scratch" BG_HOME="$scratch/store" PGHOST=localhost
  PATH="$scratch/bin:${servers[-1]}:$(dirname "$(command -v npm)"):/usr/bin:/bin" bash "$scratch/stack.sh")
# PostgreSQL will not run as root.
if ((EUID == 0)); then
  chown -R nobody "$scratch"
  run_stack=(setpriv --reuid=nobody --regid=nogroup --clear-groups "${run_stack[@]}")
fi
trap 'rm -rf "$scratch"' EXIT
"${run_stack[@]}"
say "two worktrees ran their own stacks, twice"
