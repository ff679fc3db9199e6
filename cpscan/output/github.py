"""Annotations as GitHub Actions workflow commands. A step shows ten of each level, so gaps lead the warnings."""

from cpscan.model.gap import Gap
from cpscan.model.verdict import Report
from cpscan.output.display import clipped, inert
from cpscan.output.evidence import as_paragraph
from cpscan.output.overview import Item, Overview
from cpscan.output.places import place
from cpscan.output.style import page

_LEVELS = {"error": "error", "warning": "warning", "info": "notice"}
_LONGEST = 4096
_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def scan(report: Report) -> str:
    overview = Overview(report)
    errors = [_annotation(item, overview) for item in overview.items if item.finding.severity == "error"]
    others = [_annotation(item, overview) for item in overview.items if item.finding.severity != "error"]
    return page([*errors, *map(_gap_annotation, overview.gaps), *others])


def _gap_annotation(gap: Gap) -> str:
    return f"::warning title=gap[{gap.kind}]::{clipped(inert(gap.message), _LONGEST).translate(_MESSAGE)}"


def _annotation(item: Item, overview: Overview) -> str:
    location = place(item, overview)
    properties = f"file={inert(location.path).translate(_PROPERTY)},line={location.line},title={item.finding.rule}"
    message = clipped(as_paragraph(item, overview), _LONGEST).translate(_MESSAGE)
    return f"::{_LEVELS[item.finding.severity]} {properties}::{message}"
