"""Matching names against the shell globs of a rule pack."""

import re
from fnmatch import translate
from functools import cache


@cache
def any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Matches a whole name that one of the patterns matches."""
    return re.compile("|".join(map(translate, patterns)) or "(?!)")
