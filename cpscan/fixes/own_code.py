"""The classes that own code needs to compile. The JVM passes over a missing annotation, but the compiler does not."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from cpscan.loading.engine import Engine
from cpscan.loading.entries import Entry
from cpscan.model.errors import FormatError

# A class file spells every class that it names in this way, in annotations and generic types too.
_CLASS_NAME = re.compile(rb"[a-z][\w$]*(?:/[\w$]+)+")


def classes_taken_away(before: Engine, after: Engine) -> Iterator[str]:
    """Those that own code names, and that only the jars which have left the classpath had."""
    staying = {place.path for place in after.places}
    gone = [place.entry for place in before.places if place.path not in staying]
    for own in (place for place in after.places if gone and place.element.own):
        needed = (name for name in _names_in(own.entry) if any(entry.has_class(name) for entry in gone))
        yield from (name for name in needed if not after.find(after.loader(own.loader), name))


@lru_cache(maxsize=64)
def _names_in(entry: Entry) -> set[str]:
    names: set[bytes] = set()
    for name in entry.classes:
        with suppress(FormatError):  # the scan reports it
            names.update(_CLASS_NAME.findall(entry.read_class(name)))
    return {name.decode() for name in names}
