"""Names that can be looked up by a shell glob."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from fnmatch import fnmatchcase

_WILDCARD = re.compile(r"[*?\[]")


class GlobIndex:
    """Built from the names of each of some items; answers with the items' positions."""

    def __init__(self, names_by_item: Iterable[Iterable[str]]) -> None:
        self._positions: dict[str, set[int]] = {}
        for position, names in enumerate(names_by_item):
            for name in names:
                self._positions.setdefault(name, set()).add(position)
        self._names = sorted(self._positions)

    def matches(self, pattern: str) -> dict[str, set[int]]:
        """Only the names that begin as the pattern does are tried."""
        start = _WILDCARD.split(pattern, maxsplit=1)[0]
        if start == pattern:
            return {pattern: self._positions[pattern]} if pattern in self._positions else {}
        found = {}
        for at in range(bisect_left(self._names, start), len(self._names)):
            name = self._names[at]
            if not name.startswith(start):
                break
            if fnmatchcase(name, pattern):
                found[name] = self._positions[name]
        return found

    def holders(self, pattern: str) -> set[int]:
        return set().union(*self.matches(pattern).values())
