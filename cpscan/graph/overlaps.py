"""Which copies never load, which names two loaders define, and which packages lie in several entries."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

from cpscan.loading.engine import Engine
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import Place
from cpscan.model.overlaps import Shadowing, Shadows

_Rivals = tuple[Place, ...]  # the winner, and then the entries that it hides


class Overlaps:
    """Only the packages that the engine calls contested are looked into."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lost: dict[Place, set[str]] = {}  # the classes that an entry's own loader does not take from it
        for loader in dict.fromkeys(place.loader for place in engine.places):
            for place, rows in engine.visible(engine.loaders[loader]):
                if rows and place.loader == loader:
                    names = (place.entry.classes[row] for row in rows)
                    self._lost[place] = {name for name in names if not name.endswith("/package-info")}

    def live(self, place: Place, package: str) -> set[str]:
        """The classes of the package that this entry defines. `package-info` repeats by design, and is left out."""
        names = set(place.entry.packages[package]).difference(self._lost.get(place, ()))
        names.discard(f"{package}/package-info")
        return names

    def _defines_some(self, place: Place, package: str) -> bool:
        lost, package_info = self._lost.get(place, ()), f"{package}/package-info"
        return any(name not in lost and name != package_info for name in place.entry.packages[package])

    def _contested_by_loader(self) -> Iterator[tuple[Loader, str, list[Place]]]:
        """Each contested package, with each loader that holds it and that loader's own entries."""
        for package, places in self._engine.contested.items():
            for name in dict.fromkeys(place.loader for place in places):
                yield self._engine.loaders[name], package, [place for place in places if place.loader == name]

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

    def _shadowed(self, loader: Loader, package: str, places: list[Place]) -> Iterator[tuple[_Rivals, list[str], bool]]:
        """The names that each set of entries contests, and whether the winner has a copy of them."""
        losers: dict[str, tuple[Place, ...]] = {}
        for place in places:
            if (lost := self._lost.get(place)) and place.serves_package(package):
                for name in filter(lost.__contains__, place.entry.packages[package]):
                    losers[name] = (*losers.get(name, ()), place)
        if not losers:
            return
        engine = self._engine
        winners = {name: place for place, won in engine.winners(loader, package) for name in won}
        groups: dict[tuple[Place | None, tuple[Place, ...]], list[str]] = {}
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
    def split(self) -> dict[tuple[Place, ...], list[str]]:
        """The packages that one loader takes from each of these entries."""
        split: dict[tuple[Place, ...], list[str]] = {}
        for _, package, places in self._contested_by_loader():
            serving = tuple(place for place in places if self._defines_some(place, package))
            if len(serving) > 1:
                split.setdefault(serving, []).append(package)
        return split

    @cached_property
    def duplicates(self) -> dict[tuple[Place, Place], list[str]]:
        """The names that the loaders of two entries each define. The one nearer boot comes first."""
        engine, pairs = self._engine, dict[tuple[Place, Place], list[str]]()
        for package, places in engine.contested.items():
            for one, other in combinations(places, 2) if places[0].loader != places[-1].loader else ():
                if one.loader != other.loader and (names := self.live(one, package) & self.live(other, package)):
                    pairs.setdefault((one, other), []).extend(names)
            for place in (place for place in places if not engine.loaders[place.loader].built_in):
                for jdk in (x for x in engine.suppliers(engine.loaders[place.loader], package) if x.jdk):
                    if names := {name for name in self.live(place, package) if jdk.entry.has_class(name)}:
                        pairs.setdefault((jdk, place), []).extend(names)
        return pairs


def _same_file(one: Place, other: Place) -> bool:
    """Two names for one file, in one loader: a link, or a manifest's other spelling."""
    return one.loader == other.loader and one.entry.identity == other.entry.identity
