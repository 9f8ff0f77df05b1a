// The extension, in a Pi whose first sendMessage throws and whose second drops the message.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import backgroundTasks from "../../../cmd/agents/pi/index.ts";

export default function faulty(pi: ExtensionAPI): Promise<void> {
  let sends = 0;
  return backgroundTasks({
    ...pi,
    sendMessage(message, options) {
      sends += 1;
      if (sends === 1) throw new Error("the line is down");
      if (sends > 2) pi.sendMessage(message, options);
    },
  });
}
