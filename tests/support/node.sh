# shellcheck shell=bash disable=SC2154
# Node and npm packages for the suites in TypeScript. They are large, so all checkouts share them.

node_cache=${XDG_CACHE_HOME:-$HOME/.cache}/bg-dev

# install_once FOLDER COMMAND...: runs the command, unless it has already filled the folder.
install_once() {
  mkdir -p "$node_cache"
  (
    flock 9
    [[ ! -f $1/installed ]] || exit 0
    rm -rf "$1"
    "${@:2}" >&2 9>&-
    touch "$1/installed"
  ) 9>"$1.lock"
}

# Puts Node 22.19 or later on PATH, which is what Pi asks for.
need_node() {
  local recent='const [a, b] = process.versions.node.split("."); process.exit(a * 100 + +b < 2219 ? 1 : 0)'
  if command -v npm >/dev/null && node -e "$recent"; then return; fi
  command -v micromamba >/dev/null || { say "this needs Node 22.19 or later, or micromamba"; exit 1; }
  install_once "$node_cache/node-24" \
    micromamba create -y -q -p "$node_cache/node-24" -c conda-forge nodejs=24
  PATH=$node_cache/node-24/bin:$PATH
}

install_locked() {
  mkdir "$2"
  cp "$1"/{package.json,package-lock.json,.npmrc} "$2"
  (cd "$2" && npm ci)
}

# need_packages FOLDER: links FOLDER/node_modules to an install of its lock file.
need_packages() {
  need_node
  local install
  install=$node_cache/packages-$(sha256sum <"$1/package-lock.json" | cut -c1-12)
  install_once "$install" install_locked "$1" "$install"
  [[ $1/node_modules -ef $install/node_modules ]] || ln -sfn "$install/node_modules" "$1/node_modules"
}

# prepare_suite FOLDER: goes there, and sets $node_test to the runner. With $BG_TEST_BIN set, nothing
# is compiled.
prepare_suite() {
  need tmux sqlite3 procps
  [[ -n ${BG_TEST_BIN:-} ]] || compile release
  BG_TEST_BIN=$(readlink -f "${BG_TEST_BIN:-$build/bin}")
  export BG_TEST_BIN
  need_packages "$1"
  cd "$1" || exit
  # shellcheck disable=SC2034
  node_test=(node --experimental-transform-types --no-warnings --test --test-reporter=spec
    --test-force-exit --test-concurrency="$(($(nproc) + 1))")
}
