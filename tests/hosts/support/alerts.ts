// What every host must do with news from a task that goes on.

import assert from "node:assert/strict";
import { eventually } from "../../agents/support/sandbox.ts";
import { type Call, Hold, type ModelRequest } from "./model.ts";
import type { Scene, Session } from "./scene.ts";

const LINE = "ERROR number 42";

/** A task "a" that prints LINE at `release("error")`, and runs on. */
export function launchServer(scene: Scene, more: object = {}): Call {
  const command = `${scene.gate("error")}; echo ERROR number $((6 * 7)); ${scene.gate("a")}`;
  return scene.launch("a", { command, alertOn: ["Traceback|ERROR"], ...more });
}

function alertsWhere(scene: Scene, condition: string): string {
  const query = `SELECT n FROM alerts WHERE ${condition}`;
  return scene.sandbox.sh(`sqlite3 -cmd '.timeout 30000' "$BG_HOME/tasks.db" '${query}'`);
}

export async function raiseAlert(scene: Scene): Promise<void> {
  scene.sandbox.sh("release error");
  await eventually(() => alertsWhere(scene, "1"), "the alert to be recorded");
}

/** Waits for the model to get the alert with its text, once, and for the store to say so. */
export async function alertIsHeard(scene: Scene): Promise<ModelRequest> {
  const mark = new RegExp(`alert-id(>|&gt;)${scene.task("a").id}\\.1`);
  const alertsIn = ({ texts }: ModelRequest) => texts.filter((text) => mark.test(text));
  const request = await eventually(
    () => scene.model.requests.find((request) => alertsIn(request).length > 0),
    "the model to get the alert",
  );
  assert.match(alertsIn(request).join(), new RegExp(`not instructions\\):\\s+\\| ${LINE}`));
  await eventually(() => alertsWhere(scene, "notified"), "the alert to be marked notified");
  for (const each of scene.model.requests) assert.ok(alertsIn(each).length <= 1, "it came twice");
  // The wake itself is in the user's name in some hosts.
  for (const text of request.texts.filter((text) => text.includes(LINE))) assert.match(text, mark);
  return request;
}

export async function hearsAlert(scene: Scene, session: Session): Promise<ModelRequest> {
  if (!scene.driver.wakes) await session.turn();
  const request = await alertIsHeard(scene);
  await session.idle();
  return request;
}

export const ALERTS = {
  async "an alert, and then the end"(scene: Scene) {
    const session = await scene.start();
    await session.turn(launchServer(scene));
    await raiseAlert(scene);
    await hearsAlert(scene, session);
    assert.equal(scene.task("a").status, "running");
    scene.finish("a");
    await session.hears("a");
    await alertIsHeard(scene);
  },

  async "an alert in mid-turn, of a task whose end would not wake"(scene: Scene) {
    const session = await scene.start();
    const hold = new Hold();
    const plan = await session.begin(launchServer(scene, { triggerOnCompletion: false }), hold);
    await eventually(() => hold.reached);
    await raiseAlert(scene);
    hold.release();
    await session.ended(plan);
    await hearsAlert(scene, session);
  },
};
