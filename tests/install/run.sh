# shellcheck shell=bash disable=SC2154
# ./dev test install: installs bg away from the checkout in every supported way, and runs a task.

need git
"$root/dev" package >/dev/null
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
passed=0

# works PREFIX WHAT
works() {
  local output file
  output=$(cd / && env -i PATH="$1/bin:/usr/bin:/bin" HOME="$scratch/home-$passed" \
    sh -c 'bg-run --wait -c "bg-report -m hello; echo ran" 2>/dev/null && bg-status --field status last')
  [[ $output == $'ran\ncompleted' ]] || { say "no task ran from $2"; exit 1; }
  for file in man/man1/bg-run.1 bash-completion/completions/bg-logs fish/vendor_completions.d/bg-top.fish \
    zsh/"${3:-site-functions}"/_bg-kill doc/bg-tools/README.md bg/pi/index.ts; do
    [[ -s $1/share/$file ]] || { say "$2 lacks share/$file"; exit 1; }
  done
  echo "ok: $2"
  passed=$((passed + 1))
}

mkdir -p "$scratch/system/var/lib/dpkg"/{info,updates}
touch "$scratch/system/var/lib/dpkg/status"
PATH=$PATH:/usr/sbin:/sbin dpkg --root="$scratch/system" --log=/dev/null --force-not-root \
  --install "$root"/build/bg-tools_*.deb >/dev/null
works "$scratch/system/usr" "the Debian package" vendor-completions
file "$scratch/system/usr/bin/bg-run" | grep -q ', stripped' || { say "the package is not stripped"; exit 1; }

mkdir "$scratch/with space"
tar -xf "$root"/build/bg-tools-*.tar.gz -C "$scratch/with space" --strip-components=1
works "$scratch/with space" "the tarball"

# Shared libraries and no optimisation: the other way of linking, and the quickest build.
git clone -q "file://$root" "$scratch/clone"
cmake -S "$scratch/clone" -B "$scratch/clone/build" -G Ninja -DCMAKE_BUILD_TYPE=None -DBG_STATIC=OFF >/dev/null
cmake --build "$scratch/clone/build" -j "$(nproc)" >/dev/null
cmake --install "$scratch/clone/build" --prefix "$scratch/prefix" >/dev/null

! cmake -S "$scratch/clone" -B "$scratch/bare" -DCMAKE_FIND_ROOT_PATH="$scratch/nothing" \
  -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY >"$scratch/advice" 2>&1 || exit 1
grep -q libsqlite3-dev "$scratch/advice" || { say "a missing library is not named"; exit 1; }

rm -rf "$scratch/clone"
mv "$scratch/prefix" "$scratch/moved"
works "$scratch/moved" "a clone, built on shared libraries, in a prefix that was then moved"

echo "install: $passed passed, 0 failed"
