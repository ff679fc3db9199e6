"""Looking up what the rule pack knows of two libraries."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import combinations

from cpscan.model.entry import LoaderEntry
from cpscan.model.knowledge import Knowledge, Rivals


def known_rivals(knowledge: Knowledge, one: LoaderEntry, other: LoaderEntry) -> tuple[Rivals, LoaderEntry] | None:
    """The pack's word on the pair, and which of the two it says to drop."""
    for rivals in knowledge.rivals:
        for keep, drop in ((one, other), (other, one)):
            if is_artifact(keep, rivals.keep) and is_artifact(drop, rivals.drop):
                return rivals, drop
    return None


def stand_in_for_each_other(knowledge: Knowledge, entries: Iterable[LoaderEntry]) -> bool:
    return all((known := known_rivals(knowledge, *pair)) and known[0].drop_in for pair in combinations(entries, 2))


def is_artifact(entry: LoaderEntry, pattern: str) -> bool:
    """`pattern` is a glob for `group:artifact`."""
    return entry.coordinate is not None and fnmatchcase(entry.coordinate.module, pattern)
