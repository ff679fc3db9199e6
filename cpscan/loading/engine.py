"""Delegation: which entries a loader tries for a name, in what order. Every other layer asks here."""

from collections.abc import Callable, Collection, Container, Iterator, Mapping
from functools import cache, cached_property
from itertools import filterfalse
from typing import Literal, NamedTuple

from cpscan.formats.names import package_of
from cpscan.loading.entries import Entry
from cpscan.loading.jdk.boot_api import add_java_8_api
from cpscan.loading.jdk.layout import Jdk
from cpscan.loading.jdk.resolution import BootLayer
from cpscan.loading.loaders import Loader, build_loaders
from cpscan.loading.scanner import Scanner
from cpscan.loading.search_path import PlacedEntry, coordinate_of
from cpscan.model.coordinate import Coordinate
from cpscan.model.entry import LoaderEntry
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch


class Step(NamedTuple):
    """One loader searching its own entries."""

    loader: Loader
    where: Literal["module", "path"]
    places: list[PlacedEntry]  # those that hold the package


class Engine:
    """The loaders of one launch on one JDK. What still holds of a `previous` launch is not worked out again."""

    def __init__(self, launch: Launch, jdk: Jdk, scanner: Scanner, previous: "Engine | None" = None) -> None:
        self.launch, self.jdk = launch, jdk
        self.layer: BootLayer | None
        if previous and previous.jdk is jdk and previous.launch.vm == launch.vm:
            self.layer = previous.layer
        else:
            self.layer = BootLayer(jdk, launch.vm, scanner) if jdk.release > 8 else None
        self.loaders = build_loaders(launch, jdk, self.layer, scanner)
        add_java_8_api(self.loaders["boot"], jdk, launch.vm)
        self._coordinate_of: Callable[[Entry], Coordinate | None]
        self._coordinate_of = previous._coordinate_of if previous else cache(coordinate_of)
        self._suppliers: dict[tuple[str, str], list[PlacedEntry]] = {}
        self._visible: dict[Loader, list[tuple[PlacedEntry, Collection[int]]]] = {}
        for loader in self.loaders.values():
            for position, place in enumerate(loader.path, 1):
                place.position = position
            for place in (*loader.modules, *loader.path, *loader.resource_path, *loader.assumed):
                place.java_release = jdk.release
                place.coordinate_of = self._coordinate_of

    @cached_property
    def places(self) -> list[PlacedEntry]:
        """Every entry that is not the JDK's, parents first."""
        return [x for loader in self.loaders.values() for x in loader.modules + loader.path if not x.jdk]

    @cached_property
    def _places_by_info(self) -> dict[LoaderEntry, PlacedEntry]:
        loaders = self.loaders.values()
        places = [place for loader in loaders for place in (*loader.assumed, *loader.modules, *loader.path)]
        # A module's stand-in for its undocumented packages is known only as their owner.
        places += {module.places[-1] for module in self.layer.owners.values()} if self.layer else ()
        return {place.info: place for place in places}

    def place_of(self, entry: LoaderEntry) -> PlacedEntry:
        """The way back from `PlacedEntry.info`."""
        return self._places_by_info[entry]

    def is_ancestor(self, above: str, below: str) -> bool:
        """Whether the loader named `above` is the one named `below`, or among its parents."""
        return self.loaders[above] in self.loaders[below].lineage

    def loader(self, name: str | None) -> Loader:
        """None is the application's own; ext and platform are one loader."""
        name = name or self.launch.application
        if name in ("ext", "platform"):
            name = "platform" if self.layer else "ext"
        if name not in self.loaders:
            raise InputError(f"there is no loader named {name}; there are {', '.join(self.loaders)}")
        return self.loaders[name]

    def route(self, loader: Loader, package: str) -> list[Step]:
        """The steps of `loadClass` for a class of this package. The first step that finds the name decides."""
        owner = self.layer.owners.get(package) if self.layer and loader.built_in else None
        if owner and (loader.parent or owner.places[-1].loader == "boot"):
            return [Step(self.loaders[owner.places[-1].loader], "module", owner.places)]
        own = [Step(loader, "path", loader.holders.get(package, []))]
        if loader.parent is None:
            return own
        above = self.route(loader.parent, package)
        if loader.spec.delegation == "webapp":
            jdk = self.route(self.loader("platform"), package)
            rest = [step for step in above if step not in jdk]
            return jdk + (rest + own if _goes_to_parent(loader, package) else own + rest)
        child_first = loader.spec.delegation == "child-first" and not f"{package}/".startswith("java/")
        return own + above if child_first and not _goes_to_parent(loader, package) else above + own

    def suppliers(self, loader: Loader, package: str) -> list[PlacedEntry]:
        key = loader.name, package
        if (places := self._suppliers.get(key)) is None:
            places = self._suppliers[key] = [place for step in self.route(loader, package) for place in step.places]
        return places

    def find(self, loader: Loader, name: str, *, assume: bool = True) -> PlacedEntry | None:
        """The copy that the loader tries. `assume` falls back on the jars that a build only compiles against."""
        package, failed = package_of(name), list[PlacedEntry]()
        suppliers = self.suppliers(loader, package)
        for place in suppliers:
            if place.entry.has_class(name) and not (failed and failed[-1].loader == place.loader):
                if not _passes_on(place, suppliers, package):
                    return place
                failed.append(place)
        if failed:
            return failed[0]
        assumed = (place for above in loader.lineage for place in above.assumed if assume or place.jdk)
        return next((place for place in assumed if place.entry.has_class(name)), None)

    def winners(self, loader: Loader, package: str) -> Iterator[tuple[PlacedEntry, Mapping[str, int]]]:
        """`find` for a whole package: each entry outside the JDK, with the rows of the classes that it wins."""
        suppliers = self.suppliers(loader, package)
        taken: set[str] = set()
        irregular = any(_passes_on(place, suppliers, package) for place in suppliers)
        for at, place in enumerate(suppliers):
            if not place.jdk:
                rows = place.entry.packages.get(package, {})
                if irregular:
                    rows = {name: row for name, row in rows.items() if self.find(loader, name) is place}
                if not taken.isdisjoint(rows):
                    rows = {name: rows[name] for name in filterfalse(taken.__contains__, rows)}
                for jdk in (earlier.entry for earlier in suppliers[:at] if earlier.jdk):
                    rows = {name: row for name, row in rows.items() if not jdk.has_class(name)}
                yield place, rows
                taken.update(rows if at + 1 < len(suppliers) else ())

    @cached_property
    def contested(self) -> dict[str, list[PlacedEntry]]:
        """The packages in which an entry may lose a class, each with the entries outside the JDK that hold it.

        Any other package lies in one entry, which serves all of it to its own loader and to those below.
        """
        holders: dict[str, list[PlacedEntry]] = {}
        for place in self.places:
            for package in place.entry.packages:
                holders.setdefault(package, []).append(place)
        claimed = set(self.layer.owners if self.layer else ())
        for loader in self.loaders.values():
            for place in (*loader.modules, *loader.path):
                if place.jdk or place.module or place.serves:
                    claimed.update(place.entry.package_names)
        return {package: places for package, places in holders.items() if len(places) > 1 or package in claimed}

    def visible(self, loader: Loader) -> list[tuple[PlacedEntry, Collection[int]]]:
        """Each entry outside the JDK that the loader can take classes from, with the rows that it does not take.

        A row is an index into `entry.classes`. The entries that a build only compiles against are not among them.
        """
        if loader not in self._visible:
            passed_over: dict[PlacedEntry, set[int]] = {place: set() for place in self._sources_of(loader)}
            for package in self.contested.keys() & {x for place in passed_over for x in place.entry.packages}:
                won = dict(self.winners(loader, package))
                for place in filter(passed_over.__contains__, self.contested[package]):
                    rows, taken = place.entry.packages[package], won.get(place, {})
                    if len(taken) < len(rows):
                        passed_over[place].update(set(rows.values()).difference(taken.values()))
            self._visible[loader] = list(passed_over.items())
        return self._visible[loader]

    def _sources_of(self, loader: Loader) -> list[PlacedEntry]:
        places = [place for above in loader.lineage for place in above.modules + above.path]
        if loader.parent and self.loaders["app"] not in loader.lineage:
            places += self.loaders["app"].modules  # the platform loader hands a module's packages down
        return [place for place in places if not place.jdk and place.entry.classes]

    def copies(self, loader: Loader, name: str) -> list[PlacedEntry]:
        """Every copy that the loader or its ancestors hold, tried or not, in search order."""
        package = package_of(name)
        hidden = (place for above in loader.lineage for place in above.holders.get(package, ()))
        return [x for x in dict.fromkeys([*self.suppliers(loader, package), *hidden]) if x.entry.has_class(name)]

    def resource_order(self, loader: Loader, name: str = "") -> list[PlacedEntry]:
        """The entries in the order of `getResources`, which package ownership does not affect."""
        above = self.resource_order(loader.parent, name) if loader.parent else []
        own = loader.modules + loader.resource_path
        parent_first = loader.spec.delegation == "parent-first" or _goes_to_parent(loader, package_of(name))
        return above + own if parent_first else own + above

    def get_resources(self, loader: Loader, name: str, among: Container[Entry] | None = None) -> list[PlacedEntry]:
        """`among` spares the search of other entries."""
        found: dict[object, PlacedEntry] = {}
        for place in self.resource_order(loader, name):
            if (among is None or place.entry in among) and serves_resource(place, name) and place.entry.member(name):
                found.setdefault(place.module.name if place.module else place, place)  # a patch hides its module's
        return list(found.values())


def serves_resource(place: PlacedEntry, name: str) -> bool:
    """False where an index or a module's encapsulation hides the name."""
    if place.module is None:
        return not place.serves or place.serves(name)
    package = package_of(name)
    if place.module.open or name.endswith((".class", "/")) or package not in (place.module.packages or ()):
        return True
    return place.module.opens.get(package) == ()


def _passes_on(place: PlacedEntry, suppliers: list[PlacedEntry], package: str) -> bool:
    """A malformed manifest ends its own loader's search with "not found", so the next loader gets its turn."""
    return place.loader != suppliers[-1].loader and bool(place.malformed_for(package))


def _goes_to_parent(loader: Loader, package: str) -> bool:
    rules = [(len(prefix), first) for prefix, first in loader.spec.parent_first if f"{package}/".startswith(prefix)]
    return max(rules, default=(0, False))[1]
