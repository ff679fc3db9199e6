"""shadowed-resource: differing copies of a resource."""

from collections.abc import Iterable, Iterator

from cpscan.checks.entry_labels import names_of, paths, search_order
from cpscan.model.entry import order_is_guaranteed
from cpscan.model.finding import Finding
from cpscan.model.overlaps import DifferingResources
from cpscan.model.phrases import count, some

RULE = "shadowed-resource"


def check(differing: Iterable[DifferingResources]) -> Iterator[Finding]:
    for resources in differing:
        first, *others = names_of(resources.entries)
        guaranteed = order_is_guaranteed(*resources.entries)
        number = count(len(resources.names), "differing resource")
        yield Finding(
            rule=RULE,
            kind=_kind(resources, guaranteed),
            message=f"{first} hides {number} in {some(others)}: {some(resources.read or resources.names)}",
            why=_why(resources, guaranteed),
            fix=f"check that the copy in {first} is the one that you want, or put your own first",
            entries=paths(resources.entries),
            order_guaranteed=guaranteed,
            resources=resources.names,
            details=search_order(resources.entries),
        )


def _kind(resources: DifferingResources, order_guaranteed: bool) -> str:
    if not resources.read:
        return "other"
    winner, *hidden = resources.entries
    is_an_override = winner.own and order_guaranteed and not any(entry.own for entry in hidden)
    return "intended" if is_an_override or all(map(winner.is_released_with, hidden)) else "read"


def _why(resources: DifferingResources, order_guaranteed: bool) -> str:
    if not resources.read:
        return "No code is seen to read them by name."
    if order_guaranteed:
        return "Code that asks for one copy gets the first."
    return "Code that asks for one copy gets the first, and nothing fixes which that is."
