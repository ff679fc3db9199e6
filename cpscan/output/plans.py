"""A plan, and the outcome of `cpscan fix`, for people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cpscan.model.phrases import count, some
from cpscan.model.plan import Attempt, Change, Fix, Plan, Step
from cpscan.model.verdict import Report, file_name
from cpscan.output.display import cut
from cpscan.output.evidence import Row
from cpscan.output.places import repository_path
from cpscan.output.style import PLAIN, Style, page


def plan_in(report: Report) -> Plan | None:
    """Not if a baseline or a diff has set aside all that it clears."""
    shown = {finding.message for finding in report.findings}
    plans = (classpath.plan for classpath in report.classpaths if classpath.plan)
    return next((plan for plan in plans if not shown.isdisjoint(plan.clears)), None)


def headline(plan: Plan) -> str:
    adds = count(len(plan.adds), "warning") if plan.adds else "none"
    leaves = f", leaves {count(len(plan.remains), 'error')}" if plan.remains else ""
    proof = f"{plan.resolved_by} resolved it" if plan.resolved_by else "checked with the jars swapped in"
    return (
        f"{count(len(plan.steps), 'step')} ({proof}: clears {count(len(plan.clears), 'finding')}, adds {adds}{leaves})"
    )


def rows(plan: Plan, most: int | None = 3, *, snippets: bool = False) -> Iterator[Row]:
    for number, step in enumerate(plan.steps, 1):
        yield f"{number}.", _with_its_line(step)
        yield from (("", line) for line in (step.snippet or "").splitlines() if snippets)
    if any(step.location for step in plan.steps):  # else the steps name the versions themselves
        yield from (("moves", text) for text in _versions(plan.changes, most))
    yield from _listed("adds", plan.adds, most)
    yield from _listed("remains", plan.remains, most)


def _with_its_line(step: Step) -> str:
    if step.location is None:
        return step.text
    file, line = repository_path(step.location.path), step.location.line
    return f"{step.text}:{line}" if step.text.endswith(f" {file}") else f"{step.text}  ({file}:{line})"


def fix(result: Fix, style: Style = PLAIN) -> str:
    return page([*_findings_and_plan(result, style), *_edit(result, style), *_verdict(result, style)])


def _findings_and_plan(result: Fix, style: Style) -> Iterator[str]:
    most = style.most(5)
    if plan := result.plan:
        yield from style.headed("plan", "good", headline(plan))
        yield from style.rows(rows(plan, most, snippets=bool(result.by_hand)))
        yield from style.rows(_listed("clears", plan.clears, most))
    else:
        yield from style.rows(_listed("fails", result.problems, most), "")
    for attempt in dict.fromkeys(result.attempts):
        blockers = _listed("but", attempt.blocked_by, style.most(2))
        yield from style.rows([("tried", _attempt(attempt, style.most(3))), *blockers], "")
    for note in result.notes:
        yield from style.headed("note", "strong", note)


def _edit(result: Fix, style: Style) -> Iterator[str]:
    if result.diff:
        yield ""
        for line in result.diff.removesuffix("\n").split("\n"):
            role = {"+": "good", "-": "error", "@": "faint"}.get(line[0])
            # Tabs and line ends are the build file's own, and `patch` needs them.
            text = "\t".join(style(part, role) for part in line.removesuffix("\r").split("\t"))
            yield f"{text}\r" if line.endswith("\r") else text
        yield ""


def _verdict(result: Fix, style: Style) -> list[str]:
    if result.written:
        word, text = "WRITTEN", f"{some(list(map(repository_path, result.written)))}; build the project again"
    elif result.plan and result.by_hand:
        word, text = "PLAN FOUND", f"make the change by hand: {result.by_hand}"
    elif result.plan:
        word, text = "PLAN FOUND", "nothing was changed; --write makes this edit"
    elif result.problems:
        word, text = (
            "NO PLAN",
            f"nothing was changed; `cpscan scan` explains the {count(len(result.problems), 'finding')}",
        )
    else:
        word, text = "NOTHING TO FIX", "no conflict between jars fails the scan"
    return style.headed(word, "good" if result.passed else "error", text)


def _attempt(attempt: Attempt, most: int | None) -> str:
    others = (
        f"{'without' if x.action == 'remove' else 'first'} {file_name(x.entry)}"
        for x in attempt.changes
        if x.action in ("remove", "move-first")
    )
    return "; ".join([*_versions(attempt.changes, most), *others])


def _versions(changes: Sequence[Change], most: int | None) -> Iterator[str]:
    """A family that moves together takes one line."""
    groups = defaultdict(list)
    for change in changes:
        if change.action in ("set-version", "add"):
            groups[change.old or "(absent)", change.new].append(change.artifact.partition(":")[2])
    return (f"{some(artifacts, most)} {old} -> {new}" for (old, new), artifacts in groups.items())


def _listed(label: str, texts: Sequence[str], most: int | None) -> Iterator[Row]:
    return ((label, text) for text in cut(texts, most))
