"""broken-entry: an entry that is missing, corrupt or unreadable, or that its manifest hides."""

from collections.abc import Iterator

from cpscan.checks.subject import Subject
from cpscan.checks.words import binary_names
from cpscan.formats.arrays import where
from cpscan.loading.entries import FolderEntry
from cpscan.loading.search_path import ABSENT, Place, Skipped, short_name
from cpscan.model.errors import FormatError
from cpscan.model.finding import Finding
from cpscan.model.words import count, some
from cpscan.store.index import DAMAGED

RULE = "broken-entry"
_SILENT = "The JVM skips it without a word, so its classes are missing or come from somewhere else."


def check(subject: Subject) -> Iterator[Finding]:
    engine = subject.engine
    skipped = [x for loader in engine.loaders.values() for x in loader.listing if isinstance(x, Skipped)]
    dangling: dict[Place, list[Skipped]] = {}
    for entry in {x.path: x for x in skipped + (engine.layer.skipped if engine.layer else [])}.values():
        if entry.named_by and entry.problem == ABSENT and not entry.listed:
            dangling.setdefault(entry.named_by, []).append(entry)
        else:
            yield _skipped(entry)
    for place, entries in dangling.items():
        names = some([entry.name for entry in entries])
        yield Finding(
            rule=RULE,
            kind="dangling",
            message=f"the manifest of {place.name} names {names}, which the JVM will not find",
            why="That is harmless if the same classes are on the path under another name.",
            fix="nothing, unless classes are missing: then put the files where the manifest says",
            entries=(place.path, *(entry.path for entry in entries)),
        )
    for place in engine.places:
        yield from _flaws(subject, place)
    for path in subject.launch.changed:
        yield Finding(
            rule=RULE,
            kind="changed",
            message=f"{short_name(path)} has changed since the JVM started",
            why="The process may hold the old file, or fail on the next class it reads; this scan saw the new one.",
            fix="restart the JVM",
            entries=(path,),
        )


def _skipped(entry: Skipped) -> Finding:
    unbuilt = entry.problem == ABSENT and entry.element.build_output
    source = f" (named by the manifest of {entry.named_by.name})" if entry.named_by else ""
    absent = "build the project, then scan again" if unbuilt else "correct the path, or take it off the classpath"
    return Finding(
        rule=RULE,
        kind="unbuilt" if unbuilt else "broken",
        message=f"{entry.name}{source} is skipped: {entry.problem}",
        why="Its classes were not checked." if unbuilt else _SILENT,
        fix=absent if entry.problem == ABSENT else _mend(entry.problem),
        entries=(entry.path,),
        details=(("path", entry.path),),
    )


def _mend(problem: str) -> str:
    return "check its permissions and links" if "cannot be read" in problem else "fetch or build it again"


def _flaws(subject: Subject, place: Place) -> Iterator[Finding]:
    def finding(problem: str, why: str, classes: tuple[str, ...] = ()) -> Finding:
        return Finding(
            rule=RULE,
            kind="broken",
            message=f"{place.name} {problem}",
            why=why,
            fix=_mend(problem),
            classes=classes,
            entries=(place.path,),
            details=(("path", place.path),),
        )

    if place.facts and place.facts.malformed and any(place.entry.packages):
        yield finding(
            f"has a malformed manifest: {place.facts.malformed}",
            "The JVM cannot load any of its classes that are in a package.",
        )
    if isinstance(place.entry, FolderEntry) and place.entry.files is not None and place.entry.unreadable:
        yield finding(
            f"has paths that cannot be read: {some(sorted(place.entry.unreadable))}",
            "Their classes were not checked.",
        )
    if place.entry in subject.library:
        names = [place.entry.classes[row] for row in where(subject.library[place.entry].flags & DAMAGED).tolist()]
        if names:
            first = next(place.entry.read_classes(names[:1], verify=True))
            error = first if isinstance(first, FormatError) else f"{names[0]}.class could not be read"
            yield finding(
                f"has {count(len(names), 'damaged class')}: {error}",
                "They were not checked, and may not load.",
                binary_names(names),
            )
