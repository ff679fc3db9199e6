"""A report for a person in a hurry: the plan, then one cause at a time, worst first, and the verdict last."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from cpscan.model.gap import Gap
from cpscan.model.phrases import count
from cpscan.model.plan import Plan
from cpscan.model.report import Explanation
from cpscan.model.verdict import Diff, Report
from cpscan.output import plans
from cpscan.output.causes import CauseWriter
from cpscan.output.changes import diff_gaps, diff_summary, jar_change, winner_change
from cpscan.output.display import cut
from cpscan.output.evidence import headline
from cpscan.output.gaps import gap_lines
from cpscan.output.overview import Item, Overview, merged
from cpscan.output.style import PLAIN, Style, page

# A finding that fails the scan is always named, even past these limits.
_REPORT_LINES = 100
_CAUSES = 12
_PER_CAUSE = 5
_LISTED = 10


def scan(report: Report, style: Style = PLAIN) -> str:
    overview = Overview(report)
    after = list(_listing("fixed", "good", overview.fixed(), style))
    if report.fixed:
        after += style.paragraph("--update-baseline takes the fixed findings out of the baseline", "faint")
    if style.verbose:
        ignored = (f"{headline(held.finding)} ({held.reason})" for held in report.suppressed if held.by == "ignore")
        after += _listing("ignored", "faint", list(dict.fromkeys(ignored)), style)
    after += _ending(overview, overview.gaps, overview.summary(), style)
    return page([*_plan_and_findings(overview, style, _REPORT_LINES - len(after)), *after])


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
    lines += _plan_and_findings(new, style, _REPORT_LINES)
    fixed = old.items if style.verbose else old.notable()
    lines += _listing("fixed", "good", [headline(item.finding) for item in fixed], style)
    return page([*lines, *_ending(new, diff_gaps(change), diff_summary(change), style)])


def explanations(found: Sequence[Explanation], style: Style = PLAIN) -> str:
    """A log may word one error in several ways, as two JDKs or two loggers do. Its diagnosis is given once."""
    by_diagnosis: dict[object, list[Explanation]] = {}
    for explanation in found:
        diagnosis = tuple((finding.fingerprint, finding.members) for finding in explanation.findings)
        by_diagnosis.setdefault(diagnosis or explanation.error, []).append(explanation)
    lines: list[str] = []
    for first, *others in by_diagnosis.values():
        total = sum(explanation.count for explanation in (first, *others))
        times = f"  ({total:,} times)" if total > 1 else ""
        lines += [""] if lines else []
        if first.findings:  # a finding's headline is the error
            lines += CauseWriter(style).lines(merged(("", finding) for finding in first.findings))
            lines += style.paragraph(first.verdict + times, "error")
        else:
            lines += [*style.paragraph(first.error + times, "strong"), *style.paragraph(first.verdict, "good")]
    return page(lines)


def _ending(overview: Overview, gaps: Sequence[Gap], summary: str, style: Style) -> Iterator[str]:
    yield from gap_lines(gaps, style)
    for note in overview.report.notices:
        yield from style.headed("note", "strong", note)
    yield from style.headed(overview.outcome(), "good" if overview.report.passed else "error", summary)


def _listing(label: str, role: str, texts: Sequence[str], style: Style, most: int = _LISTED) -> Iterator[str]:
    for text in cut(texts, style.most(most)):
        yield from style.headed(label, role, text)


def _plan_and_findings(overview: Overview, style: Style, room: int) -> list[str]:
    plan, common = plans.plan_in(overview.report), overview.common_fix()
    known_fixes = [common.fix] if common and not plan and not style.verbose else []
    writer = CauseWriter(style, overview.names, overview.several, plan is not None, known_fixes)

    def under(top: list[str]) -> list[str]:
        if style.verbose:
            return top + [line for cause in overview.causes(overview.items) for line in (*writer.lines(cause), "")]
        return top + _fitted(overview, writer, room - len(top))

    if plan:
        lines = under(_plan(plan, style, snippets=True))
        return lines if style.verbose or len(lines) <= room else under(_plan(plan, style, snippets=False))
    if common:
        advice = f"{common.fix} (for {count(common.findings, 'finding')} below)"
        return under([*style.headed("plan", "good", advice), ""])
    return under([])


def _plan(plan: Plan, style: Style, *, snippets: bool) -> list[str]:
    """The errors that it leaves are not listed, since they follow."""
    rows = [row for row in plans.rows(plan, style.most(3), snippets=snippets) if row[0] != "remains"]
    left_out = sum(len(step.snippet.splitlines()) for step in plan.steps if step.snippet and not snippets)
    if left_out:
        rows.append(("to paste", f"{count(left_out, 'line')} (--verbose shows them)"))
    return [*style.headed("plan", "good", plans.headline(plan)), *style.rows(rows), ""]


def _fitted(overview: Overview, writer: CauseWriter, room: int) -> list[str]:
    """Each cause that fails the scan gets a few lines. The room that is left goes to details, worst first."""
    causes = [
        [item for at, item in enumerate(cause) if at < _PER_CAUSE or overview.fails(item)]
        for cause in overview.causes(overview.notable())
    ]
    failing = ([item for item in cause if overview.fails(item)] for cause in causes)
    blocks = [[*writer.lines(items, brief=True), ""] if items else [] for items in failing]
    shown = {item.key for item in overview.items if overview.fails(item)}
    room -= sum(map(len, blocks)) + len(_left_out(overview, shown, len(causes), writer.style))
    in_full = 0
    for cause in causes:
        full = [*writer.lines(cause), ""]
        room -= len(full) - len(blocks[in_full])
        is_one_too_many = in_full >= _CAUSES and not blocks[in_full]
        if (room < 0 and in_full) or is_one_too_many:
            break
        blocks[in_full] = full
        shown.update(item.key for item in cause)
        in_full += 1
    in_brief = sum(1 for block in blocks[in_full:] if block)
    return [*(line for block in blocks for line in block), *_left_out(overview, shown, in_brief, writer.style)]


def _left_out(overview: Overview, shown: set[str], in_brief: int, style: Style) -> list[str]:
    lines = list(_counted((item for item in overview.items if item.key not in shown), style))
    if in_brief:
        lines += style.headed("note", "strong", f"{count(in_brief, 'cause')} in brief (--verbose shows the details)")
    return lines


def _counted(items: Iterable[Item], style: Style) -> Iterator[str]:
    by_severity: dict[str, Counter[str]] = {}
    for item in items:
        by_severity.setdefault(item.finding.severity, Counter())[item.finding.rule] += 1
    for severity, rules in by_severity.items():
        listed = ", ".join(f"{number:,} {rule}" for rule, number in rules.most_common())
        yield from style.headed(severity, severity, f"{listed} (--verbose shows them)")
