"""One HTML file that works offline."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from cpscan.model.finding import DependencyPath, Severity
from cpscan.model.phrases import count, size, some
from cpscan.model.plan import Plan
from cpscan.model.verdict import Report, is_predicted
from cpscan.output import display, evidence, plans
from cpscan.output.overlaps import overlaps
from cpscan.output.overview import Overview, jdks
from cpscan.output.places import repository_path
from cpscan.output.search_order import runs, search_orders

_TEMPLATES = Path(__file__).with_name("templates")

Tree = dict[tuple[str, str | None], "Tree"]  # by step, and the version that it lost to


def scan(report: Report) -> str:
    overview, plan = Overview(report), plans.plan_in(report)
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"counted": count, "size": size, "some": some, "tree": _tree, "relative": repository_path}
    environment.filters["named"] = overview.names.__getitem__
    environment.tests["module"] = lambda path: path.startswith("jrt:")
    style, script = ((_TEMPLATES / name).read_text("utf-8") for name in ("report.css", "report.js"))
    return environment.get_template("report.html").render(
        overview=overview,
        report=report,
        causes=overview.causes(overview.items),
        severities=Counter(item.finding.severity for item in overview.items),
        rules={item.finding.rule for item in overview.items},
        overlaps=list(overlaps(overview)),
        search_orders=search_orders,
        runs=runs,
        worst=_worst_by_entry(overview),
        ids={path: number for number, path in enumerate(overview.names)},
        evidence=evidence,
        plans=plans,
        plan=plan,
        plan_rows=_plan_rows(plan) if plan else (),
        is_predicted=is_predicted,
        jdks=jdks,
        style=Markup(style),
        script=Markup(script),
        # Only these two may run, whatever a jar's names hold.
        security=f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'",
    )


def _shown(value: object) -> object:
    return display.inert(value) if type(value) is str else value


def _plan_rows(plan: Plan) -> Iterable[tuple[evidence.Row, str | None]]:
    """The rows start with the steps, and each step has its snippet beside it."""
    return zip_longest(plans.rows(plan, None), (step.snippet for step in plan.steps))


def _tree(paths: Iterable[DependencyPath]) -> Tree:
    """Paths that start alike share a branch."""
    root: Tree = {}
    for path in paths:
        branch = root
        for step in path.steps[:-1]:
            branch = branch.setdefault((step, None), {})
        branch.setdefault((path.steps[-1], path.lost_to), {})
    return root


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
