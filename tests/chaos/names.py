"""A name never lets a command change a task of another owner, or of another project."""

import re
from collections.abc import Iterator

from world import User, Work, World

# Each prints the task that it has acted on, or its rerun.
COMMANDS = (["bg-kill"], ["bg-edit", "--description", "edited"], ["bg-restart"], ["bg-resume"])


def barrier(user: User, launcher: User) -> str | None:
    """What keeps the user from reaching the launcher's task by its name."""
    if user.owner != launcher.owner:
        return "owner"
    if user.project and launcher.project and user.project != launcher.project:
        return "project"
    return None


def act(world: World, user: User, name: str, command: list[str]) -> None:
    if command == ["bg-kill"]:
        world.killed_by_name.add((user, name))
    elif command == ["bg-restart"]:
        world.forced.append(name)
    reply = world.run(*command, "--json", "--owner", user.owner, name, project=user.project)
    # A command that is killed may leave half its JSON.
    for task in re.findall(r'"id":"(b[0-9a-f]{8})"', reply):
        world.judged["names"] += 1
        launcher = world.work_of(task).user
        if crossed := barrier(user, launcher):
            world.note("broken", f"name of another {crossed}: {command[0]} {name} by {user}"
                                 f" reached {task} of {launcher}\n")


def unasked_kills(world: World) -> Iterator[str]:
    """These go by the store, and so need no command to own up."""
    for task, name, argv in world.sql("SELECT id, name, argv FROM tasks WHERE reason = 'user'"):
        launcher = Work.of(argv).user
        if task not in world.killed_by_id and all(
                barrier(user, launcher) for user, given in world.killed_by_name if given == name):
            yield f"unasked kill: {task}, the {name} of {launcher}"
