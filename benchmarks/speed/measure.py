"""Measure several commands in turn, round after round, so that a slow minute slows them all."""

import statistics
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.fetch import BenchmarkError, note
from benchmarks.jdks import java_home
from benchmarks.process import CPSCAN, Command, Outcome, run


@dataclass(frozen=True, eq=False)
class Subject:
    title: str
    prepare: Callable[[Path], Command]  # called, untimed, before each run, with a folder that lasts through them all
    is_cpscan: bool = True
    times_itself: bool = False  # it prints the seconds that count, which are a part of its run


@dataclass
class Measurement:
    times: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    fault: str = ""
    timed_out: bool = False

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    @property
    def time(self) -> str:
        return self.fault or f"{self.seconds:.2f} s"

    @property
    def memory(self) -> str:
        return "" if self.fault else f"{self.peak_bytes / 1e6:,.0f} MB"


def cpscan(*arguments: str | Path, cache: Path | None = None) -> Command:
    """With no cache but the one given."""
    words = [*CPSCAN, *arguments, *([] if cache else ["--no-cache"])]
    return Command(words, {"JAVA_HOME": str(java_home()), "CPSCAN_CACHE_DIR": str(cache or "")})


def warmed(folder: Path, *arguments: str | Path) -> Command:
    """With a cache that an earlier run of the same command has filled."""
    cache = folder / "cache"
    command = cpscan(*arguments, cache=cache)
    if not cache.exists():
        run(command, folder, 600)
    return command


def prepare(subjects: Iterable[Subject]) -> None:
    """Fetch and build what the subjects need."""
    for subject in subjects:
        with tempfile.TemporaryDirectory() as scratch:
            subject.prepare(Path(scratch))


def measure(subjects: Iterable[Subject], repeats: int, limit: float, slow: float) -> dict[Subject, Measurement]:
    """The first run gives the memory and warms the disk cache; `repeats` more, with no sampling, give the time.

    The first run gives the time too if there are no repeats, or if it took over `slow` seconds.
    """
    results = {subject: Measurement() for subject in subjects}
    with tempfile.TemporaryDirectory() as scratch:
        pending = {subject: Path(tempfile.mkdtemp(dir=scratch)) for subject in results}
        for turn in range(repeats + 1):
            for subject, folder in list(pending.items()):
                result = results[subject]
                try:
                    outcome = run(subject.prepare(folder), folder, limit, memory=turn == 0)
                except BenchmarkError as fault:
                    note(str(fault))
                    result.fault = "not available"
                    del pending[subject]
                    continue
                result.fault = _fault(subject, outcome)
                result.timed_out = outcome.status is None
                result.peak_bytes = max(result.peak_bytes, outcome.peak_bytes)
                last = result.fault or (turn == 0 and (outcome.seconds > slow or not repeats))
                seconds = float(outcome.stdout) if subject.times_itself and not result.fault else outcome.seconds
                if turn or last:
                    result.times.append(seconds)
                if last:
                    del pending[subject]
                note(f"{subject.title}: {result.fault or f'{seconds:.2f} s'}")
    return results


def _fault(subject: Subject, outcome: Outcome) -> str:
    answered = outcome.status == 0 or (subject.is_cpscan and outcome.is_verdict)
    return "" if answered else outcome.complaint.replace("|", " ")
