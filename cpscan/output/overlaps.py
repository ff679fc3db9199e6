"""Which entries hold the same things, and whose copies come first."""

from collections.abc import Iterator
from dataclasses import dataclass

from cpscan.model.finding import Finding
from cpscan.model.phrases import count
from cpscan.output.overview import SET_ASIDE, Item, Overview

_RULES = ("shadowed-class", "duplicate-definition", "shadowed-resource", "version-conflict")


@dataclass(frozen=True)
class Overlap:
    item: Item
    shared: str
    set_aside: str = ""  # why it is not among the findings


def overlaps(overview: Overview) -> Iterator[Overlap]:
    """With those that a baseline or an ignore accepts, since the jars overlap all the same."""
    groups = [("", overview.items), *((label, overview.suppressed(by)) for by, label in SET_ASIDE.items())]
    for label, items in groups:
        for item in items:
            if item.finding.rule in _RULES and len(item.finding.entries) > 1:
                yield Overlap(item, _shared(item.finding), label)


def _shared(finding: Finding) -> str:
    if finding.rule == "version-conflict":
        return "versions of one artifact"
    if finding.rule == "shadowed-resource":
        return count(len(finding.resources), "resource")
    classes = count(len(finding.classes), "class")
    return f"{classes}, and each loader uses its own copy" if finding.rule == "duplicate-definition" else classes
