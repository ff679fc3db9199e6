"""Finding a set of entries that includes a given one, without comparing every pair."""

from collections.abc import Iterable, Sequence

Entries = frozenset[str]


class Supersets:
    def __init__(self, groups: Iterable[Entries] = ()) -> None:
        self._groups: dict[Entries, None] = {}  # a set that keeps its order
        self._holding: dict[str, list[Entries]] = {}
        for group in groups:
            self.add(group)

    def add(self, group: Entries) -> None:
        if group not in self._groups:
            self._groups[group] = None
            for path in group:
                self._holding.setdefault(path, []).append(group)

    def covers(self, group: Entries) -> bool:
        """Whether one of the sets is this one, or includes it."""
        return group in self._groups or self.wider_than(group) is not None

    def wider_than(self, group: Entries) -> Entries | None:
        """The first set that has all of these entries and more."""
        # Such a set holds the rarest of the entries too, so only the sets with that one need a look.
        holders: Iterable[Sequence[Entries]] = (self._holding.get(path, ()) for path in group)
        candidates = min(holders, key=len, default=self._groups)
        return next((other for other in candidates if group < other), None)
