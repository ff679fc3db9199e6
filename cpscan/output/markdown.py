"""Markdown that fits a pull-request comment, and the page of rules."""

import re
from collections.abc import Iterable, Iterator, Sequence

from cpscan.model.phrases import count, some
from cpscan.model.verdict import Diff, KindInfo, Report, RuleInfo
from cpscan.output import plans
from cpscan.output.changes import diff_gaps, diff_summary, jar_change, winner_change
from cpscan.output.display import clipped, inert
from cpscan.output.evidence import evidence, headline, remedy
from cpscan.output.gaps import gap_lines
from cpscan.output.overview import Item, Overview
from cpscan.output.places import place
from cpscan.output.style import PLAIN, page

_ROOM = 60_000  # GitHub takes 65,536 characters
_MOST_FINDINGS = 50
_MOST_LINES = 15
_MOST_JARS = 150  # one new version of a BOM moves dozens
_MARKUP = re.compile(r"[&<>\"`*~\[\]|\\]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def scan(report: Report) -> str:
    overview = Overview(report)
    return _comment(overview, overview.summary(), {"Not checked": gap_lines(overview.gaps), "Fixed": overview.fixed()})


def diff(change: Diff) -> str:
    old, new = Overview(change.old), Overview(change.new)
    several = old.several or new.several
    lists = {
        "Not checked": gap_lines(diff_gaps(change)),
        "Fixed": [headline(item.finding) for item in old.notable()],
        "Jars": [jar_change(jar, several) for jar in change.jars],
        "Winners": [winner_change(winner, several) for winner in change.winners],
    }
    return _comment(new, diff_summary(change), lists)


def _comment(overview: Overview, summary: str, lists: dict[str, list[str]]) -> str:
    head = page([f"### cpscan: {overview.outcome().lower()}", "", _escaped(clipped(summary, 1000)), ""])
    head += "".join(_within([page(_plan(overview.report))], _ROOM // 4))
    titled = {**lists, "Notes": list(overview.report.notices)}
    sections = (page(_section(title, lines)) for title, lines in titled.items() if lines)
    tail = "".join(_within(sections, _ROOM // 3))
    items = [item for cause in overview.causes(overview.notable()) for item in cause]
    if len(items) > _MOST_FINDINGS:
        items.sort(key=lambda item: not overview.fails(item))
    blocks = (page(_finding(item, overview, opened=not number)) for number, item in enumerate(items[:_MOST_FINDINGS]))
    shown = list(_within(blocks, _ROOM - len(head.encode()) - len(tail.encode())))
    left = len(items) - len(shown)
    rest = f"And {count(left, 'more finding')}, which the HTML and JSON reports show.\n\n" if left else ""
    return (head + "".join(shown) + rest + tail).rstrip() + "\n"


def _plan(report: Report) -> Iterator[str]:
    if plan := plans.plan_in(report):
        lines = [_escaped(clipped(line, 400)) for line in PLAIN.rows(plans.rows(plan), "")]
        shown = [*lines[:_MOST_FINDINGS], *(["..."] if len(lines) > _MOST_FINDINGS else [])]
        yield from (f"**Plan:** {_escaped(plans.headline(plan))}", "", "<pre>" + "\n".join(shown) + "</pre>", "")


def _within(blocks: Iterable[str], room: int) -> Iterator[str]:
    for block in blocks:
        if (length := len(block.encode())) <= room:
            room -= length
            yield block


def _escaped(text: str) -> str:
    """With entities, which are plain text both in Markdown and in the HTML within it."""
    named = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
    return _MARKUP.sub(lambda match: named.get(match[0], f"&#{ord(match[0])};"), inert(text))


def _code(text: str) -> str:
    """In `code`, @name and #123 notify and link nobody."""
    return f"<code>{_escaped(clipped(text, 400))}</code>"


def _finding(item: Item, overview: Overview, opened: bool) -> Iterator[str]:
    finding = item.finding
    rows = [*evidence(finding, names=overview.names)]
    if overview.several:
        rows.append(("in", some(item.classpaths)))
    if finding.location:
        location = place(item, overview)
        rows.append(("declared", f"{location.path}:{location.line}"))
    rows += [*remedy(finding), *(("", line) for line in (finding.snippet or "").splitlines() if line.strip())]
    title = f"<b>{finding.severity}</b> {finding.rule}: {_code(finding.message)}"
    yield f"<details{' open' if opened else ''}><summary>{title}</summary>"
    yield "<pre>" + "\n".join(_escaped(clipped(line, 400)) for line in PLAIN.rows(rows, "") if line) + "</pre>"
    yield from ("</details>", "")


def _section(title: str, lines: Sequence[str]) -> Iterator[str]:
    yield from (f"**{title}**", "")
    most = _MOST_JARS if title == "Jars" else _MOST_LINES
    shown = list(_within((f"- {_code(line)}" for line in lines[:most]), _ROOM // 6))
    yield from shown
    if len(lines) > len(shown):
        yield f"- and {len(lines) - len(shown):,} more"
    yield ""


def rules(infos: Sequence[RuleInfo]) -> str:
    from tabulate import tabulate

    index = [(f"[{rule.id}](#{rule.id})", rule.summary) for rule in infos]
    lines = [
        "# Rules",
        "",
        "A rule reports one finding for each cause. Each finding has a kind, and the",
        "[policy](configuration.md) gives each kind its severity.",
        "`cpscan rules --no-config --format markdown` writes this page.",
        "",
        tabulate(index, ["rule", "finds"], "github"),
    ]
    first_with: dict[tuple[KindInfo, ...], str] = {}
    for rule in infos:
        kinds = [(f"`{kind.kind}`", kind.severity, kind.when) for kind in rule.kinds]
        first = first_with.setdefault(rule.kinds, rule.id)
        table = tabulate(kinds, ["kind", "severity", "when"], "github")
        advice = f"- **Example.** {rule.example}\n- **Fix.** {rule.fix}"
        kinds_or_link = table if first == rule.id else f"Its kinds are those of [{first}](#{first})."
        for part in (f"## {rule.id}", f"{rule.what} {rule.why}", advice, kinds_or_link):
            lines += ["", part]
    return page(lines)
