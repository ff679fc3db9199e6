"""The text of `which`, `why`, `tree` and `rules`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cpscan.model.entry import short_name
from cpscan.model.phrases import count, size, some
from cpscan.model.report import Answer, Classpath, LoaderInfo, Provenance, ReportedEntry
from cpscan.model.verdict import RuleInfo, entries_of
from cpscan.output.display import cut, short_names
from cpscan.output.gaps import gap_lines, merged_gaps
from cpscan.output.overview import jdks
from cpscan.output.style import PLAIN, Style, page

_UNORDERED = "nothing guarantees this order"
_PROSE_WIDTH = 100
_TABLE_WIDTH = 80  # a narrower terminal has no room for a third column


def answers(found: Sequence[Answer], style: Style = PLAIN) -> str:
    """A name that was asked for gets its delegation steps; one that a glob matched gets a line."""
    lines: list[str] = []
    for answer in found:
        if not answer.trace:
            lines += _matched(answer, style)
            continue
        rows = [("step", step) for step in answer.trace]
        if answer.entry:
            rows.append(("tries" if answer.error else "loads", f"{answer.entry}  ({answer.loader or 'undefined'})"))
            if answer.member and answer.member.startswith("META-INF/versions/"):
                rows.append(("member", answer.member))
        rows += (("hides", f"{copy.entry}  ({copy.loader})") for copy in answer.shadowed)
        if not answer.order_guaranteed:
            rows.append(("order", _UNORDERED))
        if answer.error:
            rows.append(("throws", f"{answer.error}: {answer.reason}" if answer.reason else answer.error))
        lines += [""] if lines else []
        lines += style.headed(answer.name, "strong", *_outcome(answer))
        lines += style.rows(rows, whole=("tries", "loads", "hides"))  # a path may have spaces in it
    return page(lines)


def _outcome(answer: Answer) -> tuple[str, str]:
    """The words, and their role."""
    if answer.error or not answer.entry:
        return answer.error or "not found", "error"
    return short_name(answer.entry), "good"


def _matched(answer: Answer, style: Style) -> list[str]:
    """A terminal gets the entries' names, and a pipe their paths."""
    show = str if style.width is None else short_name
    remarks = [f"{show(answer.entry)} ({answer.loader})"] if answer.entry else []
    if answer.shadowed:
        order = "" if answer.order_guaranteed else f" ({_UNORDERED})"
        remarks.append(f"hides {', '.join(show(copy.entry) for copy in answer.shadowed)}{order}")
    outcome, role = _outcome(answer)
    if role == "error":
        return style.remarked("", answer.name, "  ".join([*remarks, outcome]), role)
    return style.remarked("", answer.name, "  ".join(remarks))


def provenances(found: Sequence[Provenance], style: Style = PLAIN) -> str:
    lines: list[str] = []
    several = len({provenance.classpath for provenance in found}) > 1
    for provenance in found:
        entry = provenance.entry
        where = f"loader {provenance.loader}, position {provenance.position}"
        rows = [("file", entry.path), ("holds", _facts(entry))]
        rows.append(("in", f"{provenance.classpath}, {where}" if several else where))
        if provenance.manifest_chain:
            rows.append(("named by", " -> ".join(map(short_name, provenance.manifest_chain))))
        rows += (("via", path) for path in cut(provenance.dependency_paths, style.most(8)))
        if provenance.reached_by:
            rows.append(("reached", " -> ".join(map(short_name, provenance.reached_by))))
        referrers = [f"{short_name(path)}: {how}" for path, how in provenance.referrers]
        rows += (("used by", referrer) for referrer in cut(referrers, style.most(8)))
        lines += [""] if lines else []
        lines += style.paragraph(entry.coordinate or short_name(entry.path), "strong")
        lines += style.rows(rows, whole=("file",))
        lines += style.paragraph(provenance.verdict) if provenance.verdict else []
    return page(lines)


def _facts(entry: ReportedEntry) -> str:
    if entry.problem:
        return f"skipped: {entry.problem}"
    return ", ".join([count(entry.classes, "class"), *([size(entry.size)] if entry.size else [])])


def tree(classpaths: Sequence[Classpath], style: Style = PLAIN) -> str:
    lines: list[str] = []
    for classpath in classpaths:
        lines += [""] if lines else []
        lines += style.paragraph(f"{classpath.name} on {jdks([classpath])}", "strong")
        names = short_names(entries_of(classpath))
        depths: dict[str | None, int] = {None: -1}
        for loader in _depth_first(classpath.loaders, None):
            depths[loader.name] = depths[loader.parent] + 1
            lines += _loader(loader, "  " * depths[loader.name], names, style)
    if _shortens(style):
        lines += style.headed("note", "strong", "--verbose shows whole paths, and so does a pipe")
    return page([*lines, *gap_lines(merged_gaps(classpaths), style)])


def _depth_first(loaders: Sequence[LoaderInfo], parent: str | None) -> Iterator[LoaderInfo]:
    for loader in loaders:
        if loader.parent == parent:
            yield loader
            yield from _depth_first(loaders, loader.name)


def _loader(loader: LoaderInfo, indent: str, names: dict[str, str], style: Style) -> Iterator[str]:
    kin = f"({loader.delegation}, parent {loader.parent})" if loader.parent else ""
    yield from style.remarked(indent, loader.name, kin, "faint", name_role="strong")
    modules = [entry.path.removeprefix("jrt:/") for entry in loader.entries if entry.path.startswith("jrt:")]
    if modules:
        listed = f"{count(len(modules), 'JDK module')}: {some(modules, style.most(3))}"
        yield from style.paragraph(listed, "faint", indent + " " * 7)
    paths = [entry for entry in loader.entries if not entry.path.startswith("jrt:")]
    for position, entry in enumerate(paths, 1):
        remarks = [
            _what_its_name_lacks(entry) if _shortens(style) else entry.coordinate,
            "JDK" if entry.jdk and not entry.problem else _facts(entry),
            "own code" if entry.own else None,
            entry.named_by and f"named by {names.get(entry.named_by, entry.named_by)}",
            entry.unordered and "order not guaranteed",
        ]
        shown = names[entry.path] if _shortens(style) else entry.path
        told = f"({'; '.join(filter(None, remarks))})"
        yield from style.remarked(f"{indent}  {position:>3}  ", shown, told, "warning" if entry.problem else "faint")


def _what_its_name_lacks(entry: ReportedEntry) -> str:
    """Only the group, if the file is named for the rest of its coordinate."""
    group, _, rest = (entry.coordinate or "").partition(":")
    return group if short_name(entry.path) == f"{rest.replace(':', '-')}.jar" else entry.coordinate or ""


def _shortens(style: Style) -> bool:
    """A path in Maven's or Gradle's cache is wider than most terminals."""
    return style.width is not None and not style.verbose


def rule_list(rules: Sequence[RuleInfo], style: Style = PLAIN) -> str:
    lines: list[str] = []
    for rule in rules:
        columns = f"{rule.id:21} {'/'.join(dict.fromkeys(kind.severity for kind in rule.kinds)):19}"
        if style.width is None or style.width >= _TABLE_WIDTH:
            lines += style.rows([(columns, rule.summary)], "")
        else:
            lines += [style(columns.rstrip(), "faint"), *style.paragraph(rule.summary, indent="  ")]
    return page([*lines, "", *style.paragraph("cpscan rules RULE explains one, with an example and its fix.")])


def rule(info: RuleInfo, style: Style = PLAIN) -> str:
    parts = {"what": info.what, "why": info.why, "example": info.example, "fix": info.fix}
    rows = list(parts.items())
    rows += (("severity", f"{kind.severity:8} {kind.kind}: {kind.when}") for kind in info.kinds)
    style = replace(style, width=min(style.width or _PROSE_WIDTH, _PROSE_WIDTH))
    return page([*style.headed(info.id, "strong", info.summary), *style.rows(rows)])
