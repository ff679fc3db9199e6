"""The findings of one cause, as lines of text: the first tells the story, and the others only what they add."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from cpscan.model.finding import Finding
from cpscan.model.phrases import some
from cpscan.output.display import short_names
from cpscan.output.evidence import Row, evidence, remedy
from cpscan.output.overview import Item
from cpscan.output.places import repository_path
from cpscan.output.style import Style
from cpscan.output.supersets import Supersets

_WHERE_IT_FAILS = ("called", "while", "used by")


@dataclass(frozen=True)
class CauseWriter:
    style: Style
    names: Mapping[str, str] | None = None  # each entry's short name
    several: bool = False  # whether there are several classpaths
    after_plan: bool = False  # a plan stands above, with its snippets and the outcome of its check
    known_fixes: Collection[str] = ()  # these stand above too

    def lines(self, items: Sequence[Item], *, brief: bool = False) -> Iterator[str]:
        """`brief` leaves only what is wrong, between which jars, and the fix."""
        told: set[Row] = {("fix", fix) for fix in self.known_fixes}
        dealt_with, rearranged = Supersets(), Supersets()  # the jars of earlier findings, and of those with a remedy
        for position, item in enumerate(items):
            finding, indent = item.finding, "  " if position else ""
            jars = frozenset(finding.entries)
            is_sequel = bool(position and (finding.throws or dealt_with.covers(jars))) and not self.style.verbose
            rows = [row for row in self._facts(item, brief, is_sequel) if row not in told]
            # Two ways to rearrange the same jars would contradict each other; the worse finding's is the one to follow.
            is_settled = is_sequel and finding.remedies and (finding.recheck or rearranged.covers(jars))
            if not is_settled and ("fix", finding.fix) not in told:
                rows += self._fix(finding)
            told.update(rows)
            dealt_with.add(jars)
            if finding.remedies:
                rearranged.add(jars)
            tag = f"{finding.severity}[{finding.rule}]"
            yield from self.style.headed(tag, finding.severity, finding.message, "strong", indent)
            yield from self.style.rows(rows, indent + "  ")

    def _facts(self, item: Item, brief: bool, is_sequel: bool) -> Iterator[Row]:
        finding = item.finding
        rows = list(evidence(finding, self.style.most(3), self.names))
        if brief:
            cause = [row for row in rows if row[0] == "cause" and not is_sequel]
            rows = cause or list(self._jars(finding))
        elif is_sequel:
            rows = [row for row in rows if row[0] in _WHERE_IT_FAILS]
        yield from rows
        if self.several:
            yield "in", some(item.classpaths, self.style.most(3))
        if finding.location and not is_sequel:
            yield "declared", f"{repository_path(finding.location.path)}:{finding.location.line}"

    def _jars(self, finding: Finding) -> Iterator[Row]:
        """The headline of a failure is the JVM's, which names no jar."""
        if finding.throws and finding.entries:
            names = self.names or short_names(finding.entries)
            yield "entries", some([names[path] for path in finding.entries])

    def _fix(self, finding: Finding) -> list[Row]:
        if self.after_plan and finding.recheck:
            return [("fix", finding.fix)]
        return [*remedy(finding, self.style.most(3)), *(("", line) for line in (finding.snippet or "").splitlines())]
