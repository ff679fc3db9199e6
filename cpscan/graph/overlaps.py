"""Which copies never load, which names two loaders define, and which packages lie in several entries."""

from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from cpscan.delegation.engine import Engine, order_is_guaranteed
from cpscan.scanner.search_path import Place


class Shadowing(NamedTuple):
    winner: Place
    hidden: Place
    names: list[str]
    unserved: list[str]  # the winner is a module that owns their package and has no such class

    @property
    def order_guaranteed(self) -> bool:
        return order_is_guaranteed(self.winner, self.hidden)


def same_file(one: Place, other: Place) -> bool:
    """Two names for one file, in one loader: a link, or a manifest's other spelling."""
    return one.loader == other.loader and one.entry.identity == other.entry.identity


class Overlaps:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.lost: dict[Place, set[str]] = {
            place: set() for place in engine.places
        }  # the classes that it never defines
        self._shadowings: dict[tuple[Place, Place], Shadowing] = {}
        self.split: dict[tuple[Place, ...], list[str]] = {}  # the packages that these entries of one loader share
        self._holders: dict[str, list[Place]] = {}
        for place in engine.places:
            for package in place.entry.packages:
                self._holders.setdefault(package, []).append(place)
        for package, places in self._holders.items():
            for name in dict.fromkeys(place.loader for place in places):
                suppliers = engine.suppliers(engine.loaders[name], package)
                own = [place for place in places if place.loader == name]
                if len(suppliers) > 1 or suppliers != own:
                    self._settle(package, own)

    def _settle(self, package: str, places: list[Place]) -> None:
        engine = self._engine
        loader = engine.loaders[places[0].loader]
        won = dict(engine.winners(loader, package))
        suppliers = engine.suppliers(loader, package)
        owner = next((place for place in reversed(suppliers) if place.module), None)
        for place in places:
            lost = place.entry.packages[package].keys() - won.get(place, {}).keys()
            self.lost[place] |= lost
            lost.discard(f"{package}/package-info")
            for winner in suppliers:
                if not lost:
                    break
                names = {x for x in lost if winner.entry.has_class(x)} if winner.jdk else lost & won[winner].keys()
                if names and not same_file(winner, place):
                    self._shadowing(winner, place).names.extend(names)
                lost -= names
            if lost and owner and not (place.serves and not place.serves(f"{package}/")):
                self._shadowing(owner, place).unserved.extend(lost)
        serving = tuple(place for place in places if won.get(place, {}).keys() - {f"{package}/package-info"})
        if len(serving) > 1:
            self.split.setdefault(serving, []).append(package)

    def _shadowing(self, winner: Place, hidden: Place) -> Shadowing:
        return self._shadowings.setdefault((winner, hidden), Shadowing(winner, hidden, [], []))

    @property
    def shadowings(self) -> list[Shadowing]:
        return list(self._shadowings.values())

    def live(self, place: Place, package: str) -> set[str]:
        return place.entry.packages[package].keys() - self.lost[place] - {f"{package}/package-info"}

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
