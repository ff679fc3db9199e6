"""Running jobs on every core that this process may use."""

import contextlib
import math
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from cpscan.model.errors import CpscanError

Shared = TypeVar("Shared")
Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_WORKERS = 8  # beyond this the parent is the bottleneck, and each worker costs memory
_CPU_LIMITS = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))
_shared: Any = None


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    if (asked := os.environ.get("CPSCAN_JOBS", "")).isdecimal():
        return max(1, int(asked))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in _CPU_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            quota, period = map(int, " ".join((cgroup / name).read_text() for name in files).split())
            cores = min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return min(cores, _MOST_WORKERS)


def start_method() -> str:
    return "fork" if sys.platform == "linux" else "spawn"


def run_jobs(work: Callable[[Shared, Job], Result], shared: Shared, jobs: Sequence[Job]) -> Iterator[Result]:
    """Starts the jobs at once and gives their results in order. `shared` reaches each worker once."""
    count = min(usable_cores(), len(jobs))
    if count < 2:
        return (work(shared, job) for job in jobs)
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(count, multiprocessing.get_context(start_method()), _start, (shared,))

    def results() -> Iterator[Any]:
        try:
            yield (started := pool.map(_work, [work] * len(jobs), jobs))
            yield from started
        except BrokenProcessPool as error:
            raise CpscanError("a worker process died, perhaps for lack of memory; CPSCAN_JOBS=1 uses less") from error
        finally:
            pool.shutdown(cancel_futures=True)

    next(running := results())
    return running


def _start(shared: object) -> None:
    global _shared
    _shared = shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(work: Callable[[Any, Job], Result], job: Job) -> Result:
    return work(_shared, job)
