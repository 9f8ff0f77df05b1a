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

from checks import broken_promises
from world import QUEUES, WORK, World

USERS = 4


def launch(world, dice):
    options, places, weight, needed = [], 1, 1, "-"
    chance = lambda one_in: dice.randrange(one_in) == 0
    if chance(2):
        queue = dice.choice(list(QUEUES))
        places = QUEUES[queue]
        options += ["-q", queue, "-e", f"QUEUE={queue}", "--priority", dice.randrange(3)]
        weight = dice.randint(1, places)
        options += ["--weight", weight]
    if chance(5) and world.printed:
        needed = world.recent(dice)
        options += ["--after", needed]
    items = None
    if chance(8):
        items, places = "a\nb\nc\nd\ne\n", 2 * weight
        options += ["--each", "-", "-j", 2]
    elif chance(8):
        options += ["--restart", "on-failure", "--retry-delay", "1ms", "--ready", "^up"]
    elif chance(4):
        options += ["--retries", 1]
    for option in (["--durable"], ["--hold"], ["--split"], ["--timestamps"], ["--delay", "50ms"],
                   ["--timeout", "80ms"], ["--on-complete", "echo $BG_TASK_ID >>delivered"]):
        if chance(6):
            options += option
    if not items and chance(8):
        options += dice.choice([["-i"], ["--pty"], ["-i", "--pty"]])
    if chance(8) and world.printed:
        options += [dice.choice(["--after-end", "--after-ready"]), world.recent(dice)]
    work = [WORK, dice.choice([0, 0.02, 0.15]), dice.choice([0, 0, 0, 1]), places, needed]
    world.printed += world.run("bg-run", "--grace", "200ms", *options, *work, input=items).split()


def use(world, dice):
    if not world.printed or dice.randrange(5) < 2:
        return launch(world, dice)
    task = world.recent(dice)
    command = dice.choice([
        ["bg-status"],
        ["bg-status", "--json", task],
        ["bg-logs", task],
        ["bg-wait", "--owner", "onlooker", "-t", "100ms", task],
        ["bg-wait", "--ready", "-t", "100ms", task],
        ["bg-kill", task],
        ["bg-send", task, "line"],
        ["bg-edit", task, dice.choice(["--hold", "--release", "--release", "--first"])],
        ["bg-queue", dice.choice(list(QUEUES)), dice.choice(["--pause", "--resume", "--resume"])],
        ["bg-report", "--task", task, "-p", "50%"],
        ["bg-restart", task],
        ["bg-resume"],
        ["bg-resume", task],
        ["bg-clean", "--older-than", "1d"],
        ["bg-inbox"],
    ])
    output = world.run(*command)
    if command[0] == "bg-inbox":
        world.note("delivered", output)
    elif command[0] in ("bg-restart", "bg-resume"):
        world.printed += output.split()


def harm(world, dice):
    time.sleep(dice.uniform(0, 0.1))
    victims = [process for process in world.processes() if process.name.startswith("bg-")]
    if not victims:
        return
    victim = dice.choice(victims)
    if dice.randrange(3) > 0:
        world.kills += victim.signal(signal.SIGKILL)
    elif victim.signal(signal.SIGSTOP):
        world.stops += 1
        time.sleep(dice.uniform(0, 0.2))
        victim.signal(signal.SIGCONT)


def observe(world, _dice):
    time.sleep(0.05)
    world.remember_ends()


def sabotage(world):
    """Breaks each promise behind bg's back, and returns what the checker must then say."""
    world.printed.append("b00000000")
    failed = world.run("bg-run", "false").strip()
    world.run("bg-wait", "--owner", "onlooker", failed)
    world.remember_ends()
    world.sql("UPDATE tasks SET status = 'completed', exit_code = 0, error = NULL, pending = 0,"
              " notified = 1 WHERE id = ?", failed)
    # Two queues whose tasks take themselves for members of one.
    for queue in ("one", "other"):
        task = world.run("bg-run", "-q", queue, "-e", "QUEUE=same", WORK, 99, 0, 1, "-").strip()
        world.run("bg-wait", "--for-output", "up", task)
    world.run("bg-kill", *world.column("SELECT id FROM tasks WHERE status = 'running'"))
    world.run("bg-run", "-c", "setsid sleep 99 >/dev/null 2>&1 &")
    return {"1", "2 changed", "2 unfinished", "3", "4", "limit"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sabotage", action="store_true", help="check that the checker can fail")
    arguments = parser.parse_args()

    world = World()
    deadline = time.monotonic() + arguments.seconds

    def repeat(step, dice):
        try:
            while time.monotonic() < deadline:
                step(world, dice)
        except Exception as error:
            world.note("broken", f"harness: {error!r}\n")

    try:
        for queue, jobs in QUEUES.items():
            world.run("bg-queue", queue, "--jobs", jobs)
        world.run("bg-queue", "kept", "--durable")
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
    print(f"seed {arguments.seed}: {world.kills} kills, {world.stops} stops, tasks {ends}")
    found = {line.split(":")[0] for line in broken}
    if found != expected or not (arguments.sabotage or world.kills and ends.get("exited")):
        print(*broken, f"Expected {sorted(expected)}. The evidence is in {world.folder}", sep="\n")
        return 1
    os.chdir("/")
    shutil.rmtree(world.folder)
    return 0


sys.exit(main())
