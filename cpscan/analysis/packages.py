"""Split packages, and those among them that a seal or a signature keeps a loader from defining."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import Literal

from cpscan.graph.overlaps import Overlaps
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.overlaps import ClashingPackage, PackageClash, SplitPackages

Loaded = Callable[[PlacedEntry, Iterable[str]], list[str]]  # those of an entry's classes that the program loads
_Kind = Literal["sealed", "signers"]


def split_packages(overlaps: Overlaps, loaded_of: Loaded) -> Iterator[SplitPackages]:
    for places, packages in overlaps.split.items():
        clashing: dict[tuple[_Kind, PlacedEntry, PlacedEntry], list[ClashingPackage]] = {}
        for package in packages:
            for one, other in combinations(places, 2):
                if kind := _clash(overlaps, package, one, other):
                    described = _describe(overlaps, package, (one, other), loaded_of)
                    clashing.setdefault((kind, one, other), []).append(described)
        clashes = (PackageClash(kind, one.info, other.info, tuple(x)) for (kind, one, other), x in clashing.items())
        yield SplitPackages(tuple(place.info for place in places), tuple(packages), tuple(clashes))


def _clash(overlaps: Overlaps, package: str, one: PlacedEntry, other: PlacedEntry) -> _Kind | None:
    if not package or one.module or other.module or one.loader == "boot":
        return None
    if any(place.facts and place.facts.seals(package) for place in (one, other)):
        return "sealed"
    return "signers" if _signers(overlaps, one, package) != _signers(overlaps, other, package) else None


def _signers(overlaps: Overlaps, place: PlacedEntry, package: str) -> frozenset[bytes]:
    member = place.entry.member(f"{min(overlaps.live(place, package))}.class")
    return place.facts.signers(member) if place.facts and member else frozenset()


def _describe(
    overlaps: Overlaps, package: str, places: tuple[PlacedEntry, PlacedEntry], loaded_of: Loaded
) -> ClashingPackage:
    classes: list[str] = []
    loaded: list[list[str]] = []
    for place in places:
        names = sorted(overlaps.live(place, package))
        classes += names
        loaded.append(loaded_of(place, names))
    from_both = (*loaded[0], *loaded[1]) if all(loaded) else ()
    return ClashingPackage(package, tuple(classes), from_both)
