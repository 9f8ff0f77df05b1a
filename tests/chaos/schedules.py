"""Hurries schedules from run to run while their processes are killed. None may end or double."""

import argparse
import os
import random
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from actions import harm
from checks import leftovers
from world import World

NAMES = ["first", "second", "third"]
RUN = 'flock -n "locks/$0" sleep 0.02; [ $? != 1 ] || echo "overlap: $BG_TASK_ID" >>broken'


def going_on(world: World) -> list[str]:
    return world.column("SELECT name FROM tasks WHERE status = 'running' ORDER BY name")


def hurry(world: World, dice: random.Random) -> None:
    name = dice.choice(NAMES)
    world.run(*dice.choice([["bg-restart", name], ["bg-restart", name], ["bg-resume"], ["bg-status"]]))
    if (names := going_on(world)) != NAMES:
        world.note("broken", f"schedules: {names}\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    world = World()

    def repeat(number: int) -> None:
        dice = random.Random(f"{arguments.seed} {number}")
        while time.monotonic() < deadline:
            (hurry if number else harm)(world, dice)

    try:
        for name, options in zip(NAMES, [[], ["-q", "single"], ["-q", "single"]]):
            world.run("bg-run", "-n", name, "--every", "1s", *options, "sh", "-c", RUN, name)
        deadline = time.monotonic() + arguments.seconds
        with ThreadPoolExecutor() as pool:
            list(pool.map(repeat, range(3)))
        world.run("bg-kill", "--all", "--owner", "default")
        broken = leftovers(world) + [f"unstopped: {name}" for name in going_on(world)]
    finally:
        for process in world.processes():
            process.signal(signal.SIGKILL)

    broken += world.read("broken").splitlines()
    ends = dict(world.sql("SELECT reason, count(*) FROM tasks GROUP BY 1"))
    print(f"seed {arguments.seed}: {world.kills} kills, runs {ends}")
    if broken or not ends:
        print(*broken[:20], f"The evidence is in {world.folder}", sep="\n")
        return 1
    os.chdir("/")
    shutil.rmtree(world.folder)
    return 0


sys.exit(main())
