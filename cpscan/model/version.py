"""The order of versions, as Maven 3.9's ComparableVersion defines it."""

import re
from functools import cmp_to_key
from itertools import zip_longest
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import SupportsAllComparisons

# An item of a version is its kind, its rank within the kind, and its text.
_Item = tuple[int, int, str]
_QUALIFIER, _HYPHEN, _NUMBER = range(3)
_RELEASE = ""
_KNOWN_QUALIFIERS = ("alpha", "beta", "milestone", "rc", "snapshot", _RELEASE, "sp")  # any other comes after these
_ALIASES = {"ga": _RELEASE, "final": _RELEASE, "release": _RELEASE, "cr": "rc"}
_SHORT_FORMS = {"a": "alpha", "b": "beta", "m": "milestone"}  # only directly before a number
# What an absent item counts as, by the kind of the item opposite: 1 = 1.0 = 1-ga.
_NEUTRAL = ((_QUALIFIER, _KNOWN_QUALIFIERS.index(_RELEASE), _RELEASE), (_HYPHEN, 0, ""), (_NUMBER, 0, ""))
_TOKEN = re.compile(r"(?:([0-9]+)|([^0-9.-]+)|(?=[.-]))([.-]?)")


def maven_order(version: str) -> "SupportsAllComparisons":
    """A sort key: 1.0-alpha7 < 1.0-rc1 < 1.0-SNAPSHOT < 1.0 = 1.0.Final < 1.0-sp1 < 1.0-jre < 1.0.1."""
    return cmp_to_key(_compare)(_items(version))


def _compare(left: list[_Item], right: list[_Item]) -> int:
    for one, other in zip_longest(left, right):
        one, other = one or _NEUTRAL[other[0]], other or _NEUTRAL[one[0]]
        if one != other:
            return -1 if one < other else 1
    return 0


def _items(version: str) -> list[_Item]:
    items: list[_Item] = []
    for part in _parts(version.lower()):
        while part and part[-1] in _NEUTRAL:
            part.pop()
        items += [*part, _NEUTRAL[_HYPHEN]]
    while items and items[-1] in _NEUTRAL:
        items.pop()
    return items


def _parts(version: str) -> list[list[_Item]]:
    """A hyphen starts a new part, and so does a change between digits and letters."""
    parts: list[list[_Item]] = [[]]
    for token in _TOKEN.finditer(version):
        digits, word, separator = token.groups("")
        if word and not separator and parts[-1]:
            parts.append([])  # 1.0.rc1 is 1.0-rc1
        if word:
            before_a_number = not separator and token.end() < len(version)
            parts[-1].append(_qualifier(_SHORT_FORMS.get(word, word) if before_a_number else word))
        else:
            digits = digits.lstrip("0")
            parts[-1].append((_NUMBER, len(digits), digits))
        if separator != ".":
            parts.append([])
    return parts


def _qualifier(word: str) -> _Item:
    word = _ALIASES.get(word, word)
    rank = _KNOWN_QUALIFIERS.index(word) if word in _KNOWN_QUALIFIERS else len(_KNOWN_QUALIFIERS)
    return _QUALIFIER, rank, word
