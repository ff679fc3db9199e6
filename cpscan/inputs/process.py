"""A running JVM, as /proc shows it. Nothing is sent to the process."""

import contextlib
import os
import time
from dataclasses import dataclass

from cpscan.inputs import paths
from cpscan.inputs.deployed.web import WEBAPP
from cpscan.inputs.installed_jdks import home_of
from cpscan.inputs.launcher import Invocation
from cpscan.model.errors import InputError
from cpscan.model.launch import NESTED, Launch

_DELETED = " (deleted)"


@dataclass(frozen=True)
class Process:
    invocation: Invocation
    started: float
    open_archives: dict[str, os.stat_result]  # the files as they were opened, by the name that they had

    def changed(self, launch: Launch) -> tuple[str, ...]:
        """The launch's archives that were written, replaced or deleted after the JVM started."""
        named = [x.path.partition(NESTED)[0] for loader in launch.loaders for x in loader.path]
        named += [*launch.vm.boot_append, *launch.vm.module_path]
        # A container's open files belong to all of its applications.
        others = [] if launch.application == WEBAPP else list(self.open_archives)
        return tuple(filter(self._has_changed, dict.fromkeys([*named, *others])))

    def _has_changed(self, path: str) -> bool:
        opened = self.open_archives.get(path)
        if not os.path.isfile(path):
            return opened is not None
        now = os.stat(path)
        if opened and not os.path.samestat(opened, now):
            return True
        # The time of a status change cannot be carried over by a copy, nor lie in the future.
        return now.st_ctime > self.started and (opened is None or now.st_mtime > self.started)


def inspect(pid: int) -> Process:
    folder = f"/proc/{pid}"
    if not os.path.isdir("/proc/self"):
        raise InputError(f'--pid needs Linux; here, use --command "$(ps -ww -o command= -p {pid})"')
    try:
        arguments = _strings(f"{folder}/cmdline")
        if not arguments:
            raise InputError(f"process {pid} has ended, or is part of the kernel")
        executable = os.readlink(f"{folder}/exe").removesuffix(_DELETED)
        if os.path.basename(executable) != "java":
            raise InputError(f"process {pid} is {executable}, not a JVM that `java` started")
        # A process in a container has a root of its own.
        root = "" if _same_mounts(folder) else f"{folder}/root"
        environment = dict(setting.partition("=")[::2] for setting in _strings(f"{folder}/environ"))
        cwd = root + os.readlink(f"{folder}/cwd").removesuffix(_DELETED)
        invocation = Invocation(arguments[1:], cwd, environment, home_of(root + executable))
        return Process(invocation, _start_time(folder), _open_archives(folder, root))
    except (FileNotFoundError, ProcessLookupError):
        raise InputError(f"there is no process {pid}") from None
    except PermissionError:
        raise InputError(f"process {pid} belongs to another user; run cpscan as that user") from None


def _strings(file: str) -> list[str]:
    with open(file, "rb") as opened:
        data = opened.read()
    return [os.fsdecode(word) for word in data.removesuffix(b"\0").split(b"\0")] if data else []


def _same_mounts(folder: str) -> bool:
    return os.readlink(f"{folder}/ns/mnt") == os.readlink("/proc/self/ns/mnt")


def _start_time(folder: str) -> float:
    """That of the second thread: the first may have begun as a script that set the files up."""
    starts = []
    for thread in paths.listing(f"{folder}/task"):
        with contextlib.suppress(OSError, IndexError):  # ended in the meantime
            starts.append(int(_strings(f"{folder}/task/{thread}/stat")[0].rpartition(")")[2].split()[19]))
    if not starts:
        raise ProcessLookupError
    ticks = sorted(starts)[:2][-1]
    # One more tick, since the count is rounded down.
    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + (ticks + 1) / os.sysconf("SC_CLK_TCK")


def _open_archives(folder: str, root: str) -> dict[str, os.stat_result]:
    found = {}
    for descriptor in paths.listing(f"{folder}/fd"):
        with contextlib.suppress(OSError):  # closed in the meantime
            path = os.readlink(f"{folder}/fd/{descriptor}").removesuffix(_DELETED)
            if path.lower().endswith((".jar", ".war")):
                found[root + path] = os.stat(f"{folder}/fd/{descriptor}")
    return found
