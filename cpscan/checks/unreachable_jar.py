"""unreachable-jar: a jar that serves nothing, or that no entry point reaches."""

import os
from collections.abc import Iterator

from cpscan.checks.subject import Subject
from cpscan.checks.words import count, names_of, paths, size, some
from cpscan.model.finding import Finding, Remedy
from cpscan.scanner.search_path import Place, short_name

RULE = "unreachable-jar"


def check(subject: Subject) -> Iterator[Finding]:
    yield from _misplaced(subject)
    shadowed = dict(_wholly_shadowed(subject))
    yield from shadowed.values()
    if not subject.linker.entry_points.exist:
        return
    served = subject.engine.loader(None).lineage
    for place in subject.engine.places:
        loader = subject.engine.loaders[place.loader]
        # What a platform or container brings is not the application's to trim.
        theirs = loader in served[:-1] or not (loader is served[-1] or loader.spec.main or loader.spec.components)
        if place not in subject.references.reached and place not in shadowed and not theirs and not place.element.own:
            yield Finding(
                rule=RULE,
                kind="unreferenced",
                message=f"no entry point reaches {place.name} ({size(place.entry.size)})",
                why="No reachable jar names its classes in code, annotations, constants, service files or descriptors.",
                fix=f"remove {place.name}, unless something loads it by a name that is only known at run time",
                entries=(place.path,),
            )


def _wholly_shadowed(subject: Subject) -> Iterator[tuple[Place, Finding]]:
    by_hidden: dict[Place, list[Place]] = {}
    for shadowing in subject.overlaps.shadowings:
        by_hidden.setdefault(shadowing.hidden, []).append(shadowing.winner)
    for place, winners in by_hidden.items():
        lost = subject.overlaps.lost[place]
        if place.element.own or not all(name in lost or name.endswith("package-info") for name in place.entry.classes):
            continue
        name, *others = names_of([place, *winners])
        guaranteed = all(x.order_guaranteed for x in subject.overlaps.shadowings if x.hidden is place)
        yield place, Finding(
            rule=RULE,
            kind="shadowed",
            message=f"{name} ({size(place.entry.size)}) serves none of its {count(len(lost), 'class')}: {some(others)} got there first",
            why="It adds only weight, and it takes over if the order changes.",
            fix=f"remove {name}, or else what hides it",
            entries=paths([*winners, place]),
            order_guaranteed=guaranteed,
            remedies=(Remedy("remove", place.path),),
        )  # fmt: skip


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
