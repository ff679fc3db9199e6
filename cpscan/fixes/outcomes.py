"""What an edit clears and what it breaks, from the findings before and after it."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from cpscan.model.finding import Finding, Severity

Grade = Callable[[Finding], Severity]


class Outcome(NamedTuple):
    cleared: tuple[int, ...]  # positions among the findings before the edit
    added: tuple[str, ...]  # the messages of the findings that it brings


def outcome_of(before: Sequence[Finding], after: Sequence[Finding], grade: Grade) -> Outcome:
    """Only errors and warnings count, and classes that go missing."""
    added = [after[at] for at in _only_in(after, before, grade)]
    # A class that goes missing is harm done, even where no entry point shows that it is needed.
    absent = {name for finding in before if finding.rule == "missing-class" for name in finding.classes}
    added += [x for x in after if x.rule == "missing-class" and grade(x) == "info" and not absent.issuperset(x.classes)]
    return Outcome(_only_in(before, after, grade), tuple(finding.message for finding in added))


def _only_in(findings: Sequence[Finding], others: Sequence[Finding], grade: Grade) -> tuple[int, ...]:
    known = {mark for finding in others for mark in _marks(finding, grade(finding))}
    return tuple(
        at
        for at, finding in enumerate(findings)
        if grade(finding) != "info" and known.isdisjoint(_marks(finding, grade(finding)))
    )


def _marks(finding: Finding, severity: Severity) -> list[Hashable]:
    """Findings that share a mark are the same. One that only moves to another jar has not come or gone."""
    cause = severity, finding.rule, finding.subject
    marks: list[Hashable] = [(cause, frozenset(finding.entries))]
    if finding.members:
        marks.append((cause, finding.members))
    return marks
