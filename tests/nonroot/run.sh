# shellcheck shell=bash disable=SC2154
# ./dev test nonroot: as root, runs the suites as nobody, from a copy that nobody can read.

need_to_test
compile release all tests
export BG_TEST_STRIDE=${BG_TEST_STRIDE:-11}
if ((EUID != 0)); then
  run_ctest "$build" --no-tests=error "$@"
  exit
fi

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r "$build"/{bin,share} "$copy"
tar -C "$root" --exclude node_modules -c tests docs migrations README.md | tar -C "$copy" -x
mkdir "$copy/suites"
cp "$build"/tests/{unit,cli,faults}_tests "$copy/suites"
sed "s|$build/tests|$copy/suites|g" "$build"/tests/{unit,cli,faults}_tests_tests*.cmake >"$copy/suites/CTestTestfile.cmake"
chown -R nobody "$copy"
cd "$copy" || exit
export -f run_ctest
setpriv --reuid=nobody --regid=nogroup --clear-groups env BG_TEST_BIN="$copy/bin" BG_TEST_SOURCE="$copy" \
  TMPDIR=/tmp bash -c 'run_ctest "$@"' bash suites --no-tests=error "$@"
