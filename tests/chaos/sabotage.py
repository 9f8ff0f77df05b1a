"""Breaks each promise behind bg's back. Each function returns what the checks must then say."""

import pathlib

import names
import output
from world import WORK, User, Work, World


def start(world: World, work: Work, *options: object, project: str = "") -> str:
    return world.run("bg-run", "-C", world.folder, *options, WORK, *work, project=project).strip()


def ended(world: World, task: str) -> str:
    world.run("bg-wait", "--owner", "onlooker", task.strip())
    return task.strip()


def records(world: World) -> set[str]:
    world.printed.append("b00000000")
    failed = ended(world, start(world, Work(code=1)))
    ended(world, world.run("bg-resume", failed))
    world.remember_ends()
    world.sql("UPDATE tasks SET status = 'completed', exit_code = 0, error = NULL, pending = 0,"
              " notified = 1, bytes_written = bytes_written + 1 WHERE id = ?", failed)
    world.run("bg-run", "sh", "-c", 'setsid sleep 99 >/dev/null 2>&1 & exec "$@"', "-", WORK, *Work())
    return {"1", "2 changed", "2 unfinished", "3", "4", "resumed task"}


def slots(world: World) -> set[str]:
    # Each has a queue of its own, and takes itself for a member of gpu.
    tasks = []
    for queue, options in enumerate([[], [], ["--each", world.items, "-j", 1]]):
        tasks.append(start(world, Work(seconds=99), "-q", queue, "-e", "QUEUE=gpu", *options))
        world.run("bg-wait", "--for-output", "up", tasks[-1])
    world.kill(*tasks)
    ended(world, start(world, Work(places=0), "-q", "single"))
    return {"limit", "slot", "slot of an item", "slot variable"}


def reruns(world: World) -> set[str]:
    first = ended(world, start(world, Work(code=1), "-q", "forgetful"))
    for _ in range(2):
        world.sql("UPDATE tasks SET rerun_as = iif(id = ?1, NULL, ?1) WHERE queue = 'forgetful'", first)
        second = ended(world, world.run("bg-restart", "--queue", "forgetful", "--status", "failed"))
    world.sql("UPDATE tasks SET project = '/', after = json_array(?) WHERE id = ?", first, second)

    batch = ended(world, start(world, Work(code=1, places=2), "--each", world.items, "-j", 2))
    mark = "UPDATE items SET status = ? WHERE task_id = ? AND n = 2"
    world.sql(mark, "failed", batch)
    ended(world, world.run("bg-resume", batch))
    world.sql(mark, "completed", batch)
    return {"doubled", "rerunAs", "rerunOf", "dependency", "resumed items"}


def strangers(world: World) -> set[str]:
    ann = User("ann", "north")
    for stranger in (User("bob", "north"), User("ann", "south")):
        start(world, Work(user=stranger), "--hold", "-n", "theirs", "--owner", "ann", project="north")
        names.act(world, ann, "theirs", ["bg-kill"])
    return {"name of another owner", "name of another project", "unasked kill"}


def bytes_of_output(world: World) -> set[str]:
    altered = ended(world, start(world, Work(lines=3)))
    path = pathlib.Path(*world.column("SELECT output_path FROM tasks WHERE id = ?", altered))
    path.write_text(path.read_text().replace("2", "9"))
    # It loses a line on the way, and rotates, so that only the stream is judged.
    lossy: list[object] = ["sh", "-c", '"$@" | sed 100d', "-", WORK]
    output.stream(world, lossy, Work(lines=output.ROTATED_LINES), stall=0)
    return {"logs", "stream"}


def sabotage(world: World) -> set[str]:
    return {kind for harm in (records, slots, reruns, strangers, bytes_of_output) for kind in harm(world)}
