# shellcheck shell=bash disable=SC2154
# ./dev test nonroot: as root, runs the suites as nobody, from a copy that nobody can read.

if ((EUID != 0)); then
  run_ctest release "$@"
  exit
fi

need_to_test
compile release all tests
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r "$build"/{bin,share} "$root"/{tests,docs,README.md} "$copy"
mkdir "$copy/suites"
cp "$build"/tests/{unit,cli,faults}_tests "$copy/suites"
sed "s|$build/tests|$copy/suites|g" "$build"/tests/{unit,cli,faults}_tests_tests*.cmake >"$copy/suites/CTestTestfile.cmake"
chown -R nobody "$copy"
cd "$copy" || exit
setpriv --reuid=nobody --regid=nogroup --clear-groups env BG_TEST_BIN="$copy/bin" BG_TEST_SOURCE="$copy" \
  TMPDIR=/tmp ctest --test-dir suites -j "$(($(nproc) * 2))" --output-on-failure --no-tests=error "$@"
