"""unreachable-jar: a jar that serves nothing, or that no entry point reaches."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from cpscan.checks.entry_labels import names_of, paths
from cpscan.checks.platform_jars import is_provided
from cpscan.model.edit import StatedRemedy
from cpscan.model.entry import LoaderEntry, order_is_guaranteed, short_name
from cpscan.model.finding import Finding
from cpscan.model.flaws import MisplacedJar
from cpscan.model.overlaps import Shadows
from cpscan.model.phrases import size, some

RULE = "unreachable-jar"
_REASONS = {
    "by-layout": "{}",
    "unresolved-module": "it is on the module path, but nothing requires it and no --add-modules names it",
    "hidden-module": "{} is a module of the same name and comes first",
    "in-folder": "a folder on a path does not serve the jars in it; write {}/*",
}


def check(misplaced: Iterable[MisplacedJar], shadows: Shadows, unreached: Iterable[LoaderEntry]) -> Iterator[Finding]:
    yield from map(_misplaced, misplaced)
    yield from _redundant(shadows)
    yield from (_unreferenced(entry) for entry in unreached if not entry.own and entry not in shadows.redundant)


def _misplaced(jar: MisplacedJar) -> Finding:
    name = short_name(jar.path)
    weight = "" if jar.size is None else f" ({size(jar.size)})"
    return Finding(
        rule=RULE,
        kind="misplaced",
        message=f"no loader looks in {name}{weight}: {_REASONS[jar.kind].format(jar.detail)}",
        why="Its classes are not there at run time, although the file is.",
        fix=f"put {name} where a loader looks, or remove it",
        entries=(jar.path,),
    )


def _unreferenced(entry: LoaderEntry) -> Finding:
    return Finding(
        rule=RULE,
        kind="unreferenced",
        message=f"no entry point reaches {entry.name} ({size(entry.size)})",
        why="No reachable jar names its classes, except perhaps in optional code that nothing loads.",
        fix=f"remove {entry.name}, unless something loads it by a name that is only known at run time",
        entries=(entry.path,),
    )


def _redundant(shadows: Shadows) -> Iterator[Finding]:
    rivals = _possible_winners(shadows)
    seen: set[frozenset[LoaderEntry]] = set()
    # Of jars that make each other redundant, the one that loses most is named.
    for entry in sorted(rivals, key=lambda entry: shadows.lost.get(entry, 0) < entry.class_count):
        entries = [*rivals[entry], entry]
        if entry.own or is_provided(entry) or entry not in shadows.redundant or frozenset(entries) in seen:
            continue
        if any(_is_variant(entry, other) for other in rivals[entry]):
            continue
        seen.add(frozenset(entries))
        *names, name = names_of(entries)
        yield Finding(
            rule=RULE,
            kind="shadowed",
            message=f"{name} ({size(entry.size)}) adds no class to those of {some(names)}",
            why="It adds only weight, and which copy loads can change with the order.",
            fix=f"remove {name}, unless its copies are the ones that you want",
            entries=paths(sorted(entries, key=lambda other: other in shadows.lost)),
            order_guaranteed=order_is_guaranteed(entry, *rivals[entry]),
            remedies=(StatedRemedy("remove", entry.path),),
        )


def _possible_winners(shadows: Shadows) -> dict[LoaderEntry, list[LoaderEntry]]:
    """For each entry, those that hide it. Where the order is not guaranteed, that is so of today's winner too."""
    winners: dict[LoaderEntry, list[LoaderEntry]] = {}
    for shadowing in shadows.shadowings:
        may_lose = shadowing.hidden if shadowing.order_guaranteed else shadowing.entries
        may_win = (shadowing.winner,) if shadowing.order_guaranteed else shadowing.entries
        for entry in may_lose:
            known = winners.setdefault(entry, [])
            known += [other for other in may_win if other != entry and other not in known]
    return winners


def _is_variant(entry: LoaderEntry, other: LoaderEntry) -> bool:
    """Another classifier of the same release is there for its native code or resources."""
    one, two = entry.coordinate, other.coordinate
    return bool(one and two and one.classifier != two.classifier and replace(one, classifier=two.classifier) == two)
