"""release-mismatch, jdk-refusal and part of service-provider: failures that are no linkage error."""

from collections.abc import Iterable, Iterator
from string import Template

from cpscan.checks import service_provider
from cpscan.checks.entry_labels import binary_names, paths
from cpscan.checks.failures import chain_of
from cpscan.checks.platform_jars import fix_on_a_platform
from cpscan.model.finding import Finding
from cpscan.model.refusal import Refusal

RULES = ("release-mismatch", "jdk-refusal", "missing-class", service_provider.RULE)
# By topic: the rule, its kind if an entry point meets the refusal, and its kind if none is seen to.
_SITUATIONS = {
    "releases": ("release-mismatch", "reached", "unreached"),
    "jdk": ("jdk-refusal", "reached", "unreached"),
    "class": ("missing-class", "reached", None),
    "provider": (service_provider.RULE, "missing", None),
    "logging": (service_provider.RULE, "logging", None),
}
_SURENESS = ("certain", "likely", "possible", None)


def check(refusals: Iterable[Refusal]) -> Iterator[Finding]:
    """One finding for each fix. Where some refusals are reached, it tells of those."""
    by_fix: dict[object, list[Refusal]] = {}
    for refusal in sorted(refusals, key=lambda x: (_SURENESS.index(x.confidence), len(x.path), x.classes, x.operands)):
        by_fix.setdefault((frozenset(refusal.entries), _filled(refusal.known.fix, refusal)), []).append(refusal)
    for alike in by_fix.values():
        first = alike[0]
        rule, reached, unreached = _SITUATIONS[first.known.topic]
        if kind := reached if first.confidence else unreached:
            yield _describe([x for x in alike if bool(x.confidence) == bool(first.confidence)], rule, kind)


def _describe(refusals: list[Refusal], rule: str, kind: str) -> Finding:
    first = refusals[0]
    known = first.known
    throws = known.throws.replace("$", ".").rpartition(".")[2]
    messages = sorted({_filled(known.message, refusal) for refusal in refusals})
    more = f" (and {len(messages) - 1:,} more)" if len(messages) > 1 else ""
    used_by = [("used by", first.method)] if first.method else []
    why = "No entry point is sure to reach this, but reflection or a later change may."
    return Finding(
        rule=rule,
        kind=kind,
        message=f"{throws}: {_filled(known.message, first)}{more}",
        why="An entry point reaches this, and nothing on the way guards it." if first.confidence else why,
        fix=_fix(first),
        throws=throws,
        confidence=first.confidence or "possible",
        classes=binary_names(name for refusal in refusals for name in refusal.classes),
        entries=paths(first.entries),
        subject=" ".join([known.id, *(value for key, value in first.operands if key in ("option", "name"))]),
        chain=chain_of(first.path),
        details=(*used_by, ("cause", _filled(known.cause, first)), ("source", known.source)),
    )


def _fix(refusal: Refusal) -> str:
    """The fix for two logging jars is to remove one."""
    on_a_platform = fix_on_a_platform(refusal.entries[:2]) if refusal.known.topic == "logging" else None
    return on_a_platform or _filled(refusal.known.fix, refusal)


def _filled(text: str, refusal: Refusal) -> str:
    """`$jar` is the entry to change, `$other` the next one, and `$java` the release."""
    names = dict(zip(("jar", "other"), (entry.name for entry in refusal.entries)))
    return Template(text).safe_substitute(names | dict(refusal.operands), java=refusal.entries[0].java_release)
