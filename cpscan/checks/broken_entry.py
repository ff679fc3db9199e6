"""broken-entry: an entry that is missing, corrupt or unreadable, or that its manifest hides."""

from collections.abc import Iterable, Iterator

from cpscan.checks.entry_labels import binary_names
from cpscan.model.entry import LoaderEntry, short_name
from cpscan.model.finding import Finding
from cpscan.model.flaws import Flaw, MalformedManifest, SkippedEntry, UnreadablePaths
from cpscan.model.phrases import count, some

RULE = "broken-entry"
_SILENT = "The JVM skips it without a word, so its classes are missing or come from somewhere else."
_CHECK_ACCESS = "check its permissions and links"
_FETCH_AGAIN = "fetch or build it again"
_FIXES = {
    "absent": "correct the path, or take it off the classpath",
    "unreadable": _CHECK_ACCESS,
    "malformed": _FETCH_AGAIN,
}


def check(skipped: Iterable[SkippedEntry], flaws: Iterable[Flaw], changed: Iterable[str]) -> Iterator[Finding]:
    """`changed` holds the paths that have changed since a running JVM started."""
    dangling: dict[LoaderEntry, list[str]] = {}
    for entry in skipped:
        if entry.path.endswith(".pom"):  # Maven lists a dependency of the type `pom`, which never had classes
            continue
        if entry.named_by and entry.kind == "absent" and not entry.listed:
            dangling.setdefault(entry.named_by, []).append(entry.path)
        else:
            yield _skipped(entry)
    for jar, absent in dangling.items():
        yield _dangling(jar, absent)
    yield from map(_flawed, flaws)
    yield from map(_changed, changed)


def _skipped(entry: SkippedEntry) -> Finding:
    unbuilt = entry.kind == "absent" and entry.build_output
    source = f" (named by the manifest of {entry.named_by.name})" if entry.named_by else ""
    return Finding(
        rule=RULE,
        kind="unbuilt" if unbuilt else "broken",
        message=f"{short_name(entry.path)}{source} is skipped: {entry.problem}",
        why="Its classes were not checked." if unbuilt else _SILENT,
        fix="build the project, then scan again" if unbuilt else _FIXES[entry.kind],
        entries=(entry.path,),
        details=(("path", entry.path),),
    )


def _dangling(jar: LoaderEntry, absent: list[str]) -> Finding:
    names = some([short_name(path) for path in absent])
    return Finding(
        rule=RULE,
        kind="dangling",
        message=f"the manifest of {jar.name} names {names}, which the JVM will not find",
        why="That is harmless if the same classes are on the path under another name.",
        fix="nothing, unless classes are missing: then put the files where the manifest says",
        entries=(jar.path, *absent),
    )


def _flawed(flaw: Flaw) -> Finding:
    classes: tuple[str, ...] = ()
    if isinstance(flaw, MalformedManifest):
        problem = f"a malformed manifest: {flaw.problem}"
        why = "The JVM cannot load any of its classes that are in a package."
        fix = _FETCH_AGAIN
    elif isinstance(flaw, UnreadablePaths):
        problem = f"paths that cannot be read: {some(flaw.paths)}"
        why = "Their classes were not checked."
        fix = _CHECK_ACCESS
    else:
        problem = f"{count(len(flaw.names), 'damaged class')}: {flaw.problem}"
        why = "They were not checked, and may not load."
        fix = _CHECK_ACCESS if flaw.unreadable else _FETCH_AGAIN
        classes = binary_names(flaw.names)
    return Finding(
        rule=RULE,
        kind="broken",
        message=f"{flaw.entry.name} has {problem}",
        why=why,
        fix=fix,
        classes=classes,
        entries=(flaw.entry.path,),
        details=(("path", flaw.entry.path),),
    )


def _changed(path: str) -> Finding:
    return Finding(
        rule=RULE,
        kind="changed",
        message=f"{short_name(path)} has changed since the JVM started",
        why="The process may hold the old file, or fail on the next class it reads; this scan saw the new one.",
        fix="restart the JVM",
        entries=(path,),
    )
