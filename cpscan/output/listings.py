"""The text of `which`, `why`, `tree` and `rules`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cpscan.model.phrases import count, size, some
from cpscan.model.report import Answer, Classpath, LoaderInfo, Provenance, ReportedEntry
from cpscan.model.verdict import RuleInfo, entries_of, file_name
from cpscan.output.display import cut, short_names
from cpscan.output.gaps import gap_lines, merged_gaps
from cpscan.output.overview import jdks
from cpscan.output.style import PLAIN, Style, page

_UNORDERED = "nothing guarantees this order"
_PROSE_WIDTH = 100


def answers(found: Sequence[Answer], style: Style = PLAIN) -> str:
    """A name that was asked for gets its delegation steps; one that a glob matched gets a line."""
    lines: list[str] = []
    for answer in found:
        if not answer.trace:
            lines.append(_answer_line(answer, style))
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
        lines += [f"{style(answer.name, 'strong')}: {_outcome(answer, style)}", *style.rows(rows)]
    return page(lines)


def _outcome(answer: Answer, style: Style) -> str:
    if answer.error or not answer.entry:
        return style(answer.error or "not found", "error")
    return style(answer.entry if answer.entry.startswith("jrt:") else file_name(answer.entry), "good")


def _answer_line(answer: Answer, style: Style) -> str:
    line = f"{answer.name}  {answer.entry} ({answer.loader})" if answer.entry else answer.name
    if answer.shadowed:
        line += f"  hides {', '.join(copy.entry for copy in answer.shadowed)}"
        line += "" if answer.order_guaranteed else f" ({_UNORDERED})"
    return style(line) + (f"  {_outcome(answer, style)}" if answer.error or not answer.entry else "")


def provenances(found: Sequence[Provenance], style: Style = PLAIN) -> str:
    lines: list[str] = []
    several = len({provenance.classpath for provenance in found}) > 1
    for provenance in found:
        entry = provenance.entry
        where = f"loader {provenance.loader}, position {provenance.position}"
        rows = [("file", entry.path), ("holds", _facts(entry))]
        rows.append(("in", f"{provenance.classpath}, {where}" if several else where))
        if provenance.manifest_chain:
            rows.append(("named by", " -> ".join(map(file_name, provenance.manifest_chain))))
        rows += (("via", path) for path in cut(provenance.dependency_paths, style.most(8)))
        if provenance.reached_by:
            rows.append(("reached", " -> ".join(map(file_name, provenance.reached_by))))
        referrers = [f"{file_name(path)}: {how}" for path, how in provenance.referrers]
        rows += (("used by", referrer) for referrer in cut(referrers, style.most(8)))
        lines += [""] if lines else []
        lines += [style(entry.coordinate or file_name(entry.path), "strong"), *style.rows(rows)]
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
        lines.append(f"{style(classpath.name, 'strong')} on {style(jdks([classpath]))}")
        names = short_names(entries_of(classpath))
        depths: dict[str | None, int] = {None: -1}
        for loader in _depth_first(classpath.loaders, None):
            depths[loader.name] = depths[loader.parent] + 1
            lines += ("  " * depths[loader.name] + line for line in _loader(loader, names, style))
    return page([*lines, *gap_lines(merged_gaps(classpaths), style)])


def _depth_first(loaders: Sequence[LoaderInfo], parent: str | None) -> Iterator[LoaderInfo]:
    for loader in loaders:
        if loader.parent == parent:
            yield loader
            yield from _depth_first(loaders, loader.name)


def _loader(loader: LoaderInfo, names: dict[str, str], style: Style) -> Iterator[str]:
    kin = f"  ({loader.delegation}, parent {loader.parent})" if loader.parent else ""
    yield style(loader.name, "strong") + style(kin, "faint")
    modules = [entry.path.removeprefix("jrt:/") for entry in loader.entries if entry.path.startswith("jrt:")]
    if modules:
        yield style(f"       {count(len(modules), 'JDK module')}: {some(modules, style.most(3))}", "faint")
    paths = [entry for entry in loader.entries if not entry.path.startswith("jrt:")]
    for position, entry in enumerate(paths, 1):
        remarks = [
            entry.coordinate,
            "JDK" if entry.jdk and not entry.problem else _facts(entry),
            "own code" if entry.own else None,
            entry.named_by and f"named by {names.get(entry.named_by, entry.named_by)}",
            entry.unordered and "order not guaranteed",
        ]
        told = style(f"({'; '.join(filter(None, remarks))})", "warning" if entry.problem else "faint")
        yield f"  {position:>3}  {style(entry.path)}  {told}"


def rule_list(rules: Sequence[RuleInfo], style: Style = PLAIN) -> str:
    levels = ["/".join(dict.fromkeys(kind.severity for kind in rule.kinds)) for rule in rules]
    lines = style.rows(((f"{rule.id:21} {level:19}", rule.summary) for rule, level in zip(rules, levels)), "")
    return page([*lines, "", "cpscan rules RULE explains one, with an example and its fix."])


def rule(info: RuleInfo, style: Style = PLAIN) -> str:
    parts = {"what": info.what, "why": info.why, "example": info.example, "fix": info.fix}
    rows = list(parts.items())
    rows += (("severity", f"{kind.severity:8} {kind.kind}: {kind.when}") for kind in info.kinds)
    style = replace(style, width=min(style.width or _PROSE_WIDTH, _PROSE_WIDTH))
    return page([*style.headed(info.id, "strong", info.summary), *style.rows(rows)])
