import { pi } from "./drivers/pi.ts";
import { hostTest } from "./support/scene.ts";
import { namesInProject, testSituations } from "./support/situations.ts";

testSituations(pi);

hostTest(pi, "a name means the task in this project", namesInProject);
