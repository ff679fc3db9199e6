"""Which copies never load, which names two loaders define, and which packages lie in several entries."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

from cpscan.loading.engine import Engine
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.overlaps import Shadowing, Shadows

_Rivals = tuple[PlacedEntry, ...]  # the winner, and then the entries that it hides


class Overlaps:
    """Only the packages that the engine calls contested are looked into."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lost: dict[PlacedEntry, set[str]] = {}  # the classes that an entry's own loader does not take from it
        for loader in dict.fromkeys(place.loader for place in engine.places):
            for place, rows in engine.visible(engine.loaders[loader]):
                if rows and place.loader == loader:
                    names = (place.entry.classes[row] for row in rows)
                    self._lost[place] = {name for name in names if not name.endswith("/package-info")}

    def live(self, place: PlacedEntry, package: str) -> set[str]:
        """The classes of the package that this entry defines. `package-info` repeats by design, and is left out."""
        names = set(place.entry.packages[package]).difference(self._lost.get(place, ()))
        names.discard(f"{package}/package-info")
        return names

    def _defines_some(self, place: PlacedEntry, package: str) -> bool:
        lost, package_info = self._lost.get(place, ()), f"{package}/package-info"
        return any(name not in lost and name != package_info for name in place.entry.packages[package])

    def _contested_by_loader(self) -> Iterator[tuple[Loader, str, list[PlacedEntry]]]:
        """Each contested package, with each loader that holds it and that loader's own entries."""
        for package, places in self._engine.contested.items():
            for name, own in groupby(places, key=lambda place: place.loader):
                yield self._engine.loaders[name], package, list(own)

    @cached_property
    def shadows(self) -> Shadows:
        found: dict[_Rivals, tuple[list[str], list[str]]] = {}
        for loader, package, places in self._contested_by_loader():
            for rivals, names, is_served in self._shadowed(loader, package, places):
                served, unserved = found.setdefault(rivals, ([], []))
                (served if is_served else unserved).extend(names)
        shadowings = []
        # What an entry loses, and what it wins only by an order that nothing guarantees.
        dispensable = {place: set(names) for place, names in self._lost.items()}
        for (winner, *hidden), (served, unserved) in found.items():
            infos = tuple(place.info for place in hidden)
            shadowing = Shadowing(winner.info, infos, tuple(sorted(served)), tuple(sorted(unserved)))
            shadowings.append(shadowing)
            if not shadowing.order_guaranteed:
                dispensable.setdefault(winner, set()).update(served)
        return Shadows(
            tuple(shadowings),
            {place.info: len(names) for place, names in self._lost.items() if names},
            frozenset(place.info for place, names in dispensable.items() if 0 < place.entry.class_count <= len(names)),
        )

    def _shadowed(
        self, loader: Loader, package: str, places: list[PlacedEntry]
    ) -> Iterator[tuple[_Rivals, list[str], bool]]:
        """The names that each set of entries contests, and whether the winner has a copy of them."""
        losers: dict[str, tuple[PlacedEntry, ...]] = {}
        for place in places:
            if (lost := self._lost.get(place)) and place.serves_package(package):
                for name in filter(lost.__contains__, place.entry.packages[package]):
                    losers[name] = (*losers.get(name, ()), place)
        if not losers:
            return
        engine = self._engine
        winners = {name: place for place, won in engine.winners(loader, package) for name in won}
        groups: dict[tuple[PlacedEntry | None, tuple[PlacedEntry, ...]], list[str]] = {}
        for name, hidden in losers.items():
            found = winners.get(name) or engine.find(loader, name, assume=False)
            groups.setdefault((found, hidden), []).append(name)
        suppliers = engine.suppliers(loader, package)
        owner = next((place for place in reversed(suppliers) if place.module), None)
        for (found, hidden), names in groups.items():
            if winner := found if found in suppliers else owner:
                files = {place.entry.identity: place for place in hidden if not _same_file(winner, place)}
                if files:
                    yield (winner, *files.values()), names, winner is found

    @cached_property
    def split(self) -> dict[tuple[PlacedEntry, ...], list[str]]:
        """The packages that one loader takes from each of these entries."""
        split: dict[tuple[PlacedEntry, ...], list[str]] = {}
        for _, package, places in self._contested_by_loader():
            serving = tuple(place for place in places if self._defines_some(place, package))
            if len(serving) > 1:
                split.setdefault(serving, []).append(package)
        return split

    @cached_property
    def duplicates(self) -> dict[tuple[PlacedEntry, PlacedEntry], list[str]]:
        """The names that the loaders of two entries each define. The one nearer boot comes first."""
        pairs: dict[tuple[PlacedEntry, PlacedEntry], list[str]] = {}
        for package, places in self._engine.contested.items():
            if places[0].loader != places[-1].loader:
                for earlier, place, name in self._defined_again(package, places):
                    pairs.setdefault((earlier, place), []).append(name)
            for place in places:
                for jdk, names in self._also_in_the_jdk(package, place):
                    pairs.setdefault((jdk, place), []).extend(names)
        return pairs

    def _defined_again(self, package: str, places: list[PlacedEntry]) -> Iterator[tuple[PlacedEntry, PlacedEntry, str]]:
        """Each definition, with that of the nearest ancestor and with the one before it.

        That names every copy. Pairing all with all would give 124,750 findings for a class in 500 plugins.
        """
        definers: dict[str, dict[str, PlacedEntry]] = {}  # of each name, by loader
        for place in places:
            ancestors = [loader.name for loader in reversed(self._engine.loaders[place.loader].lineage)]
            for name in self.live(place, package):
                by_loader = definers.setdefault(name, {})
                inherited = next((by_loader[loader] for loader in ancestors if loader in by_loader), None)
                latest = next(reversed(by_loader.values()), None)
                for earlier in dict.fromkeys([inherited, latest]):
                    if earlier and earlier.loader != place.loader:
                        yield earlier, place, name
                by_loader[place.loader] = place

    def _also_in_the_jdk(self, package: str, place: PlacedEntry) -> Iterator[tuple[PlacedEntry, set[str]]]:
        loader = self._engine.loaders[place.loader]
        if loader.built_in:
            return
        for jdk in self._engine.suppliers(loader, package):
            if jdk.jdk and (names := set(filter(jdk.entry.has_class, self.live(place, package)))):
                yield jdk, names


def _same_file(one: PlacedEntry, other: PlacedEntry) -> bool:
    """Two names for one file, in one loader: a link, or a manifest's other spelling."""
    return one.loader == other.loader and one.entry.identity == other.entry.identity
