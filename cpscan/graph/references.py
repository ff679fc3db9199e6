"""Which entries refer to which, and so which ones the entry points can reach at all."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from cpscan.analysis.linker import Linker
from cpscan.formats.arrays import where
from cpscan.formats.names import binary_name, internal_name
from cpscan.loading.entries import Entry
from cpscan.loading.search_path import Place

_DESCRIPTOR = re.compile(
    r"[^/]*\.(xml|properties|conf|ya?ml|json)"
    r"|META-INF/services/.*/.*"
    r"|META-INF/(?!(maven|services|versions|native-image|proguard)/|licen|notice|dependencies|index\.list)"
    r"(?!.*\.(mf|sf|rsa|dsa|ec|md|txt|html|kotlin_module|so|dll|jnilib|dylib)$).*",
    re.IGNORECASE,
)
_CLASS_NAME = re.compile(rb"(?:[a-z_][\w$]*\.)+[A-Z][\w$]*")
_WORDS = bytes(x if re.match(rb"[\w$.]", bytes([x])) else ord(" ") for x in range(256))
_LARGEST_DESCRIPTOR = 1 << 20
_KNOWN = WeakKeyDictionary[Entry, list[tuple[str, str]]]()  # the modules of a build share most entries


class Reference(NamedTuple):
    classes: int  # how many of the target's classes are named
    how: str  # one of them, in words


class References:
    def __init__(self, linker: Linker) -> None:
        self._linker, self._table, self._engine = linker, linker.table, linker.engine

    @cached_property
    def edges(self) -> dict[Place, dict[Place, Reference]]:
        """Through code, descriptors, annotations and class names in constants, and then through service files."""
        table = self._table
        edges: dict[Place, dict[Place, Reference]] = {place: {} for place in self._engine.places}
        bound = table.type_class[: len(table.type_place)]
        types = where((bound >= 0) & (bound < table.linked) & (table.place[bound] != table.type_place))
        # Sorted by the two entries and then by the class, so that each run starts with its first class.
        pairs, rows = table.type_place[types] * len(table.places) + table.place[bound[types]], bound[types]
        keys = np.unique(pairs << 32 | rows)
        starts = where(np.diff(keys >> 32, prepend=-1, append=-1))
        for key, count in zip(keys[starts[:-1]].tolist(), np.diff(starts).tolist()):
            source, target = (table.places[number] for number in divmod(key >> 32, len(table.places)))
            edges[source][target] = Reference(count, f"names {binary_name(table.names[key & 0xFFFFFFFF])}")
        for service, providers in self._linker.providers.by_service.items():
            for provider in providers:
                home = self._engine.find(self._linker.providers.context_of(provider.place), service)
                how = f"has the service {binary_name(service)}, which it provides"
                if home in edges and home is not provider.place:
                    edges[home].setdefault(provider.place, Reference(1, how))
                if (
                    provider.row is not None
                    and 0 <= provider.row < table.linked
                    and table.place_of(provider.row) is not provider.place
                ):
                    edges[provider.place].setdefault(
                        table.place_of(provider.row), Reference(1, f"lists {binary_name(provider.name)}")
                    )
        return edges

    def _roots(self) -> Iterator[Place]:
        """The entry points' own entries, and those that the JDK or a framework finds by itself."""
        linker, engine = self._linker, self._engine
        yield from linker.entry_points.places
        yield from (self._table.place_of(row) for row in linker.entry_points.components)
        for service, providers in linker.providers.by_service.items():
            for provider in providers:
                home = engine.find(linker.providers.context_of(provider.place), service)
                # A file that is not named for a class is read by some framework's own lookup.
                if (home and (home.jdk or home.assumed)) or (
                    home is None and not service.rpartition("/")[2][:1].isupper()
                ):
                    yield provider.place
        yield from (place for place in engine.places if not place.entry.classes)

    @cached_property
    def reached(self) -> dict[Place, Place | None]:
        """Each entry that is reached, with the one that leads to it."""
        order = {place: number for number, place in enumerate(self._engine.places)}
        reached: dict[Place, Place | None] = dict.fromkeys(
            sorted(set(self._roots()) & order.keys(), key=order.__getitem__)
        )
        self._spread(reached, list(reached))
        if any(place not in reached for place in order):
            self._follow_descriptors(reached)
        return reached

    def _spread(self, reached: dict[Place, Place | None], queue: list[Place]) -> None:
        for place in queue:
            for target in self.edges[place]:
                if target not in reached:
                    reached[target] = place
                    queue.append(target)

    def _follow_descriptors(self, reached: dict[Place, Place | None]) -> None:
        """Frameworks find classes through configuration and plug-in descriptors. They are read only if need be."""
        named = {place: self._named_in_resources(place) for place in self._engine.places}
        for place, targets in named.items():
            for target, reference in targets.items():
                if target is not place:
                    self.edges[place].setdefault(target, reference)
        # An entry whose descriptor under META-INF names its own classes offers them to whatever reads such files.
        offered = [
            x for x, targets in named.items() if x in targets and x not in reached and "META-INF/" in targets[x].how
        ]
        reached |= dict.fromkeys(offered)
        self._spread(reached, list(reached))

    def _named_in_resources(self, place: Place) -> dict[Place, Reference]:
        loader, found = self._linker.providers.context_of(place), dict[Place, Reference]()
        for name, resource in _names_in_descriptors(place.entry):
            if (holder := self._engine.find(loader, internal_name(name))) in self.edges and holder:
                found.setdefault(holder, Reference(1, f"names {name} in {resource}"))
        return found

    def path_to(self, place: Place) -> list[Place]:
        """From an entry point's entry to this one; empty if it is not reached."""
        path: list[Place] = []
        step = place if place in self.reached else None
        while step:
            path.append(step)
            step = self.reached[step]
        return path[::-1]


def _names_in_descriptors(entry: Entry) -> list[tuple[str, str]]:
    """What looks like a class name, with the resource that has it."""
    if entry not in _KNOWN:
        _KNOWN[entry] = [
            (word.decode(), resource)
            for resource in sorted(filter(_DESCRIPTOR.fullmatch, entry.resources))
            for word in dict.fromkeys(entry.read_resource(resource)[:_LARGEST_DESCRIPTOR].translate(_WORDS).split())
            if _CLASS_NAME.fullmatch(word)
        ]
    return _KNOWN[entry]
