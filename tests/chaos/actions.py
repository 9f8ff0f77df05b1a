"""The steps that the threads repeat."""

import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import names
import output
from world import OWNERS, PROJECTS, QUEUES, WORK, User, Work, World


def chance(dice: random.Random, one_in: int) -> bool:
    return dice.randrange(one_in) == 0


def some_user(dice: random.Random) -> User:
    return User(dice.choice(OWNERS), dice.choice([*PROJECTS, *PROJECTS, ""]))


def some_name(world: World, dice: random.Random) -> str:
    """Names change with time, so that a user often has no task of a name that another has."""
    return f"job{len(world.printed) // 10 - dice.randrange(2)}"


def ways_to_wait(world: World, dice: random.Random, weight: int, queue: str) -> list[object]:
    options: list[object] = []
    if queue:
        options += ["-q", queue, "-e", f"QUEUE={queue}", "--priority", dice.randrange(3)]
        options += ["--weight", weight]
    if chance(dice, 6):
        options += ["--hold"]
    if chance(dice, 8) and world.printed:
        options += [dice.choice(["--after-end", "--after-ready"]), world.recent(dice)]
    return options


def ways_to_run(world: World, dice: random.Random, batch: bool) -> list[object]:
    options: list[object] = ["--grace", "200ms"]
    if batch:
        options += ["--each", world.items, "-j", 2]
    elif chance(dice, 8):
        options += dice.choice([["-i"], ["--pty"], ["-i", "--pty"]])
    if not batch and chance(dice, 8):
        options += ["--restart", "on-failure", "--retry-delay", "1ms", "--ready", "^up"]
    elif chance(dice, 4):
        options += ["--retries", 1]
    for option in (["--durable"], ["--split"], ["--timestamps"], ["--delay", "50ms"],
                   ["--timeout", "80ms"], ["--on-complete", "echo $BG_TASK_ID >>delivered"]):
        if chance(dice, 6):
            options += option
    return options


def launch(world: World, dice: random.Random) -> None:
    # One that is streamed waits for nothing, since its thread could not release it.
    streamed = chance(dice, 6)
    queue = dice.choice([*QUEUES, "gpu"]) if not streamed and chance(dice, 2) else ""
    weight = dice.choice([1, dice.randint(1, QUEUES.get(queue, 1))])
    batch = chance(dice, 2 if queue == "gpu" else 5)
    needs = not streamed and world.printed and chance(dice, 5)
    work = Work(seconds=dice.choice([0, 0.02, 0.15]), code=dice.choice([0, 0, 0, 1]),
                places=2 * weight if batch and queue != "gpu" else QUEUES.get(queue, 1),
                dependency=world.recent(dice) if needs else "-",
                lines=dice.choice([3, 20_000, output.ROTATED_LINES] if streamed else [3, 3, 20_000]),
                user=some_user(dice))
    options = ["-C", world.folder, "--owner", work.user.owner, "-n", some_name(world, dice),
               *ways_to_run(world, dice, batch)]
    if needs:
        options += ["--after", work.dependency]
    if work.lines == output.ROTATED_LINES:
        options += ["--max-output", "32K", "--rotate"]
    if streamed:
        output.stream(world, [*options, WORK], work, stall=dice.choice([0, 0.2]))
    else:
        options += ways_to_wait(world, dice, weight, queue)
        world.printed += world.run("bg-run", *options, WORK, *work, project=work.user.project).split()


def run_again(world: World, dice: random.Random) -> None:
    user, task = some_user(dice), world.recent(dice)
    failures = world.column("SELECT id FROM tasks WHERE error NOTNULL ORDER BY seq DESC LIMIT 8")
    command = dice.choice([
        ["bg-restart", task],
        ["bg-restart", "--status", "failed", "--since", "1s", "--here", "--owner", user.owner],
        ["bg-restart", "--status", "failed", "--since", "1s", "--queue", dice.choice(list(QUEUES))],
        ["bg-resume", task],
        ["bg-resume", dice.choice(failures or [task])],
    ])
    if command == ["bg-restart", task]:
        world.forced.append(task)
        world.printed += world.run(*command).split()
        return
    # Two at once, of which only one may start anything.
    with ThreadPoolExecutor() as pool:
        for call in [pool.submit(world.run, *command, project=user.project) for _ in range(2)]:
            world.printed += call.result().split()


def use_by_name(world: World, dice: random.Random) -> None:
    names.act(world, some_user(dice), some_name(world, dice), dice.choice(names.COMMANDS))


def use_by_id(world: World, dice: random.Random) -> None:
    task = world.recent(dice)
    command = dice.choice([
        ["bg-status"],
        ["bg-status", "--json", task],
        ["bg-logs"],
        ["bg-wait", "--owner", "onlooker", "-t", "100ms", task],
        ["bg-wait", "--ready", "-t", "100ms", task],
        ["bg-kill"],
        ["bg-send", task, "line"],
        ["bg-edit", task, dice.choice(["--hold", "--release", "--release", "--first"])],
        ["bg-queue", dice.choice(list(QUEUES)), dice.choice(["--pause", "--resume", "--resume"])],
        ["bg-report", "--task", task, "-p", "50%"],
        ["bg-resume"],
        ["bg-clean", "--older-than", "1d"],
        ["bg-inbox", "--owner", dice.choice(OWNERS)],
    ])
    if command == ["bg-logs"]:
        output.read_logs(world, task)
    elif command == ["bg-kill"]:
        world.kill(task)
    elif command[0] == "bg-inbox":
        world.note("delivered", world.run(*command))
    else:
        world.run(*command)


def use(world: World, dice: random.Random) -> None:
    step, = dice.choices([launch, use_by_id, use_by_name, run_again], weights=[8, 9, 2, 2])
    (step if world.printed else launch)(world, dice)


def harm(world: World, dice: random.Random) -> None:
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


def observe(world: World, _dice: random.Random) -> None:
    time.sleep(0.05)
    world.remember_ends()
