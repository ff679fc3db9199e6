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
    platform = _only_provided(entries)
    of_java_8 = {entry.path for entry in entries if entry.jdk}
    for finding in findings:
        if finding.rule == version_conflict.RULE and not platform.isdisjoint(finding.entries):
            continue  # a bundled library has no version left; where its classes differ, `shadowed-class` says so
        jars = {path for path in finding.entries if not path.startswith("jrt:")} - of_java_8
        if finding.rule == broken_entry.RULE or not jars or not platform.issuperset(jars):
            yield finding
        elif finding.throws and finding.kind in _PREDICTED and not _needs_a_launch_option(finding, platform):
            if finding.confidence == "certain" and finding.order_guaranteed:
                yield finding
            elif finding.confidence != "possible":
                yield _as_warning(finding)


def _only_provided(entries: Sequence[LoaderEntry]) -> set[str]:
    return {x.path for x in entries if is_provided(x)} - {x.path for x in entries if not is_provided(x)}


def _needs_a_launch_option(finding: Finding, platform: set[str]) -> bool:
    """The platform starts the JVM, and opens the packages of the JDK that its own jars use, as `spark-submit` does."""
    is_with_the_jdk = not platform.issuperset(finding.entries)
    return finding.throws == "InaccessibleObjectException" or (finding.rule == "illegal-access" and is_with_the_jdk)


def _as_warning(finding: Finding) -> Finding:
    why = "It lies wholly within the platform, and nothing shows that this job meets it."
    return replace(finding, kind=_PREDICTED[finding.kind], why=why)
