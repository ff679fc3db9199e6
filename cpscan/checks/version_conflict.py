"""version-conflict: two versions of one artifact that one loader sees."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from cpscan.checks.entry_labels import names_of, paths, search_order
from cpscan.checks.platform_jars import fix_on_a_platform, is_provided, removals
from cpscan.model.coordinate import Coordinate
from cpscan.model.entry import LoaderEntry, order_is_guaranteed
from cpscan.model.finding import Finding
from cpscan.model.overlaps import Shadows
from cpscan.model.phrases import some
from cpscan.model.version import maven_order

RULE = "version-conflict"


def check(entries: Iterable[LoaderEntry], shadows: Shadows) -> Iterator[Finding]:
    by_artifact: dict[tuple[str, str], dict[LoaderEntry, Coordinate]] = {}
    for entry in entries:
        if coordinate := entry.coordinate:
            by_artifact.setdefault((coordinate.artifact, coordinate.classifier), {})[entry] = coordinate
    overlapping = {pair for shadowing in shadows.shadowings for pair in combinations(shadowing.entries, 2)}
    for candidates in by_artifact.values():
        reported: set[LoaderEntry] = set()
        for first, coordinate in candidates.items():
            rivals = {
                entry: other
                for entry, other in candidates.items()
                if entry not in reported and _clash(first, coordinate, entry, other, (first, entry) in overlapping)
            }
            if rivals and first not in reported:
                reported |= {first, *rivals}
                yield _finding({first: coordinate} | rivals)


def _clash(first: LoaderEntry, one: Coordinate, second: LoaderEntry, other: Coordinate, overlap: bool) -> bool:
    """With no group to go by, or across loaders, only shared classes show a conflict."""
    if one.version == other.version or (one.group and other.group and one.group != other.group):
        return False
    return overlap or (bool(one.group and other.group) and first.loader == second.loader)


def _finding(versions: dict[LoaderEntry, Coordinate]) -> Finding:
    entries = list(versions)
    name = dict(zip(entries, names_of(entries)))
    *older, newest = sorted(entries, key=lambda entry: maven_order(versions[entry].version))
    coordinate = max(versions.values(), key=lambda x: x.group)
    artifact = coordinate.module if coordinate.group else coordinate.artifact
    fix = f"keep {name[newest]} and remove {some([name[entry] for entry in older])}"
    dropped = next((entry for entry in older if not is_provided(entry)), newest)
    return Finding(
        rule=RULE,
        kind="versions",
        message=f"{artifact} is there in the versions {some([x.version for x in versions.values()])}",
        why=f"Shared classes come from {name[entries[0]]} and the rest from elsewhere: a mix that nobody has tested.",
        fix=fix_on_a_platform(entries) or fix,
        entries=paths(entries),
        order_guaranteed=order_is_guaranteed(*entries),
        details=search_order(entries),
        remedies=removals(*dict.fromkeys([dropped, newest]), stated=dropped),
    )
