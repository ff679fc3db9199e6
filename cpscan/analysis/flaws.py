"""The entries of a launch that the JVM skips, cannot read in full, or never looks in."""

import os
from collections.abc import Iterator, Sequence

from cpscan.loading.engine import Engine
from cpscan.loading.entries import FolderEntry
from cpscan.loading.search_path import PlacedEntry, Skipped
from cpscan.model.errors import FormatError
from cpscan.model.flaws import DamagedClasses, Flaw, MalformedManifest, MisplacedJar, SkippedEntry, UnreadablePaths


def skipped_entries(engine: Engine) -> list[SkippedEntry]:
    skipped = [x for loader in engine.loaders.values() for x in loader.listing if isinstance(x, Skipped)]
    if engine.layer:
        skipped += engine.layer.skipped
    return list({entry.path: entry.info for entry in skipped}.values())


def flaws_of(place: PlacedEntry, damaged: Sequence[str]) -> Iterator[Flaw]:
    entry = place.entry
    has_named_package = any(entry.packages)
    if place.facts and place.facts.malformed and has_named_package:
        yield MalformedManifest(place.info, place.facts.malformed)
    if isinstance(entry, FolderEntry) and entry.unreadable:
        yield UnreadablePaths(place.info, tuple(sorted(entry.unreadable)))
    if damaged:
        first = next(entry.read_classes(damaged[:1], verify=True))
        if isinstance(first, FormatError):
            yield DamagedClasses(place.info, tuple(damaged), str(first), isinstance(first.__cause__, OSError))
        else:
            yield DamagedClasses(place.info, tuple(damaged), f"{damaged[0]}.class could not be read")


def misplaced_jars(engine: Engine) -> list[MisplacedJar]:
    used = {place.path for place in engine.places}
    return list({jar.path: jar for jar in _candidates(engine) if jar.path not in used}.values())


def _candidates(engine: Engine) -> Iterator[MisplacedJar]:
    for path, reason in engine.launch.misplaced:
        yield MisplacedJar(path, "by-layout", reason, _file_size(path))
    if engine.layer:
        for place in engine.layer.unresolved:
            yield MisplacedJar(place.path, "unresolved-module", "", _file_size(place.path))
        for first, hidden in engine.layer.hidden:
            yield MisplacedJar(hidden.path, "hidden-module", first.name, _file_size(hidden.path))
    for folder in engine.places:
        if folder.entry.size or folder.entry.classes:
            continue
        for name in folder.entry.resources:
            if name.endswith(".jar") and "/" not in name:
                path = f"{folder.path}/{name}"
                yield MisplacedJar(path, "in-folder", folder.name, _file_size(path))


def _file_size(path: str) -> int | None:
    return os.path.getsize(path) if os.path.isfile(path) else None
