"""The labelled lines that stand under a finding's headline in every format."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from cpscan.model.finding import Difference, Finding, Recheck
from cpscan.model.phrases import count, some
from cpscan.model.verdict import file_name
from cpscan.output.display import inert, short_names
from cpscan.output.overview import Item, Overview

Row = tuple[str, str]

_PACKAGE = re.compile(r"(?<![\w$.])(?:[a-z][a-z0-9_]*\.)+(?=[A-Z][\w$]*+(?!\())")
_LONG_CHAIN = 100  # characters; past that, the packages are left out
# These rules do so in their own `why`.
_EXPLAIN_THE_ORDER = ("shadowed-class", "shadowed-resource", "service-provider", "unreachable-jar")


def headline(finding: Finding) -> str:
    return f"{finding.severity}[{finding.rule}]: {finding.message}"


def evidence(finding: Finding, most: int | None = 3, names: Mapping[str, str] | None = None) -> Iterator[Row]:
    """What was found and why it matters. `most` is the length to which lists are cut."""
    if finding.chain:
        yield "called", _way(finding, most)
    yield from _details(finding, most)
    names = names or short_names(finding.entries)
    told = " ".join([finding.message, *(text for _, text in finding.details)])
    if any(file_name(path) not in told for path in finding.entries if not path.startswith("jrt:")):
        yield "entries", some([names[path] for path in finding.entries], most and most * 2)
    if finding.differences:
        yield from _differences(finding.differences, most)
    else:
        lists = {"broken": finding.members, "resources": finding.resources, "classes": finding.classes}
        label, listed = next(((label, listed) for label, listed in lists.items() if listed), ("", ()))
        if len(listed) > 1 or any(name not in told for name in listed if not finding.throws):
            yield label, some(_brief(listed) if most and finding.members else listed, most)
    yield from consequences(finding)


def consequences(finding: Finding) -> Iterator[Row]:
    if not finding.order_guaranteed and (finding.throws or finding.rule not in _EXPLAIN_THE_ORDER):
        yield "order", "nothing guarantees this order, so another machine may pick another winner"
    if finding.why:
        yield "why", finding.why


def differing(differences: Iterable[Difference]) -> list[Difference]:
    """First the copies whose hidden members someone may miss."""
    return sorted(differences, key=lambda copy: (not copy.only_in_hidden, not copy.only_in_winner, "$" in copy.name))


def remedy(finding: Finding, most: int | None = 3) -> Iterator[Row]:
    yield "fix", finding.fix
    if finding.recheck:
        yield "fix", _recheck(finding.recheck)
        yield from (("it adds", message) for message in finding.recheck.adds[:most])


def as_paragraph(item: Item, overview: Overview) -> str:
    """A finding in plain lines, for the formats that have one field of text."""
    finding = item.finding
    rows = [*evidence(finding, names=overview.names), *remedy(finding)]
    if overview.several:
        rows.append(("in", some(item.classpaths)))
    lines = [finding.message, *(f"{label}: {text}" for label, text in rows), *(finding.snippet or "").splitlines()]
    return "\n".join(map(inert, lines))


def _brief(members: Sequence[str]) -> list[str]:
    """`java.lang.String a.B.pad(java.util.List)` as `String B.pad(List)`. A class alone keeps its package."""
    return [_PACKAGE.sub("", member) if " " in member or "(" in member else member for member in members]


def _way(finding: Finding, most: int | None) -> str:
    """The chain is the surest that there is. If even that rests on a guess, a few calls out of many would mislead."""
    calls, is_guess = finding.chain, finding.confidence == "possible"
    if most is not None and len(calls) > most + 2:
        if is_guess:
            return f"perhaps: only a guess leads here from {_PACKAGE.sub('', calls[0])}"
        calls = (*calls[:2], f"({len(calls) - 4} more)", *calls[-2:])
    if most is not None and sum(map(len, calls)) > _LONG_CHAIN:
        calls = (calls[0], *(_PACKAGE.sub("", call) for call in calls[1:]))
    return " -> ".join(calls) + (" (by a guess)" if is_guess else "")


def _details(finding: Finding, most: int | None) -> Iterator[Row]:
    yield from (row for row in finding.details if row[0] != "via")
    paths = [row for row in finding.details if row[0] == "via"]
    shown = paths[: most and most + 1]
    yield from shown
    if len(shown) < len(paths):
        yield "via", f"and {count(len(paths) - len(shown), 'more path')}"


def _differences(differences: tuple[Difference, ...], most: int | None) -> Iterator[Row]:
    changed = differing(differences)
    shown = changed[: most and most - 1]
    for copy in shown:
        parts = {"lacks": copy.only_in_hidden, "adds": copy.only_in_winner, "differs in": copy.other_code}
        told = [
            f"{verb} {some(_brief(members) if most else members, most and 1)}"
            for verb, members in parts.items()
            if members
        ][: most and 1]
        yield "differs", f"{copy.name}: " + (f"the winner {'; '.join(told)}" if told else copy.likeness)
    if len(changed) > len(shown):
        yield "differs", f"and {count(len(changed) - len(shown), 'more class')}"


def _recheck(recheck: Recheck) -> str:
    adds = count(len(recheck.adds), "finding") if recheck.adds else "none"
    return f"(re-checked: clears {count(len(recheck.clears), 'finding')}, adds {adds})"
