"""A store of its own, the processes that belong to it, and the evidence of what happened."""

import collections
import contextlib
import json
import os
import pathlib
import random
import signal
import sqlite3
import subprocess
import tempfile
import time
from typing import Any, NamedTuple

QUEUES = {"single": 1, "triple": 3, "kept": 2, "gpu": 3}
OWNERS = ("ann", "bob")
PROJECTS = ("north", "south")
WORK = pathlib.Path(__file__).resolve().with_name("work.sh")
PATIENCE = 60


class User(NamedTuple):
    """Who gives a command, and in which project. An empty one is outside them all."""

    owner: str
    project: str

    def __str__(self) -> str:
        return f"{self.owner}@{self.project}"


class Work(NamedTuple):
    """The arguments of work.sh. They tell the checks what a task is, whatever bg makes of it."""

    seconds: float = 0
    code: int = 0
    places: int = 1
    dependency: str = "-"
    lines: int = 0
    user: User = User("default", "")

    @staticmethod
    def of(argv: str) -> "Work":
        seconds, code, places, dependency, lines, user = json.loads(argv)[-len(Work._fields):]
        return Work(float(seconds), int(code), int(places), dependency, int(lines),
                    User(*user.split("@")))


class Process:
    """Held by a pidfd, so that a signal cannot reach a later owner of the pid."""

    handle: int | None = None

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.handle = os.pidfd_open(pid)
        self.name = pathlib.Path(f"/proc/{pid}/comm").read_text().strip()
        self.environment = pathlib.Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")

    def __del__(self) -> None:
        if self.handle is not None:
            os.close(self.handle)

    def signal(self, number: int) -> bool:
        assert self.handle is not None
        try:
            signal.pidfd_send_signal(self.handle, number)
            return True
        except ProcessLookupError:
            return False


class World:
    def __init__(self) -> None:
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="bg-chaos-"))
        os.chdir(self.folder)
        for name in ("locks", "done", *(f"{project}/.git" for project in PROJECTS)):
            os.makedirs(name)
        self.items = self.folder / "items"
        self.items.write_text("a\nb\nc\nd\ne\n")
        self.store = self.folder / "store"
        self.environment = {"PATH": os.environ["PATH"], "BG_HOME": str(self.store)}
        self.printed: list[str] = []
        self.ends: dict[str, list[object]] = {}
        # What was asked for, each noted before its command starts, since that may be killed.
        self.forced: list[str] = []  # The IDs and names that bg-restart was given.
        self.killed_by_id: set[str] = set()
        self.killed_by_name: set[tuple[User, str]] = set()
        # How often each check had something to judge.
        self.judged: collections.Counter[str] = collections.Counter()
        self.kills = self.stops = 0

    def recent(self, dice: random.Random) -> str:
        return dice.choice(self.printed[-12:])

    def note(self, name: str, text: str) -> None:
        with open(name, "a") as file:
            file.write(text)

    def read(self, name: str) -> str:
        self.note(name, "")
        return pathlib.Path(name).read_text()

    def call(self, *words: object, project: str = "",
             stall: float = 0) -> subprocess.CompletedProcess[str]:
        """Reads its output after `stall` seconds. A refusal is ordinary here, but a crash or a hang
        is not."""
        argv = [str(word) for word in words]
        # A task has the environment of whoever launched it, so work.sh can tell a resumption.
        environment = self.environment | ({"RESUMED": "yes"} if argv[0] == "bg-resume" else {})
        with subprocess.Popen(argv, cwd=self.folder / project, env=environment, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, errors="replace") as process:
            try:
                time.sleep(stall)
                output, errors = process.communicate(timeout=PATIENCE)
            except subprocess.TimeoutExpired:
                self.note("broken", f"hang: {argv}\n")
                process.kill()
                output = errors = ""
        if process.returncode < 0 and process.returncode != -signal.SIGKILL:
            self.note("broken", f"crash: {argv} died of signal {-process.returncode}\n")
        return subprocess.CompletedProcess(argv, process.returncode, output, errors)

    def run(self, *words: object, project: str = "") -> str:
        return self.call(*words, project=project).stdout

    def kill(self, *tasks: str) -> None:
        self.killed_by_id.update(tasks)
        self.run("bg-kill", *tasks)

    def sql(self, statement: str, *values: object) -> list[Any]:
        database = sqlite3.connect(self.store / "tasks.db", timeout=PATIENCE, isolation_level=None)
        with contextlib.closing(database):
            return database.execute(statement, values).fetchall()

    def column(self, statement: str, *values: object) -> list[Any]:
        return [row[0] for row in self.sql(statement, *values)]

    def work_of(self, task: str) -> Work:
        return Work.of(*self.column("SELECT argv FROM tasks WHERE id = ?", task))

    def processes(self) -> list[Process]:
        mark, found = f"BG_HOME={self.store}".encode(), []
        for name in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError):
                process = Process(int(name))
                if mark in process.environment:
                    found.append(process)
        return found

    def remember_ends(self) -> None:
        for task, *end in self.sql("SELECT id, status, reason, exit_code, end_time FROM tasks"):
            if self.ends.get(task, end) != end:
                self.note("broken", f"2 changed: {task} was {self.ends[task]}, and is {end}\n")
            if end[0] != "running":
                self.ends[task] = end

    def drain(self) -> None:
        """Takes away every reason to wait. Then all must end with no more help."""
        self.run("bg-resume")
        for queue in QUEUES:
            self.run("bg-queue", queue, "--resume")
        for task in self.column("SELECT id FROM tasks WHERE held"):
            self.run("bg-edit", "--release", task)
        # It settles and revives only what it waits on, so a queue that is stuck stays so.
        while running := self.column("SELECT id FROM tasks WHERE status = 'running' ORDER BY seq"):
            self.run("bg-wait", "--owner", "onlooker", "--any", "-t", PATIENCE - 5, *running)
            if len(self.column("SELECT id FROM tasks WHERE status = 'running'")) == len(running):
                return self.note("broken", f"stuck: {running}\n")
