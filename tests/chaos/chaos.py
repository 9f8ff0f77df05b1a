"""Uses bg at random from several threads, kills and stops its processes, and checks the promises.

The seed fixes what each thread chooses. How the threads interleave is up to the machine.
"""

import argparse
import os
import random
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable

from actions import harm, observe, use
from checks import broken_promises
from sabotage import sabotage
from world import QUEUES, World

USERS = 4
# A run of this many seconds fails if one of these checks had nothing to judge.
FULL_RUN = 20
JUDGED = ("reruns", "resumptions", "names", "lent slots", "streams", "logs")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sabotage", action="store_true", help="check that the checker can fail")
    arguments = parser.parse_args()

    world = World()
    deadline = time.monotonic() + arguments.seconds

    def repeat(step: Callable[[World, random.Random], None], dice: random.Random) -> None:
        try:
            while time.monotonic() < deadline:
                step(world, dice)
        except Exception as error:
            world.note("broken", f"harness: {error!r}\n")

    try:
        for queue, jobs in QUEUES.items():
            world.run("bg-queue", queue, "--jobs", jobs)
        world.run("bg-queue", "kept", "--durable")
        world.run("bg-queue", "gpu", "--slots", "1,2,3", "--slot-env", "LENT")
        threads = [threading.Thread(target=repeat, args=(step, random.Random(f"{arguments.seed} {n}")))
                   for n, step in enumerate([use] * USERS + [harm, observe])]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        world.drain()
        expected = sabotage(world) if arguments.sabotage else set()
        world.drain()
        broken = broken_promises(world)
    finally:
        for process in world.processes():
            process.signal(signal.SIGKILL)

    ends = dict(world.sql("SELECT coalesce(reason, status), count(*) FROM tasks GROUP BY 1"))
    world.judged["lent slots"], = world.column(
        "SELECT count(items.slot) FROM items JOIN tasks ON id = task_id WHERE queue = 'gpu'")
    if arguments.seconds >= FULL_RUN:
        broken += [f"idle: there were no {kind} to judge" for kind in JUDGED if not world.judged[kind]]
    print(f"seed {arguments.seed}: {world.kills} kills, {world.stops} stops, tasks {ends},",
          f"judged {dict(world.judged)}")
    found = {line.split(":")[0] for line in broken}
    if found != expected or not (arguments.sabotage or world.kills and ends.get("exited")):
        print(*broken, f"Not expected: {sorted(found - expected)}. Missed: {sorted(expected - found)}",
              f"The evidence is in {world.folder}", sep="\n")
        return 1
    os.chdir("/")
    shutil.rmtree(world.folder)
    return 0


sys.exit(main())
