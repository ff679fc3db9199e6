"""Which copies never load, which names two loaders define, and which packages lie in several entries."""

from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from cpscan.loading.engine import Engine, order_is_guaranteed
from cpscan.loading.search_path import Place


class Shadowing(NamedTuple):
    """The names that one set of entries all hold. The set is the same whichever of them wins."""

    winner: Place
    hidden: tuple[Place, ...]
    names: list[str]
    unserved: list[str]  # the winner is a module that owns their package and has no such class

    @property
    def places(self) -> tuple[Place, ...]:
        return self.winner, *self.hidden

    @property
    def order_guaranteed(self) -> bool:
        return order_is_guaranteed(*self.places)


def same_file(one: Place, other: Place) -> bool:
    """Two names for one file, in one loader: a link, or a manifest's other spelling."""
    return one.loader == other.loader and one.entry.identity == other.entry.identity


def without_package_info(place: Place, package: str) -> set[str]:
    return place.entry.packages[package].keys() - {f"{package}/package-info"}


class Overlaps:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.lost: dict[Place, set[str]] = {place: set() for place in engine.places}  # what it never defines
        self.split: dict[tuple[Place, ...], list[str]] = {}  # the packages that these entries of one loader share
        self._shadowings: dict[tuple[Place, ...], Shadowing] = {}
        self._holders: dict[str, list[Place]] = {}
        for place in engine.places:
            for package in place.entry.packages:
                self._holders.setdefault(package, []).append(place)
        for package, places in self._holders.items():
            for name in dict.fromkeys(place.loader for place in places):
                suppliers = engine.suppliers(engine.loaders[name], package)
                own = [place for place in places if place.loader == name]
                if len(suppliers) > 1 or suppliers != own:
                    self._settle(package, own, suppliers)
        self.shadowings = list(self._shadowings.values())

    def _settle(self, package: str, places: list[Place], suppliers: list[Place]) -> None:
        loader = self._engine.loaders[places[0].loader]
        losers: dict[str, tuple[Place, ...]] = {}
        won = dict(self._engine.winners(loader, package))
        for place in places:
            lost = without_package_info(place, package) - won.get(place, {}).keys()
            self.lost[place] |= lost
            if place.serves is None or place.serves(f"{package}/"):
                losers |= {name: (*losers.get(name, ()), place) for name in lost}
        owner = next((place for place in reversed(suppliers) if place.module), None)
        by_set: dict[tuple[Place | None, tuple[Place, ...]], list[str]] = {}
        winners = {name: place for place, rows in won.items() for name in rows}
        for name, hidden in losers.items():
            found = winners.get(name) or self._engine.find(loader, name, assume=False)
            by_set.setdefault((found, hidden), []).append(name)
        for (found, hidden), names in by_set.items():
            winner = found if found and found in suppliers else owner
            files = {place.entry.identity: place for place in hidden if winner and not same_file(winner, place)}
            if winner and (hidden := tuple(files.values())):
                shadowing = self._shadowings.setdefault((winner, *hidden), Shadowing(winner, hidden, [], []))
                (shadowing.names if winner is found else shadowing.unserved).extend(names)
        serving = tuple(place for place in places if self.live(place, package))
        if len(serving) > 1:
            self.split.setdefault(serving, []).append(package)

    def live(self, place: Place, package: str) -> set[str]:
        return without_package_info(place, package) - self.lost[place]

    @cached_property
    def _shared(self) -> dict[Place, set[str]]:
        """For each entry, the names that it loses, or wins only by an order that nothing guarantees."""
        shared = {place: set(lost) for place, lost in self.lost.items()}
        for shadowing in self.shadowings:
            if not shadowing.order_guaranteed:
                shared[shadowing.winner].update(shadowing.names)
        return shared

    def shared_by(self, one: Place, other: Place) -> list[str]:
        both = (x for x in self.shadowings if one is not other and one in x.places and other in x.places)
        return [name for shadowing in both for name in shadowing.names]

    def is_redundant(self, place: Place) -> bool:
        """Whether other entries serve every class of it, or may on another machine."""
        return 0 < place.entry.class_count <= len(self._shared[place])

    @cached_property
    def duplicates(self) -> dict[tuple[Place, Place], list[str]]:
        """The names that the loaders of two entries each define. The one nearer boot comes first."""
        engine, pairs = self._engine, dict[tuple[Place, Place], list[str]]()
        for package, places in self._holders.items():
            for one, other in combinations(places, 2) if places[0].loader != places[-1].loader else ():
                if one.loader != other.loader and (names := self.live(one, package) & self.live(other, package)):
                    pairs.setdefault((one, other), []).extend(names)
            for place in (place for place in places if not engine.loaders[place.loader].built_in):
                for jdk in (x for x in engine.suppliers(engine.loaders[place.loader], package) if x.jdk):
                    if names := {name for name in self.live(place, package) if jdk.entry.has_class(name)}:
                        pairs.setdefault((jdk, place), []).extend(names)
        return pairs
