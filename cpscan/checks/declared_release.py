"""class-version: dependencies that need a newer Java than the project says it is built for."""

from collections.abc import Iterable, Iterator

from cpscan.checks.entry_labels import names_of, paths
from cpscan.model.entry import LoaderEntry
from cpscan.model.finding import Finding
from cpscan.model.phrases import some

RULE = "class-version"


def check(newer: Iterable[tuple[LoaderEntry, int]], declared: int | None) -> Iterator[Finding]:
    """`newer` has each jar with the release that it needs. The jars of one library's release share a finding."""
    libraries: dict[tuple[int, object], list[LoaderEntry]] = {}
    for entry, needed in newer:
        named = entry.coordinate
        library = (named.group, named.version) if named and named.group else entry
        libraries.setdefault((needed, library), []).append(entry)
    for (needed, _), entries in libraries.items():
        names = some(names_of(entries))
        yield Finding(
            rule=RULE,
            kind="declared",
            message=f"the project declares Java {declared}, but Java {needed} is needed by {names}",
            why=f"It runs on this JDK. On Java {declared}, it would throw UnsupportedClassVersionError.",
            fix=f"declare Java {needed}, or use a release of {names} that is built for Java {declared}",
            entries=paths(entries),
            subject="declared release",
        )
