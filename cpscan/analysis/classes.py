"""Every class of one launch as a row, with each type name bound to the class that its loader finds."""

from collections.abc import Iterator
from functools import cached_property
from itertools import repeat

import numpy as np

from cpscan.formats.arrays import Array, owners_of, rows_of, selected, starts_of, where
from cpscan.formats.classfile import OBJECT, ClassFile, Member
from cpscan.formats.names import binary_name, package_of
from cpscan.loading.engine import Engine
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import Place
from cpscan.store.index import UNREADABLE, Index, join
from cpscan.store.indexer import index_classes
from cpscan.store.library import Library

MISSING = -1


class ClassTable:
    """First come the classes of each entry, shadowed ones too. Platform classes follow, as far as they are named.

    The platform is the JDK and the jars that a build only compiles against. Its code is not linked.
    """

    def __init__(self, engine: Engine, library: Library) -> None:
        self.engine, self._library = engine, library
        self.places = [place for place in engine.places if place.entry.classes]
        library.load(place.entry for place in self.places)
        self.names: list[str] = []
        self.first: dict[Place, int] = {}
        for place in self.places:
            self.first[place] = len(self.names)
            self.names += place.entry.classes
        self.linked = len(self.names)  # the rows below this are not the platform's
        self._platform: dict[tuple[Place, str], int] = {}
        self._visible: dict[Loader, dict[str, int]] = {}
        self.live = np.zeros(self.linked, bool)  # its own loader would define it
        self.object = self._bind(engine.loaders["boot"], OBJECT)

        indexes = [library[place.entry] for place in self.places]
        bound = [self._bind_types(place, index) for place, index in zip(self.places, indexes)]
        self.type_place = owners_of(np.array([len(types) for types in bound], np.intp))
        for index, types in self._read_platform():
            indexes.append(index)
            bound.append(types)
        self.index, self.type_class = join(indexes), np.concatenate(bound)
        self.live = np.append(self.live, np.ones(len(self._platform), bool))
        self._number_places()

        index = self.index
        self.flags, self.member_class = (
            index.flags,
            np.arange(len(self.names), dtype=np.int32).repeat(index.member_count),
        )
        self.member_starts, self.site_starts = starts_of(index.member_count), starts_of(index.site_count)
        # Nothing is known of an opaque class's members and supertypes.
        self.opaque = (index.flags & UNREADABLE > 0) | np.array([x.entry.opaque for x in self.places], bool)[self.place]
        self.opaque[self.object] = False

    def _bind_types(self, place: Place, index: Index) -> Array:
        loader = self.engine.loaders[place.loader]
        visible = self._visible_from(loader)
        bound = np.fromiter(map(visible.get, index.types, repeat(-2)), np.int32, len(index.types))
        # In the order of their names, so that platform classes get the same rows however the entry was indexed.
        for name, row in sorted((index.types[row], row) for row in where(bound == -2).tolist()):
            bound[row] = visible[name] if name in visible else visible.setdefault(name, self._bind(loader, name))
        return bound

    def _visible_from(self, loader: Loader) -> dict[str, int]:
        if loader not in self._visible:
            visible = self._visible[loader] = {}
            live: list[int] = []
            for package in {package: 0 for place in self.places for package in place.entry.packages}:
                for place, rows in self.engine.winners(loader, package):
                    numbers = list(map(self.first[place].__add__, rows.values())) if rows else []
                    visible.update(zip(rows, numbers))
                    live += numbers if place.loader == loader.name else ()
            self.live[live] = True
        return self._visible[loader]

    def _bind(self, loader: Loader, name: str) -> int:
        place = self.engine.find(loader, name)
        if place is None:
            return MISSING
        if (row := self.row_of(place, name)) is None:
            row = self._platform[place, name] = self.linked + len(self._platform)
        return row

    def _read_platform(self) -> Iterator[tuple[Index, Array]]:
        """Read the platform classes named so far, then their supertypes, until none is new."""
        while wave := list(self._platform)[len(self.names) - self.linked :]:
            self.names += [name for _, name in wave]
            index = index_classes(
                (file for place, name in wave for file in place.entry.read_classes([name])), bodies=False
            )
            bound = np.full(len(index.types), MISSING, np.int32)
            for row, type_ in zip(owners_of(index.supertype_count).tolist(), index.supertypes.tolist()):
                if bound[type_] == MISSING:
                    bound[type_] = self._bind(self.engine.loaders[wave[row][0].loader], index.types[type_])
            yield index, bound

    def _number_places(self) -> None:
        """Give each class its place and its run-time package, which is a name and a loader."""
        packages: dict[tuple[str, str], int] = {}
        self.package, self.place = np.empty(len(self.names), np.int32), np.empty(len(self.names), np.int32)
        for number, place in enumerate(self.places):
            first = self.first[place]
            self.place[first : first + len(place.entry.classes)] = number
            for package, rows in place.entry.packages.items():
                self.package[first:][list(rows.values())] = packages.setdefault((place.loader, package), len(packages))
        numbers = {place: number for number, place in enumerate(self.places)}
        self.place[self.linked :] = [numbers.setdefault(place, len(numbers)) for place, _ in self._platform]
        self.package[self.linked :] = [
            packages.setdefault((place.loader, package_of(name)), len(packages)) for place, name in self._platform
        ]
        self.places = list(numbers)

    def find(self, loader: Loader, name: str) -> int | None:
        """MISSING if the loader finds no such class; None if it is the platform's and no class names it."""
        place = self.engine.find(loader, name)
        return MISSING if place is None else self.row_of(place, name)

    def row_of(self, place: Place, name: str) -> int | None:
        if place in self.first:
            return self.first[place] + place.entry.packages[package_of(name)][name]
        return self._platform.get((place, name))

    def rows_in(self, place: Place) -> slice:
        first = self.first.get(place, 0)
        return slice(first, first + len(place.entry.classes) if place in self.first else 0)

    def place_of(self, row: int) -> Place:
        return self.places[int(self.place[row])]

    def loader_of(self, row: int) -> Loader:
        return self.engine.loaders[self.place_of(row).loader]

    def file(self, row: int) -> ClassFile | None:
        """The class in full, for the few that findings have to spell out."""
        return self._library.file(self.place_of(row).entry, self.names[row])

    def member(self, member: int) -> Member:
        row = int(self.member_class[member])
        file = self.file(row)
        return (
            [*file.fields, *file.methods][member - int(self.member_starts[row])] if file else Member(0, "?", "()V", {})
        )

    def method_name(self, member: int) -> str:
        return f"{binary_name(self.names[self.member_class[member]])}.{self.member(member).name}"

    def methods_of(self, sites: Array) -> Array:
        methods: Array = self.site_starts.searchsorted(sites, side="right") - 1
        return methods

    def method_of(self, site: int) -> int:
        return int(self.site_starts.searchsorted(site, side="right")) - 1

    def class_of(self, site: int) -> int:
        return int(self.member_class[self.method_of(site)])

    def refs_in(self, method: int) -> Array:
        return self.index.site_ref[self.site_starts[method] : self.site_starts[method + 1]]

    def sites_in(self, row: int) -> slice:
        return slice(self.site_starts[self.member_starts[row]], self.site_starts[self.member_starts[row + 1]])

    @cached_property
    def _mention_starts(self) -> Array:
        return starts_of(self.index.mention_count)

    def mentions(self, rows: Array, *, in_passing: bool = True) -> tuple[Array, Array]:
        """The types that these classes name, and for each the class's place in `rows`."""
        items, owners = rows_of(self._mention_starts, rows)
        if not in_passing:
            items, owners = (column[~self.index.is_passing[items]] for column in (items, owners))
        return self.index.mentions[items], owners

    def mentioning(self, types: Array) -> Array:
        """Which classes name one of the types that the mask selects, and not only in passing."""
        found = np.zeros(len(self.names), bool)
        items = selected(types, self.index.mentions)
        found[self._mention_starts.searchsorted(items[~self.index.is_passing[items]], side="right") - 1] = True
        return found
