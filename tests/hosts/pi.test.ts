import { pi } from "./drivers/pi.ts";
import { testSituations } from "./support/situations.ts";

testSituations(pi);
