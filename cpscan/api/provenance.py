"""`why` and `graph`: how an entry came to be on a classpath, and how entries relate."""

import os
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase

from cpscan.api.listing import classpath_of, entry_info
from cpscan.api.session import Session
from cpscan.checks.subject import Subject
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import Place, Skipped
from cpscan.model.errors import InputError
from cpscan.model.report import JarEdge, JarGraph, Provenance
from cpscan.model.words import count


def why(session: Session, jar: str) -> list[Provenance]:
    """`jar` is a path, a file name, a coordinate, an artifact or a glob; failing those, a part of a file name."""
    entries = [
        (engine, loader, entry)
        for engine in session.engines
        for loader in engine.loaders.values()
        for entry in (*loader.modules, *loader.listing)
        if isinstance(entry, Skipped) or not entry.jdk
    ]
    chosen = [x for x in entries if _is_named(x[2], jar)] or [x for x in entries if jar in x[2].name]
    if not chosen:
        raise InputError(f"no entry of the classpath matches {jar}; `cpscan tree` lists them")
    subjects = {engine: session.subject(engine) for engine, _, _ in chosen}
    return [_provenance(subjects[engine], loader, entry) for engine, loader, entry in chosen]


def _is_named(entry: Place | Skipped, wanted: str) -> bool:
    info = entry_info(entry)
    names = (entry.name, info.coordinate or "", info.artifact, info.artifact.partition(":")[2])
    return entry.path in (wanted, os.path.realpath(wanted)) or any(fnmatchcase(name, wanted) for name in names if name)


def _provenance(subject: Subject, loader: Loader, entry: Place | Skipped) -> Provenance:
    chain: list[str] = []
    above = entry.named_by
    while above:
        chain, above = [above.path, *chain], above.named_by
    build, dependencies = subject.launch.build, list[str]()
    if build and entry.element.node:
        from cpscan.graph.dependencies import dependency_paths

        dependencies = dependency_paths(build, entry.element.node)
    reached = subject.references.path_to(entry) if isinstance(entry, Place) else []
    edges = subject.references.edges
    return Provenance(
        classpath=subject.launch.name,
        loader=loader.name,
        entry=entry_info(entry),
        position=[*(x for x in loader.modules if not x.jdk), *loader.listing].index(entry) + 1,
        manifest_chain=tuple(chain),
        dependency_paths=tuple(dependencies),
        reached_by=tuple(place.path for place in reached) if subject.linker.entry_points.exist else (),
        referrers=tuple(
            (place.path, targets[entry].how)
            for place, targets in edges.items()
            if isinstance(entry, Place) and entry in targets
        ),
        verdict=_verdict(subject, entry, reached),
    )


def _verdict(subject: Subject, entry: Place | Skipped, reached: list[Place]) -> str:
    if isinstance(entry, Skipped):
        return f"the JVM skips it: {entry.problem}"
    total, lost = entry.entry.class_count, len(subject.overlaps.lost[entry])
    if not total:
        return "it holds only resources"
    serves = f"it serves {total - lost:,} of its {count(total, 'class')}"
    if not subject.linker.entry_points.exist:
        return f"{serves}; with no entry point (--main), it is not known what reaches it"
    if len(reached) == 1:
        return f"{serves}, and holds an entry point or something that the JDK or a framework finds by itself"
    return f"{serves}, and {'an' if reached else 'no'} entry point reaches it"


def jar_graphs(session: Session) -> list[JarGraph]:
    return [JarGraph(classpath_of(engine), tuple(_edges(session.subject(engine)))) for engine in session.engines]


def _edges(subject: Subject) -> Iterator[JarEdge]:
    for source, targets in subject.references.edges.items():
        yield from (JarEdge(source.path, target.path, "references", x.classes) for target, x in targets.items())
    hides = Counter[tuple[str, str]]()
    for winner, hidden, names, unserved in subject.overlaps.shadowings:
        hides.update({(winner.path, place.path): len(names) + len(unserved) for place in hidden})
    yield from (JarEdge(*pair, "shadows", number) for pair, number in hides.items())
    yield from (JarEdge(x.named_by.path, x.path, "class-path") for x in subject.engine.places if x.named_by)
