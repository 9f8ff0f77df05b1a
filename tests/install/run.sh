# shellcheck shell=bash disable=SC2154
# ./dev test install: checks the .deb and the tarball, and runs a task from each, away from the
# checkout. tests/current does the same for a build from source.

need lintian file
# shellcheck source=/dev/null
source "$root/tests/install/works.sh"
"$root/dev" package >/dev/null
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# By version, since build/ may still hold the packages of another.
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
deb=$root/build/bg-tools_${version}_$(dpkg --print-architecture).deb
tarball=$root/build/bg-tools-$version-linux-$(uname -m).tar.gz
usr=$scratch/system/usr
unpacked="$scratch/with space"

fail() {
  say "$*"
  exit 1
}

deb_installs() {
  mkdir -p "$scratch/system/var/lib/dpkg"/{info,updates}
  touch "$scratch/system/var/lib/dpkg/status"
  PATH=$PATH:/usr/sbin:/sbin dpkg --root="$scratch/system" --log=/dev/null --force-not-root \
    --install "$deb" >/dev/null
  works "$usr" "the Debian package" vendor-completions
}

tarball_unpacks() {
  mkdir "$unpacked"
  tar -xf "$tarball" -C "$unpacked" --strip-components=1
  works "$unpacked" "the tarball"
}

executables_are_small() {
  local bin bytes
  for bin in "$usr/bin" "$unpacked/bin"; do
    [[ $(file "$bin/bg-run") == *', stripped'* ]] || fail "$bin/bg-run is not stripped"
    bytes=$(du --summarize --bytes "$bin" | cut -f 1)
    ((bytes < 30000000)) || fail "$bin takes $bytes bytes, and the limit is 30 MB"
  done
  (($(dpkg-deb --field "$deb" Installed-Size) * 1024 < bytes + 3000000)) ||
    fail "the .deb overstates its size"
  echo "ok: the executables are stripped, and take $((bytes / 1000)) kB"
}

# The libraries are those that the build looked for, so a new one cannot come without its notice.
libraries_have_notices() {
  local libraries library file
  libraries=$(sed -n 's/^BG_\(.*\)_INCLUDE_DIR:.*/\1/p' "$build/CMakeCache.txt")
  [[ $libraries == *sqlite* ]] || fail "the build's libraries were not found in its cache"
  for file in "$usr/share/doc/bg-tools/copyright" "$unpacked/share/doc/bg-tools/NOTICES"; do
    grep -B 1 '^===' "$file" >"$scratch/headings"
    for library in $libraries 'GNU C Library' libstdc++ libgcc; do
      grep -qiwF "$library" "$scratch/headings" || fail "$file has no section on $library"
    done
  done
  grep -q '^glibc [0-9]' "$unpacked/share/doc/bg-tools/glibc-version" ||
    fail "the tarball does not say which glibc it holds"
  [[ $(dpkg-deb --field "$deb" Built-Using) == 'glibc (= '* ]] ||
    fail "the .deb does not say which glibc it holds"
  echo "ok: every library has its notice"
}

lintian_agrees() {
  lintian --allow-root --fail-on error,warning --tag-display-limit 0 "$deb" ||
    fail "lintian objects. Mend the package, or explain it in cmake/debian/lintian-overrides"
  [[ $(zcat "$usr/share/doc/bg-tools/changelog.gz") == "bg-tools ($version) "* ]] ||
    fail "cmake/debian/changelog does not start with version $version"
  echo "ok: lintian has no objection that is not explained"
}

missing_library_is_named() {
  if cmake -S "$root" -B "$scratch/bare" -G Ninja -DCMAKE_FIND_ROOT_PATH="$scratch/nothing" \
    -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY >"$scratch/advice" 2>&1; then
    fail "CMake did not miss the libraries"
  fi
  grep -q libsqlite3-dev "$scratch/advice" || fail "a missing library is not named"
  echo "ok: a missing library is named"
}

checks=(deb_installs tarball_unpacks executables_are_small libraries_have_notices lintian_agrees
  missing_library_is_named)
for check in "${checks[@]}"; do "$check"; done
echo "install: ${#checks[@]} passed, 0 failed"
