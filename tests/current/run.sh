# shellcheck shell=bash disable=SC2154
# ./dev test current [sanitize] [ARGS]: builds with conda-forge's compiler and shared libraries, runs
# the tests on that, and installs it in a prefix that is then moved. --build-only stops at the first.

command -v micromamba >/dev/null || { say "this needs micromamba"; exit 1; }
need git libcsv-dev
current=$root/build/current
sanitize=OFF
if [[ ${1:-} == sanitize ]]; then sanitize=ON && shift; fi
libraries=$root/build/current-libraries
[[ -f $libraries/include/toml++/toml.h ]] || micromamba create -y -q -p "$libraries" -c conda-forge cxx-compiler cmake \
  ninja catch2 cli11 'spdlog>=1.14' fmt sqlitecpp libsqlite nlohmann_json libutf8proc ncurses \
  libvterm zlib tomlplusplus

# conda-forge has no libcsv, so Debian's joins the others. With /usr/include on its path, the compiler
# would take Debian's C library too.
cp -p /usr/include/csv.h "$libraries/include/"
cp -pL "/usr/lib/$(uname -m)-linux-gnu/libcsv.so" "$libraries/lib/libcsv.so.3"
ln -sf libcsv.so.3 "$libraries/lib/libcsv.so"

# From a copy of the tracked files, as a clone has them.
rm -rf "$current-source"
mkdir "$current-source"
git -C "$root" ls-files -z | tar -C "$root" --null -T - -c | tar -C "$current-source" -x
micromamba run -p "$libraries" cmake -S "$current-source" -B "$current" -G Ninja -DBG_STATIC=OFF \
  -DBG_SANITIZE=$sanitize -DBG_TESTS=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS= \
  -DCMAKE_PREFIX_PATH="$libraries" >&2
micromamba run -p "$libraries" nice ninja -C "$current" -j "$(nproc)" all unit_tests >&2
[[ ${1:-} != --build-only ]] || exit 0
test_build "$current" "$@"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$libraries/bin/cmake" --install "$current" --prefix "$scratch/prefix" >/dev/null
mv "$scratch/prefix" "$scratch/moved"
# shellcheck source=/dev/null
source "$root/tests/install/works.sh"
works "$scratch/moved" "a build on shared libraries, in a prefix that was then moved"
