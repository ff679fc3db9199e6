"""Counts, lists and sizes in words, for findings and reports alike."""

import re
from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    if number == 1 or noun == "info":
        return f"{number:,} {noun}"
    return f"{number:,} " + (noun + "es" if noun.endswith("s") else re.sub("y$", "ie", noun) + "s")


def some(items: Sequence[str], most: int | None = 3) -> str:
    """A list cut short, unless one more would complete it."""
    if most is None or len(items) <= most + 1:
        return " and ".join(items) if len(items) == 2 else ", ".join(items)
    return f"{', '.join(items[:most])} and {len(items) - most:,} more"


def size(length: int) -> str:
    return f"{length / 1e6:.1f} MB" if length >= 1e6 else f"{max(1, round(length / 1e3))} kB"
