"""Findings for a person in a hurry: worst first, one cause at a time, the verdict last."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from cpscan.model.gap import Gap
from cpscan.model.report import Explanation
from cpscan.model.verdict import Diff, Report, is_predicted
from cpscan.model.words import some
from cpscan.output import plans
from cpscan.output.changes import diff_gaps, diff_summary, jar_change, winner_change
from cpscan.output.evidence import Row, evidence, headline, remedy
from cpscan.output.gaps import gap_lines
from cpscan.output.overview import Item, Overview, merged
from cpscan.output.places import repository_path
from cpscan.output.style import PLAIN, Style, page
from cpscan.output.supersets import Supersets

# Findings that fail the scan are always shown; these cut the others short.
_CAUSES = 12
_PER_CAUSE = 5
_LINES = 10


def scan(report: Report, style: Style = PLAIN) -> str:
    overview = Overview(report)
    lines = list(_findings(overview, style))
    lines += _plan(report, style)
    lines += _listing("fixed", "good", overview.fixed(), style)
    if report.fixed:
        lines.append(style("--update-baseline takes the fixed findings out of the baseline", "faint"))
    if style.verbose:
        ignored = (f"{headline(held.finding)} ({held.reason})" for held in report.suppressed if held.by == "ignore")
        lines += _listing("ignored", "faint", list(dict.fromkeys(ignored)), style)
    return page([*lines, *_ending(overview, overview.gaps, overview.summary(), style)])


def ending(report: Report) -> str:
    """The gaps, the notes and the verdict alone."""
    overview = Overview(report)
    return page(_ending(overview, overview.gaps, overview.summary(), PLAIN))


def diff(change: Diff, style: Style = PLAIN) -> str:
    old, new = Overview(change.old), Overview(change.new)
    several = old.several or new.several
    lines = [
        *_listing("jar", "strong", [jar_change(jar, several) for jar in change.jars], style, 50),
        *_listing("winner", "strong", [winner_change(moved, several) for moved in change.winners], style, 25),
    ]
    lines += [""] if lines else []
    lines += _findings(new, style)
    lines += _plan(change.new, style)
    fixed = old.items if style.verbose else old.notable()
    lines += _listing("fixed", "good", [headline(item.finding) for item in fixed], style)
    return page([*lines, *_ending(new, diff_gaps(change), diff_summary(change), style)])


def explanations(found: Sequence[Explanation], style: Style = PLAIN) -> str:
    lines: list[str] = []
    for explanation in found:
        times = f"  ({explanation.count:,} times)" if explanation.count > 1 else ""
        lines += [""] if lines else []
        lines += [style(explanation.error, "strong") + times]
        items = merged(("", finding) for finding in explanation.findings)
        lines += (f"  {line}" for line in _cause(items, style, None, several=False))
        lines.append(style(explanation.verdict, "error" if explanation.findings else "good"))
    return page(lines)


def _plan(report: Report, style: Style) -> Iterator[str]:
    if plan := plans.plan_in(report):
        yield from plans.lines(plan, style)


def _ending(overview: Overview, gaps: Sequence[Gap], summary: str, style: Style) -> Iterator[str]:
    yield from gap_lines(gaps, style)
    yield from (f"{style('note:', 'strong')} {style(note)}" for note in overview.report.notices)
    yield f"{style(overview.outcome(), 'good' if overview.report.passed else 'error')}: {style(summary)}"


def _listing(label: str, role: str, lines: Sequence[str], style: Style, most: int = _LINES) -> Iterator[str]:
    shown = lines[: style.most(most)]
    yield from (f"{style(label + ':', role)} {style(line)}" for line in shown)
    if len(shown) < len(lines):
        yield f"{style(label + ':', role)} and {len(lines) - len(shown):,} more"


def _findings(overview: Overview, style: Style) -> Iterator[str]:
    shown: set[str] = set()
    for number, cause in enumerate(overview.causes(overview.items if style.verbose else overview.notable())):
        room = _PER_CAUSE if number < _CAUSES else 0
        if items := [item for at, item in enumerate(cause) if style.verbose or overview.fails(item) or at < room]:
            shown.update(item.key for item in items)
            yield from (*_cause(items, style, overview.names, overview.several), "")
    yield from _not_shown((item for item in overview.items if item.key not in shown), style)


def _cause(items: Sequence[Item], style: Style, names: Mapping[str, str] | None, several: bool) -> Iterator[str]:
    """A finding about jars that an earlier one has dealt with gives only what it adds."""
    told: set[Row] = set()
    dealt_with, rearranged = Supersets(), Supersets()  # the jars of the earlier findings, and of those with a remedy
    for position, item in enumerate(items):
        finding, indent = item.finding, "  " if position else ""
        jars = frozenset(finding.entries)
        brief = not style.verbose and not is_predicted(finding) and dealt_with.covers(jars)
        rows = [row for row in evidence(finding, style.most(3), names) if not brief or row[0] == "used by"]
        if several:
            rows.append(("in", some(item.classpaths, style.most(3))))
        if finding.location and not brief:
            rows.append(("declared", f"{repository_path(finding.location.path)}:{finding.location.line}"))
        rows = [row for row in rows if row not in told]
        # Two ways to rearrange the same jars would contradict each other; the worse finding's is the one to follow.
        settled = brief and finding.remedies and rearranged.covers(jars)
        if not settled and ("fix", finding.fix) not in told:
            rows += [*remedy(finding, style.most(3)), *(("", line) for line in (finding.snippet or "").splitlines())]
        told.update(rows)
        dealt_with.add(jars)
        if finding.remedies:
            rearranged.add(jars)
        tag = style(f"{finding.severity}[{finding.rule}]", finding.severity)
        yield f"{indent}{tag}: {style(finding.message, 'strong')}"
        yield from style.rows(rows, indent + "  ")


def _not_shown(items: Iterable[Item], style: Style) -> Iterator[str]:
    by_severity: dict[str, Counter[str]] = {}
    for item in items:
        by_severity.setdefault(item.finding.severity, Counter())[item.finding.rule] += 1
    for severity, rules in by_severity.items():
        listed = ", ".join(f"{number:,} {rule}" for rule, number in rules.most_common())
        yield f"{style(severity + ':', severity)} {listed} {style('(--verbose shows them)', 'faint')}"
