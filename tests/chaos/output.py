"""When bg-run --wait or bg-logs exits 0, it has printed every byte."""

import re

from world import Work, World

# Tasks with this many lines have --rotate, which excuses bg-logs, and not bg-run --wait.
ROTATED_LINES = 30_000


def is_whole(world: World, task: str, text: str) -> bool:
    """For a task that has completed."""
    (attempts, batch, interactive), = world.sql(
        "SELECT attempt, items NOTNULL, interactive FROM tasks WHERE id = ?", task)
    start = "up\n" + "".join(f"{line + 1}\n" for line in range(world.work_of(task).lines))
    items = world.column("SELECT n FROM items WHERE task_id = ? ORDER BY n", task) if batch else [""]
    expected = "".join(f"{start}whole{item}\n" for item in items)
    if interactive:
        # A terminal echoes what bg-send types, anywhere.
        text, expected = (re.sub("[line\n]", "", each) for each in (text, expected))
    # Earlier attempts may have been cut off anywhere. Those of an item are left out.
    return text.endswith(expected) if attempts > 1 and not batch else text == expected


def stream(world: World, arguments: list[object], work: Work, stall: float) -> None:
    result = world.call("bg-run", "--wait", *arguments, *work, project=work.user.project, stall=stall)
    announced = re.findall(r"^b[0-9a-f]{8}$", result.stderr, re.MULTILINE)
    world.printed += announced
    # Its report is the notification, and it may be killed just after it has recorded that.
    world.note("delivered", "".join(f"{task}\n" for task in announced))
    if result.returncode != 0:
        return
    world.judged["streams"] += 1
    if not is_whole(world, announced[0], result.stdout):
        world.note(f"{announced[0]}.streamed", result.stdout)
        world.note("broken", f"stream: bg-run --wait of {announced[0]} exited 0\n")


def read_logs(world: World, task: str) -> None:
    completed = world.column("SELECT 1 FROM tasks WHERE id = ? AND status = 'completed'", task)
    result = world.call("bg-logs", task)
    if not completed or result.returncode != 0 or world.work_of(task).lines == ROTATED_LINES:
        return
    world.judged["logs"] += 1
    if not is_whole(world, task, result.stdout):
        world.note("broken", f"logs: bg-logs {task} exited 0\n")
