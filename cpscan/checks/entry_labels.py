"""How a finding names its entries and classes."""

from collections.abc import Iterable, Sequence

from cpscan.formats.names import binary_name
from cpscan.model.entry import LoaderEntry
from cpscan.model.phrases import some


def names_of(entries: Sequence[LoaderEntry]) -> list[str]:
    """File names, with the loader or the folder where two would read the same."""
    return [_distinct_name(entry, entries) for entry in entries]


def _distinct_name(entry: LoaderEntry, entries: Sequence[LoaderEntry]) -> str:
    loaders_of_namesakes = [other.loader for other in entries if other.name == entry.name]
    if len(loaders_of_namesakes) == 1:
        return entry.name
    if loaders_of_namesakes.count(entry.loader) == 1:
        return f"{entry.name} ({entry.loader})"
    return "/".join(entry.path.split("/")[-2:])


def position(entry: LoaderEntry) -> str:
    """As in `guava-11.jar (app, 7th)`."""
    if entry.jdk:
        return f"{entry.name} (Java {entry.java_release})"
    if entry.position is None or entry.unordered:
        return f"{entry.name} ({entry.loader})"
    return f"{entry.name} ({entry.loader}, {_ordinal(entry.position)})"


def _ordinal(number: int) -> str:
    suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def search_order(entries: Sequence[LoaderEntry]) -> tuple[tuple[str, str], ...]:
    winner, *hidden = map(position, entries)
    return ("loads", winner), ("hides", some(hidden, 4))


def binary_names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({binary_name(name) for name in names if name}))


def paths(entries: Iterable[LoaderEntry]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(entry.path for entry in entries))
