"""Comparing the copies that shadow each other, each pair of entries once."""

from collections.abc import Callable, Sequence
from typing import get_args

from cpscan.formats.names import binary_name
from cpscan.graph.likeness import compare
from cpscan.loading.engine import Engine
from cpscan.loading.entries import Entry
from cpscan.model.errors import FormatError
from cpscan.model.finding import Difference, Likeness
from cpscan.model.overlaps import Shadowing
from cpscan.store.cache import Cache
from cpscan.store.workers import run_jobs

_CLASSES_A_JOB = 200
_WORTH_WORKERS = 800
_RANK = {likeness: rank for rank, likeness in enumerate(get_args(Likeness))}

Pair = tuple[Entry, Entry]
Job = tuple[int, int, list[str]]
Finish = Callable[[], dict[Shadowing, tuple[Difference, ...]]]


class Comparisons:
    def __init__(self, cache: Cache | None) -> None:
        self._cache = cache
        self._known: dict[Pair, dict[str, Difference]] = {}

    def start(self, engine: Engine, shadowings: Sequence[Shadowing], *, beside: bool = False) -> Finish:
        """Workers compare while the caller goes on."""
        pairs = {shadowing: _pairs_of(engine, shadowing) for shadowing in shadowings}
        wanted: dict[Pair, set[str]] = {}
        for shadowing in shadowings:
            for pair in pairs[shadowing]:
                wanted.setdefault(pair, set()).update(shadowing.names)
        entries = list(dict.fromkeys(entry for pair in wanted for entry in pair))
        jobs: list[Job] = []
        for pair, names_ in wanted.items():
            new, (one, other) = self._unknown(pair, names_), map(entries.index, pair)
            jobs += [(one, other, new[at : at + _CLASSES_A_JOB]) for at in range(0, len(new), _CLASSES_A_JOB)]
        many = sum(len(names) for _, _, names in jobs) > _WORTH_WORKERS
        results = run_jobs(_compare, entries, jobs, beside=beside) if many else (_compare(entries, job) for job in jobs)

        def finish() -> dict[Shadowing, tuple[Difference, ...]]:
            for differences, (one, other, compared) in zip(results, jobs):
                self._known[entries[one], entries[other]].update(zip(compared, differences))
            for pair in {(entries[one], entries[other]) for one, other, _ in jobs}:
                if self._cache and (key := _key(pair)):
                    self._cache.store(key, self._known[pair])
            if self._cache:
                self._cache.trim()
            return {shadowing: self._least_alike(shadowing.names, pairs[shadowing]) for shadowing in shadowings}

        return finish

    def _unknown(self, pair: Pair, names: set[str]) -> list[str]:
        """The names that need comparing, in the order of the file, so that neighbours are read together."""
        winner, hidden = pair
        if pair not in self._known:
            stored = self._cache.load(key, dict[str, Difference]) if self._cache and (key := _key(pair)) else None
            self._known[pair] = stored or {}
        new = names - self._known[pair].keys()
        if new and (winner.opaque or (0 < winner.size == hidden.size and winner.digest() == (hidden.digest() or ""))):
            likeness: Likeness = "other code" if winner.opaque else "identical"
            self._known[pair] |= {name: Difference(binary_name(name), likeness) for name in new}
            return []
        return list(filter(new.__contains__, hidden.classes)) if new else []

    def _least_alike(self, names: Sequence[str], pairs: list[Pair]) -> tuple[Difference, ...]:
        copies = [map(self._known[pair].__getitem__, names) for pair in pairs]
        if len(copies) == 1:
            return tuple(copies[0])
        return tuple(max(row, key=lambda x: _RANK[x.likeness]) for row in zip(*copies))


def _pairs_of(engine: Engine, shadowing: Shadowing) -> list[Pair]:
    winner = engine.place_of(shadowing.winner).entry
    return [(winner, engine.place_of(hidden).entry) for hidden in shadowing.hidden]


def _key(pair: Pair) -> str | None:
    digests = [entry.digest() for entry in pair]
    return None if None in digests else f"differences {digests}"


def _or_nothing(data: bytes | FormatError) -> bytes:
    return b"" if isinstance(data, FormatError) else data


def _compare(entries: Sequence[Entry], job: Job) -> list[Difference]:
    one, other, names = job
    copies = (map(_or_nothing, entries[number].read_classes(names)) for number in (one, other))
    return list(map(compare, names, *copies))
