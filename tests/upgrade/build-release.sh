#!/usr/bin/env bash
# build-release.sh [--optimised] [COMMIT...]: builds released commits from the git history, unless
# they are in the cache, and prints the folder of each one's executables. Without a commit it takes
# every release. --optimised takes the time to compile them as they were shipped.
set -euo pipefail
shopt -s inherit_errexit

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=${here%/tests/upgrade}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/bg-dev

optimisation='-O0 -w'
variant=
if [[ ${1:-} == --optimised ]]; then
  optimisation=-Os
  variant=-optimised
  shift
fi

# The checkout may belong to another user, as it does in a container.
repository() { git -c safe.directory="$root" -C "$root" "$@"; }

# Static, as it was released.
compile() {
  local commit=$1 work=$2 targets
  read -ra targets <<<"$3"
  local options=(-DBG_STATIC=ON -DCMAKE_BUILD_TYPE=Quick -DCMAKE_CXX_FLAGS_QUICK="$optimisation -DNDEBUG"
    -DCMAKE_EXE_LINKER_FLAGS_QUICK=-s)
  mkdir "$work/source"
  repository archive "$commit" | tar -x -C "$work/source"
  [[ ! -f $here/${commit:0:7}.cmake ]] || options+=(-DCMAKE_PROJECT_INCLUDE="$here/${commit:0:7}.cmake")
  cmake -S "$work/source" -B "$work/build" -G Ninja --log-level=WARNING "${options[@]}"
  cmake --build "$work/build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${targets[@]}"
}

# A subshell, so that the lock and the scratch folder go with it. A second caller waits for the
# first, and the folder appears by a rename, so nobody sees half a build.
provide() (
  release=$(grep "^$1" "$here/releases") || { echo "$1 is not in $here/releases" >&2; exit 1; }
  read -r commit targets <<<"$release"
  folder=$cache/$commit-$(cksum <<<"$targets" | cut -d ' ' -f 1)$variant
  mkdir -p "$cache"
  exec 9>"$folder.lock"
  flock 9
  if [[ ! -d $folder ]]; then
    if ! repository cat-file -e "$commit^{commit}" 2>/dev/null; then
      echo "The upgrade tests build the release ${commit:0:7} from the git history, and $root" \
        "does not have that commit. Use a full clone, or run: git fetch --unshallow" >&2
      exit 1
    fi
    echo "Building the release ${commit:0:7}, once, into $cache" >&2
    work=$folder.partial
    rm -rf "$work"
    mkdir "$work"
    trap 'rm -rf "$work"' EXIT
    compile "$commit" "$work" "$targets" >&2
    mv "$work/build/bin" "$folder"
  fi
  echo "$folder"
)

commits=("$@")
(($# > 0)) || mapfile -t commits < <(grep -o '^[0-9a-f]\+' "$here/releases")
for commit in "${commits[@]}"; do provide "$commit"; done
