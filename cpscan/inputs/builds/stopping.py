"""Ends a build tool, with every process that it started."""

import os
import signal
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

_SECONDS_TO_CLEAN_UP = 3


def stop(process: "subprocess.Popen[bytes]") -> None:
    """The process must lead a session of its own."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
        return
    groups = _groups_under(process.pid)
    try:
        _signal(groups, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_CLEAN_UP)
    finally:  # also on a second Ctrl-C
        _signal(groups, signal.SIGKILL)
        process.wait()


def _signal(groups: set[int], number: int) -> None:
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)


def _groups_under(leader: int) -> set[int]:
    """The leader's process group, and on Linux those that its descendants have founded, as Gradle's daemon does."""
    children = defaultdict(list)
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, ValueError):  # it has just ended
            _state, parent, group = file.read_bytes().rpartition(b")")[2].split()[:3]
            children[int(parent)].append((int(file.parent.name), int(group)))
    family = [(leader, leader)]
    for process, _ in family:
        family += children.pop(process, [])
    return {group for _, group in family}
