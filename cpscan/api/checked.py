"""What the checks have found, before any fix is worked out."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from cpscan.analysis.analysis import Analysis
from cpscan.model.launch import Launch
from cpscan.model.report import Classpath


class Checked(NamedTuple):
    rules: Collection[str]
    launches: list[Launch]
    classpaths: list[Classpath]
    analysis: Callable[[int], Analysis]  # that of a classpath, by its position
