"""Reruns are linked both ways, only an ID or a name doubles one, and none resumes what completed."""

import collections
import json
from collections.abc import Iterator

from world import Work, World


def links(world: World) -> Iterator[str]:
    reruns = collections.defaultdict(list)
    for task, earlier, matches in world.sql(
            "SELECT new.id, new.rerun_of, old.seq < new.seq AND old.argv = new.argv"
            " AND old.project IS new.project AND old.owner = new.owner FROM tasks new"
            " LEFT JOIN tasks old ON old.id = new.rerun_of WHERE new.rerun_of NOTNULL ORDER BY new.seq"):
        world.judged["reruns"] += 1
        reruns[earlier].append(task)
        if not matches:
            yield f"rerunOf: {task} does not repeat {earlier}"
    forced = collections.Counter(world.forced)
    for task, name, successor in world.sql("SELECT id, name, rerun_as FROM tasks"):
        if [None, *reruns[task]][-1] != successor:
            yield f"rerunAs: {task} names {successor}, and its reruns are {reruns[task]}"
        if len(reruns[task]) > 1 + forced[task] + forced[name]:
            yield f"doubled: {task} was run again as {reruns[task]}"


def dependencies(world: World) -> Iterator[str]:
    earlier = dict(world.sql("SELECT id, rerun_of FROM tasks"))
    for task, argv, after in world.sql("SELECT id, argv, after FROM tasks"):
        wanted = Work.of(argv).dependency
        needed, = json.loads(after) or ["-"]
        while needed and needed != wanted:
            needed = earlier.get(needed)
        if not needed:
            yield f"dependency: {task} waits for {after}, and not for the line of {wanted}"


def resumptions(world: World) -> Iterator[str]:
    for task in set(world.read("resumed").split()):
        world.judged["resumptions"] += 1
        (earlier, status), = world.sql("SELECT id, status FROM tasks WHERE id ="
                                       " (SELECT rerun_of FROM tasks WHERE id = ?)", task)
        if status == "completed":
            yield f"resumed task: {task} repeats {earlier}, which had completed"
        items = world.column("SELECT n FROM items WHERE task_id = ? ORDER BY n", task)
        left = world.column(
            "SELECT n FROM items WHERE task_id = ? AND status <> 'completed' ORDER BY n", earlier)
        if items != left:
            yield f"resumed items: {task} has {items}, and {earlier} left {left}"


def findings(world: World) -> list[str]:
    return [*links(world), *dependencies(world), *resumptions(world)]
