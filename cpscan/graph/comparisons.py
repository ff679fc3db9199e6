"""Comparing the copies that shadow each other, each pair of entries once."""

from collections.abc import Sequence

from cpscan.binary.names import binary_name
from cpscan.graph.likeness import compare
from cpscan.graph.overlaps import Shadowing
from cpscan.model.errors import FormatError
from cpscan.model.finding import Difference
from cpscan.scanner.entries import Entry
from cpscan.scanner.workers import run_jobs

_CLASSES_A_JOB = 400
_WORTH_WORKERS = 1500

Job = tuple[int, int, list[str]]


class Comparisons:
    def __init__(self) -> None:
        self._known: dict[tuple[Entry, Entry], dict[str, Difference]] = {}

    def of(self, shadowings: Sequence[Shadowing]) -> list[list[Difference]]:
        entries = list(dict.fromkeys(place.entry for x in shadowings for place in (x.winner, x.hidden)))
        jobs: list[Job] = []
        for winner, hidden, names, _ in shadowings:
            known = self._known.setdefault((winner.entry, hidden.entry), {})
            new = [name for name in hidden.entry.classes if name not in known] if names else []
            new = list(filter(set(names).__contains__, new))
            if winner.entry.opaque:
                known |= {name: Difference(binary_name(name), "other code") for name in new}
            elif winner.entry.size == hidden.entry.size and winner.entry.digest() == (hidden.entry.digest() or ""):
                known |= {name: Difference(binary_name(name), "identical") for name in new}
            else:
                pair = entries.index(winner.entry), entries.index(hidden.entry)
                jobs += [(*pair, new[at : at + _CLASSES_A_JOB]) for at in range(0, len(new), _CLASSES_A_JOB)]
        many = sum(len(names) for _, _, names in jobs) > _WORTH_WORKERS
        results = run_jobs(_compare, entries, jobs) if many else (_compare(entries, job) for job in jobs)
        for differences, (one, other, names) in zip(results, jobs):
            self._known[entries[one], entries[other]].update(zip(names, differences))
        return [[self._known[x.winner.entry, x.hidden.entry][name] for name in sorted(x.names)] for x in shadowings]


def _compare(entries: Sequence[Entry], job: Job) -> list[Difference]:
    *pair, names = job
    winners, hidden = ([b"" if isinstance(x, FormatError) else x for x in entries[n].read_classes(names)] for n in pair)
    return list(map(compare, names, winners, hidden))
