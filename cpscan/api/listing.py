"""An engine's loaders as the plain values of a report."""

from cpscan.api.gaps import gaps_of
from cpscan.loading.engine import Engine
from cpscan.loading.search_path import PlacedEntry, Skipped
from cpscan.model.artifact_names import artifact_name
from cpscan.model.finding import Finding
from cpscan.model.gap import Gap
from cpscan.model.report import Classpath, LoaderInfo, ReportedEntry

_ORDINARY_PACKAGE = ""  # no module owns the unnamed package, and no loader has a rule for it


def entry_info(place: PlacedEntry | Skipped) -> ReportedEntry:
    opened = place if isinstance(place, PlacedEntry) else None
    coordinate = opened.coordinate if opened else place.element.coordinate
    return ReportedEntry(
        path=place.path,
        coordinate=str(coordinate) if coordinate and coordinate.group else None,
        artifact=artifact_name(place.name, coordinate),
        version=coordinate.version if coordinate else None,
        classes=len(opened.entry.classes) if opened and not opened.jdk else 0,
        size=opened.entry.size if opened else 0,
        jdk=bool(opened and opened.jdk),
        own=place.element.own,
        named_by=place.named_by.path if place.named_by else None,
        unordered=place.element.unordered,
        problem=place.problem if isinstance(place, Skipped) else None,
    )


def classpath_of(engine: Engine, findings: tuple[Finding, ...] = (), gaps: tuple[Gap, ...] = ()) -> Classpath:
    loaders = tuple(
        LoaderInfo(
            loader.name,
            loader.parent.name if loader.parent else None,
            loader.spec.delegation,
            tuple(map(entry_info, [*loader.modules, *(x for x in loader.listing if _is_listed(x))])),
            tuple(dict.fromkeys(step.loader.name for step in engine.route(loader, _ORDINARY_PACKAGE))),
        )
        for loader in engine.loaders.values()
    )
    return Classpath(
        name=engine.launch.name,
        release=engine.jdk.release,
        java_home=engine.jdk.home,
        loaders=loaders,
        findings=findings,
        gaps=gaps_of(engine) + gaps,
    )


def _is_listed(entry: PlacedEntry | Skipped) -> bool:
    """What only a manifest names and the JVM does not find is a finding, not a part of the path."""
    return isinstance(entry, PlacedEntry) or entry.named_by is None or entry.listed
