"""Ant's path patterns, which both plugins use."""

import re
from collections.abc import Iterable
from functools import cache

from cpscan.model.errors import InputError

_WILDCARDS = {"**/": "(?:.*/)?", "/**": "(?:/.*)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_WILDCARD = re.compile(r"(\*\*/|/\*\*$|\*\*|\*|\?)")


def matches_any(patterns: Iterable[str], path: str) -> bool:
    return any(_compiled(pattern).fullmatch(path) for pattern in patterns)


def is_selected(path: str, includes: tuple[str, ...], excludes: tuple[str, ...]) -> bool:
    return (not includes or matches_any(includes, path)) and not matches_any(excludes, path)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    if pattern.startswith("%regex[") and pattern.endswith("]"):
        return regex(pattern.removeprefix("%regex[").removesuffix("]"))
    pattern = pattern.replace("\\", "/")
    if pattern.endswith("/"):
        pattern += "**"
    return re.compile("".join(_WILDCARDS.get(part) or re.escape(part) for part in _WILDCARD.split(pattern)))


@cache
def regex(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise InputError(f"cannot read the shading pattern {pattern!r}: {error}; scan the merged jar itself") from None
