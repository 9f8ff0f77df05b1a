"""A store of its own, the processes that belong to it, and the evidence of what happened."""

import contextlib
import os
import pathlib
import signal
import sqlite3
import subprocess
import tempfile

QUEUES = {"single": 1, "triple": 3, "kept": 2}
WORK = pathlib.Path(__file__).resolve().with_name("work.sh")
PATIENCE = 60


class Process:
    """Held by a pidfd, so that a signal cannot reach a later owner of the pid."""

    handle = None

    def __init__(self, pid):
        self.pid = pid
        self.handle = os.pidfd_open(pid)
        self.name = pathlib.Path(f"/proc/{pid}/comm").read_text().strip()
        self.environment = pathlib.Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")

    def __del__(self):
        if self.handle is not None:
            os.close(self.handle)

    def signal(self, number):
        try:
            signal.pidfd_send_signal(self.handle, number)
            return True
        except ProcessLookupError:
            return False


class World:
    def __init__(self):
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="bg-chaos-"))
        os.chdir(self.folder)
        for name in ("locks", "done"):
            os.mkdir(name)
        self.store = self.folder / "store"
        self.environment = {"PATH": os.environ["PATH"], "BG_HOME": str(self.store)}
        self.printed = []
        self.ends = {}
        self.kills = self.stops = 0

    def recent(self, dice):
        return dice.choice(self.printed[-12:])

    def note(self, name, text):
        with open(name, "a") as file:
            file.write(text)

    def read(self, name):
        self.note(name, "")
        return pathlib.Path(name).read_text()

    def run(self, *words, input=None):
        """Returns the output. A refusal is ordinary here, but a crash or a hang is not."""
        words = [str(word) for word in words]
        try:
            result = subprocess.run(words, input=input or "", env=self.environment, text=True,
                                    capture_output=True, timeout=PATIENCE, errors="replace")
        except subprocess.TimeoutExpired:
            self.note("broken", f"hang: {words}\n")
            return ""
        if result.returncode < 0 and result.returncode != -signal.SIGKILL:
            self.note("broken", f"crash: {words} died of signal {-result.returncode}\n")
        return result.stdout

    def sql(self, statement, *values):
        database = sqlite3.connect(self.store / "tasks.db", timeout=PATIENCE, isolation_level=None)
        with contextlib.closing(database):
            return database.execute(statement, values).fetchall()

    def column(self, statement):
        return [row[0] for row in self.sql(statement)]

    def processes(self):
        mark, found = f"BG_HOME={self.store}".encode(), []
        for name in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError):
                process = Process(int(name))
                if mark in process.environment:
                    found.append(process)
        return found

    def remember_ends(self):
        for task, *end in self.sql("SELECT id, status, reason, exit_code, end_time FROM tasks"):
            if self.ends.get(task, end) != end:
                self.note("broken", f"2 changed: {task} was {self.ends[task]}, and is {end}\n")
            if end[0] != "running":
                self.ends[task] = end

    def drain(self):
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
