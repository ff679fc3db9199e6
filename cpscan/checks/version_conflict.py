"""version-conflict: two versions of one artifact that one loader sees."""

from collections.abc import Iterator
from itertools import combinations

from cpscan.checks.subject import Subject
from cpscan.checks.words import names_of, paths, search_order, version_key
from cpscan.loading.engine import order_is_guaranteed
from cpscan.loading.search_path import Place
from cpscan.model.coordinate import Coordinate
from cpscan.model.finding import Finding, Remedy
from cpscan.model.words import some

RULE = "version-conflict"


def check(subject: Subject) -> Iterator[Finding]:
    engine = subject.engine
    by_artifact: dict[tuple[str, str], list[tuple[Place, Coordinate]]] = {}
    for place in engine.places:
        if coordinate := place.coordinate:
            by_artifact.setdefault((coordinate.artifact, coordinate.classifier), []).append((place, coordinate))
    if not (repeated := [group for group in by_artifact.values() if len(group) > 1]):
        return
    shadows = {pair for x in subject.overlaps.shadowings for pair in combinations(x.places, 2)}
    for candidates in repeated:
        taken: set[Place] = set()
        for first, coordinate in candidates:
            rivals = {
                place: other
                for place, other in candidates
                if place not in taken and _clash(first, coordinate, place, other, (first, place) in shadows)
            }
            if rivals and first not in taken:
                taken |= {first, *rivals}
                yield _finding(subject, {first: coordinate} | rivals)


def _clash(first: Place, one: Coordinate, second: Place, other: Coordinate, overlap: bool) -> bool:
    """With no group to go by, or across loaders, only shared classes show a conflict."""
    if one.version == other.version or (one.group and other.group and one.group != other.group):
        return False
    return overlap or (bool(one.group and other.group) and first.loader == second.loader)


def _finding(subject: Subject, versions: dict[Place, Coordinate]) -> Finding:
    places, coordinate = list(versions), max(versions.values(), key=lambda x: x.group)
    name = dict(zip(places, names_of(places)))
    *older, newest = sorted(places, key=lambda place: version_key(versions[place].version))
    artifact = coordinate.module if coordinate.group else coordinate.artifact
    return Finding(
        rule=RULE,
        kind="versions",
        message=f"{artifact} is there in the versions {some([x.version for x in versions.values()])}",
        why=f"Shared classes come from {name[places[0]]} and the rest from elsewhere: a mix that nobody has tested.",
        fix=f"keep {name[newest]} and remove {some([name[place] for place in older])}",
        entries=paths(places),
        order_guaranteed=order_is_guaranteed(*places),
        details=search_order(subject.engine, places),
        remedies=tuple(Remedy("remove", place.path) for place in (older[0], newest)),
    )
