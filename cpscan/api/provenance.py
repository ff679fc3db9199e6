"""`why` and `graph`: how an entry came to be on a classpath, and how entries relate."""

import os
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase

from cpscan.analysis.analysis import Analysis
from cpscan.analysis.references import Reference
from cpscan.api.listing import classpath_of, entry_info
from cpscan.api.session import Session
from cpscan.fixes.advice import Advisor
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import PlacedEntry, Skipped
from cpscan.model.errors import InputError
from cpscan.model.phrases import count
from cpscan.model.report import JarEdge, JarGraph, Provenance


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
    analyses = {engine: session.analysis(engine) for engine, _, _ in chosen}
    return [_provenance(analyses[engine], loader, entry) for engine, loader, entry in chosen]


def _is_named(entry: PlacedEntry | Skipped, wanted: str) -> bool:
    info = entry_info(entry)
    names = (entry.name, info.coordinate or "", info.artifact, info.artifact.partition(":")[2])
    return entry.path in (wanted, os.path.realpath(wanted)) or any(fnmatchcase(name, wanted) for name in names if name)


def _provenance(analysis: Analysis, loader: Loader, entry: PlacedEntry | Skipped) -> Provenance:
    chain: list[str] = []
    above = entry.named_by
    while above:
        chain, above = [above.path, *chain], above.named_by
    build, node = Advisor(analysis.launch).build, entry.element.node
    dependencies = build.paths_to(node) if build and node else []
    reached = analysis.references.path_to(entry) if isinstance(entry, PlacedEntry) else []
    edges = analysis.references.edges
    return Provenance(
        classpath=analysis.launch.name,
        loader=loader.name,
        entry=entry_info(entry),
        position=[*(x for x in loader.modules if not x.jdk), *loader.listing].index(entry) + 1,
        manifest_chain=tuple(chain),
        dependency_paths=tuple(map(str, dependencies)),
        reached_by=tuple(place.path for place in reached) if analysis.has_entry_point else (),
        referrers=tuple(
            (place.path, _in_words(targets[entry]))
            for place, targets in edges.items()
            if isinstance(entry, PlacedEntry) and entry in targets
        ),
        verdict=_verdict(analysis, entry, reached),
    )


def _in_words(reference: Reference) -> str:
    if reference.kind == "service":
        return f"has the service {reference.name}, which it provides"
    if reference.kind == "provider":
        return f"lists {reference.name}"
    if reference.kind == "descriptor":
        return f"names {reference.name} in {reference.resource}"
    return f"names {reference.name}"


def _verdict(analysis: Analysis, entry: PlacedEntry | Skipped, reached: list[PlacedEntry]) -> str:
    if isinstance(entry, Skipped):
        return f"the JVM skips it: {entry.problem}"
    total, lost = entry.entry.class_count, analysis.shadows.lost.get(entry.info, 0)
    if not total:
        return "it holds only resources"
    serves = f"it serves {total - lost:,} of its {count(total, 'class')}"
    if not analysis.has_entry_point:
        return f"{serves}; with no entry point (--main), it is not known what reaches it"
    if len(reached) == 1:
        return f"{serves}, and holds an entry point or something that the JDK or a framework finds by itself"
    return f"{serves}, and {'an' if reached else 'no'} entry point reaches it"


def jar_graphs(session: Session) -> list[JarGraph]:
    return [JarGraph(classpath_of(engine), tuple(_edges(session.analysis(engine)))) for engine in session.engines]


def _edges(analysis: Analysis) -> Iterator[JarEdge]:
    for source, targets in analysis.references.edges.items():
        yield from (JarEdge(source.path, target.path, "references", x.classes) for target, x in targets.items())
    hides = Counter[tuple[str, str]]()
    for shadowing in analysis.shadows.shadowings:
        classes = len(shadowing.names) + len(shadowing.unserved)
        hides.update({(shadowing.winner.path, hidden.path): classes for hidden in shadowing.hidden})
    yield from (JarEdge(*pair, "shadows", number) for pair, number in hides.items())
    yield from (JarEdge(x.named_by.path, x.path, "class-path") for x in analysis.engine.places if x.named_by)
