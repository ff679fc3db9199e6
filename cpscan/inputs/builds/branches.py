"""The indented trees that both tools print."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from cpscan.model.errors import InputError

BRANCH = re.compile(r"([|│ ]*+)([+\\]-+|[├└]─+) (.*)")


@dataclass
class Branch:
    label: str
    parent: int | None  # its place in the list; None under the root


@dataclass
class _Level:
    index: int | None
    closed: bool = True  # its last child so far is drawn as the last


def cut_short(detail: str) -> InputError:
    return InputError(f"the report is cut short: {detail}. Run the build tool again, and pass on all that it prints")


def read_branches(lines: Iterable[str]) -> list[Branch]:
    """The lines under a root, in the order printed. Refuses a tree that lacks lines."""
    branches: list[Branch] = []
    levels = [_Level(None)]

    def close(depth: int) -> None:
        while len(levels) > depth:
            if not levels.pop().closed:
                raise cut_short(f"a tree breaks off after {branches[-1].label}")

    for drawn in filter(None, map(BRANCH.fullmatch, lines)):
        indent, marker, label = drawn.groups()
        depth = len(indent) // (len(marker) + 1) + 1
        if depth > len(levels):
            raise cut_short(f"lines are missing before {label}")
        close(depth)
        levels[-1].closed = marker[0] in "\\└"
        branches.append(Branch(label, levels[-1].index))
        levels.append(_Level(len(branches) - 1))
    close(0)
    return branches
