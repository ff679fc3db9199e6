"""GitLab Code Quality."""

from typing import Any

from cpscan.model.gap import Gap
from cpscan.model.phrases import some
from cpscan.model.verdict import Report, is_predicted
from cpscan.output.display import inert
from cpscan.output.gaps import gap_keys
from cpscan.output.json import document
from cpscan.output.overview import Item, Overview
from cpscan.output.places import NO_FILE, place

_SEVERITIES = {"error": "major", "warning": "minor", "info": "info"}


def scan(report: Report) -> str:
    overview = Overview(report)
    gaps = [_gap_issue(key, gap) for key, gap in gap_keys(overview.gaps).items()]
    return document([*(_issue(item, overview) for item in overview.items), *gaps])


def _gap_issue(key: str, gap: Gap) -> dict[str, Any]:
    return {
        "description": inert(f"Not checked: {gap.message}"),
        "check_name": f"gap[{gap.kind}]",
        "fingerprint": f"gap-{key}",
        "severity": "info",
        "location": {"path": NO_FILE, "lines": {"begin": 1}},
    }


def _issue(item: Item, overview: Overview) -> dict[str, Any]:
    finding, location = item.finding, place(item, overview)
    crashes = finding.severity == "error" and is_predicted(finding)
    # GitLab shows this one line and nothing else, and the JVM's words for a failure name no jar.
    names = [overview.names[path] for path in finding.entries]
    jars = f" ({some(names)})" if names and finding.members else ""
    return {
        "description": inert(f"{finding.message}{jars}. Fix: {finding.fix}"),
        "check_name": finding.rule,
        "fingerprint": item.key,
        "severity": "critical" if crashes else _SEVERITIES[finding.severity],
        "location": {"path": inert(location.path), "lines": {"begin": location.line}},
    }
