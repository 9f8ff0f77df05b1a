# shellcheck shell=bash disable=SC2154
# ./dev test current: builds with conda-forge's compiler and libraries, and runs the tests on that.

command -v micromamba >/dev/null || { say "this needs micromamba"; exit 1; }
libraries=$root/build/current-libraries
[[ -d $libraries ]] || micromamba create -y -q -p "$libraries" -c conda-forge cxx-compiler cmake \
  ninja catch2 cli11 'spdlog>=1.14' fmt sqlitecpp nlohmann_json libutf8proc ncurses
need_to_test
micromamba run -p "$libraries" cmake -S "$root" -B "$root/build/current" -G Ninja -DBG_STATIC=OFF \
  -DBG_TESTS=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS= -DCMAKE_PREFIX_PATH="$libraries"
micromamba run -p "$libraries" ninja -C "$root/build/current" -j "$(nproc)" all tests
"$libraries/bin/ctest" --test-dir "$root/build/current" -j "$(($(nproc) * 2))" --output-on-failure \
  --no-tests=error "$@"
