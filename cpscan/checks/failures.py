"""Failures with one cause into a finding: the error, the way to it, the copy that loads, the cause and the fix."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TYPE_CHECKING

from cpscan.analysis.analysis import Analysis
from cpscan.checks.causes import find_cause
from cpscan.checks.entry_labels import binary_names, paths, position
from cpscan.formats.names import binary_name
from cpscan.model.finding import Finding, Remedy
from cpscan.model.words import count

if TYPE_CHECKING:
    from cpscan.analysis.failure import Failure

_WHY = {
    "reached": "An entry point reaches this, and nothing on the way guards it.",
    "unreached": "No entry point is seen to reach this, but reflection or a later change may.",
    "optional": "The code guards it, or it belongs to a feature that nothing is seen to use.",
}
_NO_ENTRY_POINT = "With no entry point, it is not known whether this code runs."


def groups(failures: Iterable["Failure"], key: Callable[["Failure"], Hashable]) -> Iterator[list["Failure"]]:
    """Each group has its surest failure first."""
    found: dict[Hashable, list[Failure]] = {}
    for failure in failures:
        found.setdefault(key(failure), []).append(failure)
    for group in found.values():
        yield sorted(group, key=lambda x: (x.level, x.culprit, x.member, x.referrer))


def describe(
    analysis: Analysis,
    group: list["Failure"],
    rule: str,
    kind: str,
    *,
    about: str = "",
    fix: str = "",
    remedies: tuple[Remedy, ...] = (),
) -> Finding:
    linker, first = analysis.linker, group[0]
    if first.status == "reached":
        first = min((x for x in group[:50] if x.level == first.level), key=lambda x: len(linker.reach.chain(x.site)))
    broken = sorted({failure.member or binary_name(failure.culprit) for failure in group})
    cause = find_cause(analysis, first)
    more = f" (and {len(broken) - 1:,} more)" if len(broken) > 1 else ""
    details = [("while", first.stage)] if first.stage else []
    chain = linker.calls_to(first.site) if first.status == "reached" else ()
    if first.place and (first.referrer != first.culprit or first.member):
        user = (
            binary_name(first.referrer)
            if first.site < 0 or first.stage
            else linker.table.method_name(linker.table.method_of(first.site))
        )
        others = len({failure.referrer for failure in group}) - 1
        details.append(
            ("used by", f"{user} in {first.place.name}" + f" and {count(others, 'other class')}" * bool(others))
        )
    if first.holder and not first.missing and not first.instead_of:
        loaded = first.culprit if first.holder.entry.has_class(first.culprit) else first.via
        details.append(("loads", f"{binary_name(loaded)} from {position(first.holder.info)}"))
    places = [first.holder, *cause.places, first.other, *(failure.place for failure in group)]
    return Finding(
        rule=rule,
        kind=kind,
        message=f"{first.throws}: {first.message}{more}",
        why=_WHY[first.status] if linker.entry_points.exist or first.status == "optional" else _NO_ENTRY_POINT,
        fix=fix or cause.fix,
        throws=first.throws if first.status != "optional" else None,
        classes=binary_names(name for x in group for name in (x.culprit, x.referrer, x.via, x.service)),
        entries=paths(place.info for place in places if place),
        order_guaranteed=cause.order_guaranteed,
        subject=about or first.throws,
        members=tuple(broken),
        chain=chain,
        details=(*details, *cause.details),
        remedies=remedies or (cause.remedies if first.status != "optional" else ()),
    )
