"""Phrases that several checks use."""

import re
from collections.abc import Iterable, Sequence

from cpscan.formats.names import binary_name
from cpscan.loading.engine import Engine
from cpscan.loading.search_path import Place
from cpscan.model.words import some


def names_of(places: Iterable[Place]) -> list[str]:
    """File names, with the folder where two would read the same."""
    chosen = list(places)
    names = [place.name for place in chosen]
    return [
        name
        if names.count(name) == 1
        else f"{name} ({place.loader})"
        if _alone(place, chosen)
        else "/".join(place.path.split("/")[-2:])
        for name, place in zip(names, chosen)
    ]


def _alone(place: Place, places: Sequence[Place]) -> bool:
    return sum(other.loader == place.loader and other.name == place.name for other in places) == 1


def position(engine: Engine, place: Place) -> str:
    """As in `guava-11.jar (app, 7th)`."""
    path = engine.loaders[place.loader].path
    if place.jdk or place not in path:
        return f"{place.name} ({'Java ' + str(engine.jdk.release) if place.jdk else place.loader})"
    if place.element.unordered:
        return f"{place.name} ({place.loader})"
    number = path.index(place) + 1
    suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{place.name} ({place.loader}, {number}{suffix})"


def search_order(engine: Engine, places: Sequence[Place]) -> tuple[tuple[str, str], ...]:
    return ("loads", position(engine, places[0])), ("hides", some([position(engine, x) for x in places[1:]], 4))


def binary_names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({binary_name(name) for name in names if name}))


def paths(places: Iterable[Place | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(place.path for place in places if place))


def version_key(version: str) -> list[tuple[int, int]]:
    """Near enough to Maven's order to say which of two versions is newer: a qualifier comes before the release."""
    parts = re.findall(r"\d+|[a-z]+", version.lower())
    early = ("alpha", "beta", "rc", "cr", "m", "snapshot", "a", "b")
    return [(2, int(x)) if x.isdecimal() else (0, 0) if x in early else (1, 0) for x in parts] + [(1, 0)]
