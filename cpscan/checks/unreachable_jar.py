"""unreachable-jar: a jar that serves nothing, or that no entry point reaches."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from cpscan.checks.subject import Subject
from cpscan.checks.words import names_of, paths
from cpscan.loading.engine import order_is_guaranteed
from cpscan.loading.search_path import Place, short_name
from cpscan.model.finding import Finding, Remedy
from cpscan.model.words import size, some

RULE = "unreachable-jar"


def check(subject: Subject) -> Iterator[Finding]:
    yield from _misplaced(subject)
    yield from _redundant(subject)
    if not subject.linker.entry_points.exist:
        return
    served = subject.engine.loader(None).lineage
    for place in subject.engine.places:
        loader = subject.engine.loaders[place.loader]
        # What a platform or container brings is not the application's to trim.
        theirs = loader in served[:-1] or not (loader is served[-1] or loader.spec.main or loader.spec.components)
        if (
            place not in subject.references.reached
            and not subject.overlaps.is_redundant(place)
            and not theirs
            and not place.element.own
        ):
            yield Finding(
                rule=RULE,
                kind="unreferenced",
                message=f"no entry point reaches {place.name} ({size(place.entry.size)})",
                why="No reachable jar names its classes in code, annotations, constants, service files or descriptors.",
                fix=f"remove {place.name}, unless something loads it by a name that is only known at run time",
                entries=(place.path,),
            )


def _redundant(subject: Subject) -> Iterator[Finding]:
    """Where the order is not guaranteed, a jar that happens to win here is reported just as if it had lost."""
    overlaps, rivals = subject.overlaps, dict[Place, dict[Place, None]]()
    for shadowing in overlaps.shadowings:
        for place in shadowing.places[shadowing.order_guaranteed :]:
            others = shadowing.places[:1] if shadowing.order_guaranteed else shadowing.places
            rivals.setdefault(place, {}).update(dict.fromkeys(other for other in others if other is not place))
    seen: set[frozenset[Place]] = set()
    # Of jars that make each other redundant, the one that loses most is named.
    for place in sorted(rivals, key=lambda place: len(overlaps.lost[place]) < place.entry.class_count):
        places = [*rivals[place], place]
        if place.element.own or not overlaps.is_redundant(place) or frozenset(places) in seen:
            continue
        if any(_is_variant(place, other) for other in rivals[place]):
            continue
        seen.add(frozenset(places))
        *names, name = names_of(places)
        yield Finding(
            rule=RULE,
            kind="shadowed",
            message=f"{name} ({size(place.entry.size)}) adds no class to those of {some(names)}",
            why="It adds only weight, and which copy loads can change with the order.",
            fix=f"remove {name}, unless its copies are the ones that you want",
            entries=paths(sorted(places, key=lambda other: len(overlaps.lost.get(other, ())) > 0)),
            order_guaranteed=order_is_guaranteed(place, *rivals[place]),
            remedies=(Remedy("remove", place.path),),
        )


def _is_variant(place: Place, other: Place) -> bool:
    """Another classifier of the same release is there for its native code or resources."""
    one, two = place.coordinate, other.coordinate
    return bool(one and two and one.classifier != two.classifier and replace(one, classifier=two.classifier) == two)


def _misplaced(subject: Subject) -> Iterator[Finding]:
    engine, layer = subject.engine, subject.engine.layer
    reasons = dict(subject.launch.misplaced)
    if layer:
        reasons |= {
            x.path: "it is on the module path, but nothing requires it and no --add-modules names it"
            for x in layer.unresolved
        }
        reasons |= {
            hidden.path: f"{first.name} is a module of the same name and comes first" for first, hidden in layer.hidden
        }
    for place in engine.places:
        if not place.entry.size and not place.entry.classes:
            jars = (name for name in place.entry.resources if name.endswith(".jar") and "/" not in name)
            reasons |= {
                f"{place.path}/{x}": f"a folder on a path does not serve the jars in it; write {place.name}/*"
                for x in jars
            }
    used = {place.path for place in engine.places}
    for path, reason in reasons.items():
        if path not in used:
            weight = f" ({size(os.path.getsize(path))})" if os.path.isfile(path) else ""
            yield Finding(
                rule=RULE,
                kind="misplaced",
                message=f"no loader looks in {short_name(path)}{weight}: {reason}",
                why="Its classes are not there at run time, although the file is.",
                fix=f"put {short_name(path)} where a loader looks, or remove it",
                entries=(path,),
            )
