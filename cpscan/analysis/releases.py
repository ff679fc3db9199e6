"""The Java release that a jar needs, and the jars that need a newer one than the project declares."""

from collections.abc import Iterator

from cpscan.core.classfile import RELEASE_TO_MAJOR
from cpscan.loading.engine import Engine
from cpscan.loading.entries import Entry
from cpscan.loading.scanner import Scanner
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.entry import LoaderEntry
from cpscan.model.errors import FormatError
from cpscan.model.launch import PathElement

_CLASSES_SAMPLED = 25
_OLDEST_TARGET = 8


def release_needed(entry: Entry) -> int:
    """The release that most of its classes are compiled for, by a sample; 0 if none can be read."""
    names = [x for x in entry.classes if not x.startswith("META-INF/") and not x.endswith("-info")]
    try:
        sample = names[:: len(names) // _CLASSES_SAMPLED + 1]
        majors = sorted(int.from_bytes(entry.read_class(name)[6:8]) for name in sample)
    except FormatError:
        return 0
    # Not the highest: a library may keep a few classes for a newer Java, and load them only there.
    return majors[(len(majors) - 1) // 2] - RELEASE_TO_MAJOR if majors else 0


def newer_than_declared(engine: Engine, scanner: Scanner) -> Iterator[tuple[LoaderEntry, int]]:
    """Each with the release that it needs. One that the target JDK cannot load either is a failure already."""
    declared = engine.launch.declared_release
    if declared is None or declared >= engine.jdk.release:
        return
    for place in engine.places:
        if place.info.own or place.assumed:
            continue
        # A multi-release jar counts as the declared release would see it.
        opened = scanner.open(PathElement(place.path), max(declared, _OLDEST_TARGET))
        needed = release_needed(opened.entry) if isinstance(opened, PlacedEntry) else 0
        if declared < needed <= engine.jdk.release:
            yield place.info, needed
