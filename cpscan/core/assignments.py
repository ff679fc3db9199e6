"""Whether a class passes verification: each of its assignments, against the hierarchy of the launch (JVMS 4.10.1.2)."""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core.binding import MISSING, OPAQUE
from cpscan.core.classfile import INTERFACE
from cpscan.core.columns import NONE
from cpscan.core.hierarchy import Hierarchy


@final
class Outcome:
    HOLDS: Final = 0
    NO_TARGET: Final = 1  # it is missing, or fails to load
    NO_SOURCE: Final = 2
    NOT_ASSIGNABLE: Final = 3
    NOT_IMPLEMENTED: Final = 4  # the verifier lets it pass, and the call fails


def failing_assignments(hierarchy: Hierarchy, class_: i64) -> list[tuple[int, int]]:
    """Each with its outcome."""
    first = hierarchy.summary.first_assignment
    failing: list[tuple[int, int]] = []
    for assignment in range(first[class_], first[class_ + 1]):
        outcome = _outcome(hierarchy, assignment)
        if outcome != Outcome.HOLDS:
            failing.append((assignment, outcome))
    return failing


def is_verifiable(hierarchy: Hierarchy, class_: i64) -> bool:
    first = hierarchy.summary.first_assignment
    for assignment in range(first[class_], first[class_ + 1]):
        if _outcome(hierarchy, assignment) != Outcome.HOLDS:
            return False
    return True


def _outcome(hierarchy: Hierarchy, assignment: i64) -> i64:
    """The verifier loads the target, and then the source too unless the target is an interface."""
    summary = hierarchy.summary
    binding = hierarchy.binding
    target = binding.type_class[summary.assignment_target[assignment]]
    if target == MISSING or hierarchy.failing_ancestor[target] != NONE:
        return Outcome.NO_TARGET
    is_to_interface = summary.class_flags[target] & INTERFACE != 0
    if binding.class_traits[target] & OPAQUE or (is_to_interface and not summary.assignment_is_receiver[assignment]):
        return Outcome.HOLDS
    source = binding.type_class[summary.assignment_source[assignment]]
    if source == MISSING or hierarchy.failing_ancestor[source] != NONE:
        return Outcome.HOLDS if is_to_interface else Outcome.NO_SOURCE
    if binding.is_platform(source) or hierarchy.is_incomplete(source) or hierarchy.is_subtype(source, target):
        return Outcome.HOLDS
    if not is_to_interface:
        return Outcome.NOT_ASSIGNABLE
    return Outcome.HOLDS if summary.class_flags[source] & INTERFACE else Outcome.NOT_IMPLEMENTED
