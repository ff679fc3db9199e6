"""Comparing the copies that shadow each other, each pair of entries once."""

from collections.abc import Sequence
from typing import get_args

from cpscan.binary.names import binary_name
from cpscan.graph.likeness import compare
from cpscan.graph.overlaps import Shadowing
from cpscan.model.errors import FormatError
from cpscan.model.finding import Difference, Likeness
from cpscan.scanner.entries import Entry
from cpscan.scanner.workers import run_jobs

_CLASSES_A_JOB = 400
_WORTH_WORKERS = 1500
_RANK = {likeness: rank for rank, likeness in enumerate(get_args(Likeness))}

Job = tuple[int, int, list[str]]


class Comparisons:
    def __init__(self) -> None:
        self._known: dict[tuple[Entry, Entry], dict[str, Difference]] = {}

    def of(self, shadowings: Sequence[Shadowing]) -> list[list[Difference]]:
        """For each shadowing and name, how the hidden copy that is least like the winner differs from it."""
        wanted: dict[tuple[Entry, Entry], set[str]] = {}
        for winner, hidden, names, _ in shadowings:
            for place in hidden:
                wanted.setdefault((winner.entry, place.entry), set()).update(names)
        self._compare(wanted)
        found = []
        for winner, hidden, names, _ in shadowings:
            copies = [map(self._known[winner.entry, place.entry].__getitem__, sorted(names)) for place in hidden]
            found.append([max(row, key=lambda x: _RANK[x.likeness]) for row in zip(*copies)])
        return found

    def _compare(self, wanted: dict[tuple[Entry, Entry], set[str]]) -> None:
        entries = list(dict.fromkeys(entry for pair in wanted for entry in pair))
        jobs: list[Job] = []
        for (winner, hidden), names in wanted.items():
            known = self._known.setdefault((winner, hidden), {})
            # In the order of the file, so that neighbours are read together.
            new = list(filter((names - known.keys()).__contains__, hidden.classes))
            if winner.opaque:
                known |= {name: Difference(binary_name(name), "other code") for name in new}
            elif new and winner.size == hidden.size and winner.digest() == (hidden.digest() or ""):
                known |= {name: Difference(binary_name(name), "identical") for name in new}
            else:
                pair = entries.index(winner), entries.index(hidden)
                jobs += [(*pair, new[at : at + _CLASSES_A_JOB]) for at in range(0, len(new), _CLASSES_A_JOB)]
        many = sum(len(names) for _, _, names in jobs) > _WORTH_WORKERS
        results = run_jobs(_compare, entries, jobs) if many else (_compare(entries, job) for job in jobs)
        for differences, (one, other, compared) in zip(results, jobs):
            self._known[entries[one], entries[other]].update(zip(compared, differences))


def _compare(entries: Sequence[Entry], job: Job) -> list[Difference]:
    one, other, names = job
    copies = ([b"" if isinstance(x, FormatError) else x for x in entries[n].read_classes(names)] for n in (one, other))
    return list(map(compare, names, *copies))
