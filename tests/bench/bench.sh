# shellcheck shell=bash disable=SC2154
# ./dev bench, which sources this file and so lends it `root`, `build`, `need` and `compile`.

need task-spooler nq parallel sqlite3 git ruby-foreman supervisor netcat-openbsd
compile release all bg-bench bg-bare
release=$("$root/tests/upgrade/build-release.sh" --optimised 43b8983)

peers=$root/build/peers
if ! command -v pueue >/dev/null && [[ ! -x $peers/bin/pueue ]] && command -v micromamba >/dev/null; then
  say "installing pueue from conda-forge into $peers"
  micromamba create -y -q -p "$peers" -c conda-forge pueue >&2 || say "pueue could not be installed"
fi
# Installed and stripped, as users have it and as the peers are.
cmake --install "$build" --prefix "$root/build/installed" --strip >/dev/null
# Both are copied alike: how a file came into the page cache changes its loading by a tenth.
copies=$root/build/copies
rm -rf "$copies" && mkdir "$copies"
cp -a "$root/build/installed/bin" "$copies/now"
cp -a "$release" "$copies/release"
sync -f "$copies"
export BG_BENCH_RELEASE=$copies/release
PATH=$copies/now:$PATH:$peers/bin:$build/tests exec "$build/tests/bg-bench" "$@"
