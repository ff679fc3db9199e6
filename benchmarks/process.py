"""Run a whole process under a time limit, and measure it from outside. Memory needs Linux."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Words = Sequence[str | Path]
CPSCAN = (sys.executable, "-m", "cpscan")


@dataclass(frozen=True)
class Command:
    arguments: Words
    environment: Mapping[str, str] = field(default_factory=dict)
    stdin: Path | None = None
    folder: Path | None = None  # the current folder, if it matters


@dataclass(frozen=True)
class Outcome:
    status: int | None  # None: stopped at the time limit
    seconds: float
    peak_bytes: int
    stdout: str
    stderr: str

    @property
    def output(self) -> str:
        return self.stdout + self.stderr

    @property
    def is_verdict(self) -> bool:
        """Whether cpscan answered. Python, too, exits 1, but then prints no report."""
        return self.status in (0, 1) and bool(self.stdout.strip())

    @property
    def complaint(self) -> str:
        """Why there is no result, in a few words."""
        if self.status is None:
            return f"over {self.seconds:.0f} s"
        lines = [line for line in (self.stderr or self.stdout).splitlines() if line.strip() and line[0] not in " \t"]
        return f"exit {self.status}: {lines[-1][:120] if lines else 'no output'}"


def run(
    command: Command, folder: Path, limit: float, *, memory: bool = False, meanwhile: Callable[[], None] | None = None
) -> Outcome:
    """Run in `folder`, where the files `stdout` and `stderr` get its output."""
    out, err = folder / "stdout", folder / "stderr"
    ended, expired = threading.Event(), threading.Event()
    samples = [0]
    with out.open("wb") as stdout, err.open("wb") as stderr, open(command.stdin or os.devnull, "rb") as stdin:
        start = time.perf_counter()
        process = subprocess.Popen(
            command.arguments,
            cwd=command.folder or folder,
            env={**os.environ, **command.environment},
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )

    def stop() -> None:
        expired.set()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    def sample() -> None:
        pause = 0.0
        while not ended.wait(pause):
            before = time.thread_time()
            samples.append(_session_memory(process.pid))
            pause = max(0.01, 20 * (time.thread_time() - before))  # a twentieth of one core at most

    timer = threading.Timer(limit, stop)
    timer.start()
    if memory:
        threading.Thread(target=sample, daemon=True).start()
    try:
        if meanwhile:
            meanwhile()
        status = process.wait()
        seconds = time.perf_counter() - start
    finally:
        timer.cancel()
        ended.set()
        if process.poll() is None:
            stop()
            process.wait()
    texts = [file.read_text(errors="replace") for file in (out, err)]
    return Outcome(None if expired.is_set() else status, seconds, max(samples), *texts)


def _session_memory(session: int) -> int:
    """The proportional set sizes of a session's processes, summed: a page that they share counts once."""
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):  # it ended meanwhile
            if os.getsid(int(process.name)) == session:
                total += 1024 * int((process / "smaps_rollup").read_text().split("\nPss:")[1].split()[0])
    return total
