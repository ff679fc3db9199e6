"""A failure that has not been judged yet, with the things that would set it off."""

from typing import NamedTuple

from cpscan.core.columns import NONE
from cpscan.core.steps import Event
from cpscan.model.failure import Failure


class AtSite(NamedTuple):
    """Running an instruction."""

    method: int
    site: int


class AtEvent(NamedTuple):
    """Something that happens to a class, such as being verified."""

    event: int
    subject: int


class AtStep(NamedTuple):
    """One step of one search."""

    step: int


class AtStart(NamedTuple):
    """Starting the program, or one of its components."""

    level: int


Trigger = AtSite | AtEvent | AtStep | AtStart


def on_verifying(class_: int) -> AtEvent:
    return AtEvent(Event.VERIFY, class_)


class Suspect(NamedTuple):
    failure: Failure
    triggers: tuple[Trigger, ...] = ()


class Arrival(NamedTuple):
    """The surest way to a trigger."""

    level: int
    step: int = NONE
    site: int = NONE  # the instruction that fails, in the method that the step runs
