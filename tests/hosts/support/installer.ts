import assert from "node:assert/strict";
import type { Driver } from "./driver.ts";
import { hostTest } from "./scene.ts";

/**
 * Takes the host's real installer through a second run, a move of bg's prefix and a removal.
 * `configure` sets the host up without bg. `settings` is shell text that prints what the user had set, which
 * none of that may change.
 */
export function testInstaller(driver: Driver, configure: Driver["setUp"], settings: string): void {
  const bare = { ...driver, setUp: configure };
  hostTest(bare, "bg-setup installs, follows a moved prefix and removes", async (scene) => {
    const { sandbox } = scene;
    const before = sandbox.sh(settings);
    const setUp = (command: string) => JSON.parse(sandbox.sh(`${command} --json ${driver.name}`));
    assert.equal(setUp("bg-setup").state, "set up");
    assert.deepEqual(setUp("bg-setup").changes, []);

    sandbox.sh(`from=$(dirname "$(command -v bg-setup)"); mkdir -p ~/"it's moved"/share
      cp -a "$from" ~/"it's moved/bin"; cp -a "$from/../share/bg" ~/"it's moved/share"`);
    const moved = `~/"it's moved/bin/bg-setup"`;
    assert.match(sandbox.sh(moved), new RegExp(`^${driver.name} +outdated`, "m"));
    assert.equal(setUp(moved).state, "set up");
    assert.match(sandbox.sh(`grep -rlF "it's moved/bin" ~/.${driver.name} || true`), /\.json/);
    assert.equal(sandbox.sh(settings), before);

    assert.equal(setUp(`${moved} --remove`).state, "not set up");
    assert.deepEqual(setUp(`${moved} --remove`).changes, []);
    assert.equal(sandbox.sh(settings), before);
  });
}
