# shellcheck shell=bash disable=SC2154
# ./dev test agents [ARGS]: checks all TypeScript, tests the Pi extension's own features in real Pi,
# and bg-mcp with the official clients. ARGS go to node's test runner: --test-name-pattern=Fusion
# `dev` sources this file, and sets $root and $build.

# shellcheck source=/dev/null
source "$root/tests/support/node.sh"
prepare_suite "$root/tests/agents"

node_modules/.bin/tsc
node_modules/.bin/biome check --error-on-warnings --config-path=. ./*.ts support \
  ../hosts/{*.ts,support,drivers} ../../cmd/agents/pi ../../cmd/agents/plugins/opencode
"${node_test[@]}" "$@" ./*.test.ts
