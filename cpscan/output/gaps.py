"""The wording of what went unchecked."""

from collections import Counter
from collections.abc import Sequence

from msgspec import structs

from cpscan.model.gap import Gap
from cpscan.model.phrases import some
from cpscan.model.report import Classpath
from cpscan.output.style import PLAIN, Style

# A blocking gap has no phrase, since it leaves no verdict.
_UNCHECKED = {
    "no-jdk": "the target JDK's own classes",
    "jdk-internals": "the target JDK's internal classes",
    "no-entry-point": "what runs (no entry point)",
    "stale-classes": "edits since the last build",
    "installed-sibling": "the current code of sibling modules",
    "estimated-order": "the real order of the jars",
    "incomplete-report": "what the input does not list",
    "unknown-loader": "what unknown loaders add",
    "unread-files": "code that is on no path",
    "merged-jar": "duplicates inside an uber-jar",
}


def merged_gaps(classpaths: Sequence[Classpath]) -> list[Gap]:
    """Each gap once. Its message names its modules, unless all have it."""
    holders: dict[Gap, list[str]] = {}
    for classpath in classpaths:
        for gap in classpath.gaps:
            holders.setdefault(gap, []).append(classpath.name)
    return [
        gap if len(names) >= len(classpaths) else structs.replace(gap, message=f"{some(names)}: {gap.message}")
        for gap, names in holders.items()
    ]


def gap_lines(gaps: Sequence[Gap], style: Style = PLAIN) -> list[str]:
    return [line for gap in gaps for line in style.headed(f"gap[{gap.kind}]", "warning", gap.message)]


def gap_keys(gaps: Sequence[Gap]) -> dict[str, Gap]:
    """Each gap under a name that is unique, and the same on every machine."""
    numbers: Counter[str] = Counter()
    keyed = {}
    for gap in gaps:
        numbers[gap.kind] += 1
        keyed[gap.kind if numbers[gap.kind] == 1 else f"{gap.kind}-{numbers[gap.kind]}"] = gap
    return keyed


def not_checked(gaps: Sequence[Gap]) -> str:
    """The end of the verdict's line."""
    phrases = dict.fromkeys(_UNCHECKED[gap.kind] for gap in gaps)
    return f". Not checked: {'; '.join(phrases)}" if phrases else ""
