"""Running jobs on every core that this process may use.

Each worker has a pipe of its own, so one that dies is always noticed. The standard pools share one pipe, and wait for
ever on a worker that is killed in the middle of an answer.
"""

import contextlib
import math
import os
import pickle
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar

from cpscan.model.errors import CpscanError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Shared = TypeVar("Shared")
Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_WORKERS = 8  # beyond this the parent is the bottleneck, and each worker costs memory
_CPU_LIMITS = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def usable_cores(cgroups: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int:
    if (asked := os.environ.get("CPSCAN_JOBS", "")).isdecimal():
        return max(1, int(asked))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    own = Path()
    with contextlib.suppress(OSError, ValueError):
        own = Path(("\n" + membership.read_text()).partition("\n0::/")[2].strip())
    for group in (own, *own.parents):  # the limit of any group above this one binds it too
        for files in _CPU_LIMITS:
            with contextlib.suppress(OSError, ValueError):
                quota, period = map(int, " ".join((cgroups / group / name).read_text() for name in files).split())
                cores = min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return min(cores, _MOST_WORKERS)


def start_method() -> str:
    return "fork" if sys.platform == "linux" else "spawn"


def run_jobs(
    work: Callable[[Shared, Job], Result], shared: Shared, jobs: Sequence[Job], *, beside: bool = False
) -> Iterator[Result]:
    """Starts the jobs at once and gives their results in order. `shared` reaches each worker once.

    `beside` leaves a core to the caller, which has work of its own.
    """
    if (count := min(usable_cores(), len(jobs))) > 1:
        with contextlib.suppress(OSError):  # where no process may be started, this one does the work
            if next(results := _in_workers(work, shared, jobs, count - (beside and count == usable_cores()))):
                return results
    return (work(shared, job) for job in jobs)


def _in_workers(work: Callable[[Any, Job], object], shared: object, jobs: Sequence[Job], count: int) -> Iterator[Any]:
    """First whether the workers have started, then the results."""
    import multiprocessing

    if multiprocessing.current_process().daemon:  # it may have no children
        yield False
        return
    context: Any = multiprocessing.get_context(start_method())
    waiting, answers = deque(enumerate(jobs)), SimpleQueue[tuple[int, bytes] | None]()
    workers, pipes = [], []
    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            pipes.append(ours)
            worker = context.Process(target=_serve, args=(theirs, work, shared), daemon=True)
            with theirs, _interrupt_held():
                worker.start()
                workers.append(worker)
        for pipe in pipes:
            threading.Thread(target=_feed, args=(pipe, waiting, answers), daemon=True).start()
        yield True
        ready: dict[int, bytes] = {}
        for number in range(len(jobs)):
            while number not in ready:
                if (answer := answers.get()) is None:
                    raise CpscanError("a worker process died, perhaps for lack of memory; CPSCAN_JOBS=1 uses less")
                ready.update([answer])
            if isinstance(result := pickle.loads(ready.pop(number)), Exception):
                raise result
            yield result
    finally:
        for worker in workers:
            worker.kill()
        for worker in workers:
            worker.join()


@contextlib.contextmanager
def _interrupt_held() -> Iterator[None]:
    """A worker inherits the mask, so Ctrl-C cannot reach it before it has learnt to ignore it."""
    if sys.platform == "win32":
        yield
        return
    if start_method() == "spawn":
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # starting it clears the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _feed(pipe: "Connection", jobs: deque[tuple[int, Any]], answers: SimpleQueue[tuple[int, bytes] | None]) -> None:
    """Keep one worker busy. An answer of None says that it has died."""
    with pipe:
        try:
            while True:
                number, job = jobs.popleft()
                pipe.send(job)
                answers.put((number, pipe.recv_bytes()))
        except IndexError:  # no job is left, so the worker can give its memory back
            with contextlib.suppress(OSError):
                pipe.send(None)
        except (EOFError, OSError, MemoryError):
            answers.put(None)


def _serve(pipe: "Connection", work: Callable[[Any, Any], object], shared: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, OSError):  # the parent is gone
        while (job := pipe.recv()) is not None:
            try:
                answer = pickle.dumps(work(shared, job))
            except Exception as error:
                error.add_note(traceback.format_exc())
                answer = pickle.dumps(error)
            pipe.send_bytes(answer)


def _exit_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
