"""What the tools that predict linkage errors have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.process import Command

# The default, a quarter of the machine's memory, would make the results depend on the machine.
HEAP = "-Xmx8g"


class Problem(NamedTuple):
    source: str  # the class that meets the fault
    target: str  # the class at fault
    text: str


@dataclass(frozen=True)
class Peer:
    title: str
    command: Callable[[Sequence[Path], Sequence[str]], Command]  # given the jars and the entry points
    problems: Callable[[Path], set[Problem]]  # given the folder where the command ran
