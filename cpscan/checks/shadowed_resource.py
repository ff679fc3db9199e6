"""shadowed-resource: differing copies of a resource."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import translate

import numpy as np

from cpscan.checks.subject import Subject
from cpscan.checks.words import names_of, paths, search_order
from cpscan.formats.arrays import hash_texts
from cpscan.loading.engine import order_is_guaranteed
from cpscan.loading.search_path import Place
from cpscan.loading.services import SERVICES
from cpscan.model.finding import Finding
from cpscan.model.words import count, some

RULE = "shadowed-resource"


def check(subject: Subject) -> Iterator[Finding]:
    engine = subject.engine
    seen: set[str] = set()
    repeated: set[str] = set()
    for entry in {place.entry for place in engine.places}:
        repeated.update(seen.intersection(entry.resources))
        seen.update(entry.resources)
    expected, parents = _any_of(subject.knowledge.repeated_resources), [x.parent for x in engine.loaders.values()]
    sets: dict[tuple[Place, ...], dict[str, None]] = {}
    for name in sorted(x for x in repeated if not x.startswith(SERVICES) and not expected.match(x)):
        for loader in (loader for loader in engine.loaders.values() if loader not in parents):
            places = tuple(place for place in engine.get_resources(loader, name) if not place.jdk)
            if len({place.entry.read_resource(name).replace(b"\r\n", b"\n") for place in places}) > 1:
                sets.setdefault(places, {})[name] = None
    matters = _that_matter(subject, sorted({name for names in sets.values() for name in names}))
    for places, names in sets.items():
        yield _finding(subject, places, list(names), [name for name in names if name in matters])


def _any_of(patterns: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)")


def _that_matter(subject: Subject, names: list[str]) -> set[str]:
    """Configuration at the root, and the names that code reads as one resource."""
    configuration = _any_of(subject.knowledge.configuration)
    found = {name for name in names if "/" not in name and configuration.match(name)}
    if len(found) < len(names):
        entries = [place.entry for place in subject.engine.places if place.entry.classes]
        subject.library.load(entries)
        read = np.concatenate([np.empty(0, np.uint64), *(subject.library[entry].resources for entry in entries)])
        hashes = hash_texts(names + [f"/{name}" for name in names])
        found.update(name for name, is_read in zip(names * 2, np.isin(hashes, read)) if is_read)
    return found


def _finding(subject: Subject, places: tuple[Place, ...], names: list[str], matter: list[str]) -> Finding:
    first, *others = names_of(places)
    guaranteed = order_is_guaranteed(*places)
    why = "Code that asks for one copy gets the first" + ("." if guaranteed else ", and nothing fixes which that is.")
    return Finding(
        rule=RULE,
        kind="read" if matter else "other",
        message=f"{first} hides {count(len(names), 'differing resource')} in {some(others)}: {some(matter or names)}",
        why=why if matter else "No code is seen to read them by name.",
        fix=f"check that the copy in {first} is the one that you want, or put your own first",
        entries=paths(places),
        order_guaranteed=guaranteed,
        resources=tuple(names),
        details=search_order(subject.engine, places),
    )
