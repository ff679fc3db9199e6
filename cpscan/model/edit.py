"""Changes to a classpath, for asking what would happen. Entries are named by their paths."""

from msgspec import Struct

from cpscan.model.coordinate import Coordinate
from cpscan.model.finding import Remedy


class Remove(Struct, frozen=True):
    entry: str


class MoveBefore(Struct, frozen=True):
    """Put an entry ahead of another of its loader, in an order that is guaranteed."""

    entry: str
    other: str


class Replace(Struct, frozen=True):
    """Put another file in an entry's place."""

    entry: str
    file: str
    coordinate: Coordinate | None = None  # None: whatever the file says that it is
    asks: tuple[tuple[str, str], ...] = ()  # each group:artifact that its POM depends on, with the version


class Add(Struct, frozen=True):
    """Put a file at the end of the path that lists an entry."""

    entry: str
    file: str
    coordinate: Coordinate | None = None


Edit = Remove | MoveBefore | Replace | Add


class StatedRemedy(Remedy, frozen=True):
    """A remedy that its finding's `fix` spells out, with a reason. If it proves best, those words stand."""
