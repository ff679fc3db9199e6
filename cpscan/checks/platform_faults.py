"""A merged job is judged against its platform, and the platform is not judged against itself.

A cluster's jars have clashes of their own, which were tested together, and which no job's build can change.
"""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from cpscan.checks import broken_entry, version_conflict
from cpscan.checks.platform_jars import is_provided
from cpscan.model.entry import LoaderEntry
from cpscan.model.finding import Finding

_PREDICTED = {"reached": "unreached", "broken": "latent"}  # each with the kind that is only a warning


def excused(findings: Iterable[Finding], entries: Sequence[LoaderEntry]) -> Iterator[Finding]:
    platform = {entry.path for entry in entries if is_provided(entry)}
    platform -= {entry.path for entry in entries if not is_provided(entry)}
    for finding in findings:
        if finding.rule == version_conflict.RULE and not platform.isdisjoint(finding.entries):
            continue  # a bundled library has no version left; where its classes differ, `shadowed-class` says so
        if finding.rule == broken_entry.RULE or not finding.entries or not platform.issuperset(finding.entries):
            yield finding
        elif finding.throws and finding.kind in _PREDICTED:
            yield finding if finding.confidence != "possible" and finding.order_guaranteed else _as_warning(finding)


def _as_warning(finding: Finding) -> Finding:
    why = "It lies wholly within the platform, and nothing shows that this job meets it."
    return replace(finding, kind=_PREDICTED[finding.kind], why=why)
