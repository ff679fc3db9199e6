"""What went unchecked, and whether a verdict can be given in spite of it."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import NoReturn

from cpscan.formats.names import binary_name, internal_name
from cpscan.inputs.launches import amend, loader_of
from cpscan.loading.engine import Engine
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import PlacedEntry, Skipped
from cpscan.model.entry import short_name
from cpscan.model.errors import GapError
from cpscan.model.finding import Finding
from cpscan.model.gap import Gap
from cpscan.model.launch import PROVIDED, Launch
from cpscan.model.phrases import some
from cpscan.model.request import Request
from cpscan.model.verdict import is_unread

_MOST_MESSAGES = 2


def gaps_of(engine: Engine) -> tuple[Gap, ...]:
    """Those of the input and the JDK."""
    on_path = {place.path for place in engine.places}
    gaps = [_still_unread(gap, on_path) if gap.kind == "unread-files" else gap for gap in engine.launch.gaps]
    if engine.jdk.home is None:
        message = (
            f"no JDK was read: a table of Java {engine.jdk.release}'s packages stood in, so the JDK's own classes "
            "and members went unchecked; give --java-home to check them"
        )
        gaps.append(Gap("no-jdk", message))
    elif engine.jdk.home.endswith("ct.sym"):
        message = (
            f"Java {engine.jdk.release} is not installed: its API was read from a later JDK, so uses of its internal "
            "classes went unchecked; give --java-home to check them"
        )
        gaps.append(Gap("jdk-internals", message))
    return tuple(filter(None, gaps))


def _still_unread(gap: Gap, on_path: set[str]) -> Gap | None:
    """An input's reader cannot tell which of the files that it left out a manifest or another input brings in."""
    unread = tuple(path for path in gap.entries if path not in on_path)
    if not unread:
        return None
    return Gap(gap.kind, f"{some([short_name(path) for path in unread])}: {gap.message}", unread)


def no_entry_point(engines: Sequence[Engine]) -> Gap:
    message = f"there is no entry point, so no failure is predicted as an error; name one with --main{_likely(engines)}"
    return Gap("no-entry-point", message)


def refuse_blocking_gaps(launches: Iterable[Launch]) -> None:
    if gaps := _blocking(launches):
        _refuse(*gaps)


def warn_of_blocking_gaps(launches: Iterable[Launch]) -> None:
    """For an answer that is no verdict, and holds for the part that was read."""
    for gap in _blocking(launches):
        logging.getLogger("cpscan").warning("%s", gap.message)


def _blocking(launches: Iterable[Launch]) -> list[Gap]:
    return [gap for launch in launches for gap in launch.gaps if gap.is_blocking]


def refuse_unknown_mains(engines: Sequence[Engine], request: Request) -> None:
    """A class that `--main` or the file of loaders names must be there. In a build, one module that has it will do."""
    unknown = [
        name
        for name in map(binary_name, request.main)
        if not any(_has(engine, engine.loader(None), name) for engine in engines)
    ]
    for engine in engines if request.loaders else ():
        custom = (x for x in engine.loaders.values() if x.name not in ("app", engine.launch.application))
        unknown += (name for loader in custom for name in loader.spec.main if not _has(engine, loader, name))
    if unknown:
        _refuse(*(_unknown_main(name, engines) for name in dict.fromkeys(unknown)))


def without_foreign_mains(engine: Engine, request: Request) -> Launch:
    """`--main` goes to every module of a build, and is an entry point only of those that have the class."""
    foreign = {name for name in map(binary_name, request.main) if not _has(engine, engine.loader(None), name)}
    return amend(engine.launch, main=tuple(name for name in loader_of(engine.launch).main if name not in foreign))


def _has(engine: Engine, loader: Loader, name: str) -> bool:
    return engine.find(loader, internal_name(name), assume=False) is not None


def _unknown_main(name: str, engines: Sequence[Engine]) -> Gap:
    from difflib import get_close_matches

    package, _, simple_name = internal_name(name).rpartition("/")
    entries = {place.entry for engine in engines for place in engine.places}
    siblings = (other for entry in entries for other in entry.packages.get(package, ()))
    namesakes = (other for entry in entries for other in entry.classes if other.rpartition("/")[2] == simple_name)
    close = get_close_matches(internal_name(name), sorted({*siblings, *namesakes}), n=1, cutoff=0.4)
    remedy = f"did you mean {binary_name(close[0])}?" if close else f"correct the name{_likely(engines)}"
    listed = (entry for engine in engines for entry in engine.loader(None).listing)
    if skipped := next((entry for entry in listed if isinstance(entry, Skipped) and entry.listed and not close), None):
        remedy = f"it may be in {skipped.name}, which is skipped: {skipped.problem}"
    return Gap("unknown-main", f"the entry point {name} is not on the classpath; {remedy}")


def refuse_if_no_class(engines: Sequence[Engine], findings: Iterable[Finding]) -> None:
    """Where a finding says why nothing was read, that finding fails the scan and is the better answer."""
    places = [place for engine in engines for place in engine.places if place.loader != PROVIDED]
    if any(place.entry.class_count for place in places):
        return
    refusals = {refusal.throws for engine in engines if engine.layer for refusal in engine.layer.refusals}
    if any(is_unread(finding) or finding.throws in refusals for finding in findings):
        return
    names = list(dict.fromkeys(place.name for place in places))
    cause = f"there is none in {some(names)}" if names else "the classpath is empty"
    _refuse(Gap("no-class", f"no class was read: {cause}; build the application, and name its jars or class folders"))


def refuse_for_no_entry_point(engines: Sequence[Engine], findings: Iterable[Finding]) -> None:
    """For a policy under which only a predicted failure fails, or an entry that cannot be read."""
    if not any(map(is_unread, findings)):
        raise GapError(f"the pack `crashes` has nothing to judge: {no_entry_point(engines).message}")


def _likely(engines: Sequence[Engine]) -> str:
    """The main classes that manifests name, as the end of a sentence."""
    # Many libraries have a Main-Class for a tool of theirs. An application's jar also tends to list its libraries.
    found = sorted(_main_classes(engines), key=lambda pair: ("class-path" not in pair[0].entry.attributes, pair[1]))
    options = list(dict.fromkeys(f"--main {name} ({place.name})" for place, name in found))
    return f", such as {' or '.join(options[:3])}" if options else ""


def _main_classes(engines: Sequence[Engine]) -> Iterator[tuple[PlacedEntry, str]]:
    for engine in engines:
        for place in engine.places:
            name = binary_name(place.entry.attributes.get("main-class", "").strip())
            if name and place.loader != PROVIDED and _has(engine, engine.loader(None), name):
                yield place, name


def _refuse(*gaps: Gap) -> NoReturn:
    """A build of fifty modules that is not compiled has fifty gaps, and one remedy."""
    messages = list(dict.fromkeys(gap.message for gap in gaps))
    if len(messages) > _MOST_MESSAGES + 1:
        messages[_MOST_MESSAGES:] = [f"and {len(messages) - _MOST_MESSAGES:,} more; `cpscan tree` lists them all"]
    raise GapError("\n  ".join(messages))
