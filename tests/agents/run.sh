# shellcheck shell=bash disable=SC2154
# ./dev test agents [ARGS]: checks the Pi extension's source, and tests against real Pi and the
# official MCP clients. ARGS go to node's test runner, as in: --test-name-pattern=Fusion
# `dev` sources this file, and sets $root and $build.

if ! command -v npm >/dev/null ||
  ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; then
  say "the agent tests need Node 20 or later, with npm"
  exit 1
fi
need tmux sqlite3
compile release

cd "$root/tests/agents" || exit
installed=node_modules/.installed-lock.json
if ! cmp -s package-lock.json "$installed"; then
  npm ci >&2
  cp package-lock.json "$installed"
fi

node_modules/.bin/tsc
node_modules/.bin/biome check --error-on-warnings --config-path=. ./*.ts support ../hosts/{*.ts,support,drivers} ../../cmd/pi
BG_TEST_BIN=$build/bin node --import tsx --test --test-reporter=spec \
  --test-concurrency="$(nproc)" "$@" ./*.test.ts
