"""One HTML file that works offline."""

import base64
import hashlib
from collections import Counter
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from cpscan.model.finding import Severity
from cpscan.model.verdict import Report, is_predicted
from cpscan.model.words import count, size, some
from cpscan.output import display, evidence, plans
from cpscan.output.overlaps import picture
from cpscan.output.overview import Overview, jdks
from cpscan.output.places import place

_TEMPLATES = Path(__file__).with_name("templates")


def scan(report: Report) -> str:
    overview = Overview(report)
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"counted": count, "size": size, "clipped": display.clipped, "some": some}
    environment.tests["module"] = lambda path: path.startswith("jrt:")
    style, script = ((_TEMPLATES / name).read_text("utf-8") for name in ("report.css", "report.js"))
    return environment.get_template("report.html").render(
        overview=overview,
        report=report,
        causes=overview.causes(overview.items),
        severities=Counter(item.finding.severity for item in overview.items),
        rules=Counter(item.finding.rule for item in overview.items),
        overlaps=picture(overview.items),
        worst=_worst_by_entry(overview),
        ids={path: number for number, path in enumerate(overview.names)},
        evidence=evidence,
        plans=plans,
        plan=plans.plan_in(report),
        is_predicted=is_predicted,
        place=place,
        jdks=jdks,
        style=Markup(style),
        script=Markup(script),
        # Only these two may run, whatever a jar's names hold.
        security=f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'",
    )


def _shown(value: object) -> object:
    return display.inert(value) if type(value) is str else value


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _worst_by_entry(overview: Overview) -> dict[tuple[str, str], Severity]:
    """By classpath and entry."""
    return {
        (name, path): item.finding.severity
        for item in reversed(overview.items)
        for name in item.classpaths
        for path in item.finding.entries
    }
