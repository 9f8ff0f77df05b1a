"""Holds the store against the evidence. Each finding starts with its promise or its kind."""

import os
import time
from collections.abc import Iterator

import lineage
import names
import output
from world import OWNERS, World


def leftovers(world: World) -> list[str]:
    # Hooks and supervisors may still be on their way out.
    deadline = time.monotonic() + 30
    while any(process.name != "sleep" for process in world.processes()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return [f"3: {process.name} ({process.pid}) is left" for process in world.processes()]


def unfinished(world: World) -> Iterator[str]:
    for task in world.column("SELECT id FROM tasks WHERE status = 'completed' AND items ISNULL"):
        if not os.path.exists(f"done/{task}"):
            yield f"2 unfinished: {task} is completed"
    for item in world.column("SELECT task_id || '-' || n FROM items WHERE status = 'completed'"):
        if not os.path.exists(f"done/{item}"):
            yield f"2 unfinished: item {item} is completed"
    for task in world.column("SELECT DISTINCT id FROM tasks JOIN items ON task_id = id"
                             " WHERE tasks.status = 'completed' AND items.status <> 'completed'"):
        yield f"2 unfinished: the batch {task} is completed"


def broken_promises(world: World) -> list[str]:
    broken = leftovers(world)
    recorded = set(world.column("SELECT id FROM tasks"))
    ran = set(world.read("ran").split())
    broken += [f"1: {task} has no row" for task in ran.union(world.printed) - recorded]
    broken += [f"1: {task} ran, and its row denies it"
               for task in ran.intersection(world.column("SELECT id FROM tasks WHERE attempt = 0"))]
    world.remember_ends()
    broken += unfinished(world)
    broken += lineage.findings(world)
    broken += names.unasked_kills(world)
    for task in recorded:
        output.read_logs(world, task)

    delivered = world.read("delivered")
    for owner in ("default", *OWNERS):
        delivered += world.run("bg-inbox", "--owner", owner)
    broken += [f"4: {task} was never handed over" for task in recorded if task not in delivered]

    world.run("bg-resume")
    broken += [f"stored: {path.name}" for path in world.store.glob("durable/*")]
    broken += [f"damaged: {line}" for line in world.column("PRAGMA integrity_check") if line != "ok"]
    return broken + world.read("broken").splitlines()
