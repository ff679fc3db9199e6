"""A refusal that has not been judged yet."""

from typing import NamedTuple

from cpscan.analysis.failures.suspect import AtSite, Trigger
from cpscan.model.refusal import Refusal


class Candidate(NamedTuple):
    refusal: Refusal
    triggers: tuple[Trigger, ...]
    pc: int | None = None  # the instruction that throws, where one site stands for several
    in_helper: tuple[AtSite, int] | None = None  # if that calls a helper, the site and the offset that throw there
