"""JSON, as reports/schema.json describes it."""

import json
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from cpscan.model.finding import Severity
from cpscan.model.plan import Fix
from cpscan.model.report import Classpath, LoaderInfo
from cpscan.model.verdict import Diff, FailOn, Fixed, Report
from cpscan.output.changes import diff_gaps
from cpscan.output.overview import Overview

SCHEMA: Literal[1] = 1
_READ_BY_NO_ONE = 10_000  # items in a list that is not worth indenting


class SetAside(Struct):
    """A finding that an ignore or the baseline holds back."""

    classpath: str
    by: Literal["ignore", "baseline"]
    reason: str
    rule: str
    severity: Severity
    message: str
    fingerprint: str


class Scan(Struct):
    """What `cpscan scan --format json` prints. Within one `schema` number, keys are only ever added."""

    schema: Literal[1]
    passed: bool
    fail_on: FailOn
    classpaths: Sequence[Classpath]
    suppressed: Sequence[SetAside]
    fixed: Sequence[Fixed]
    notices: Sequence[str]


def document(value: object) -> str:
    """Pure ASCII, so that no locale garbles it and no terminal acts on it."""
    indent = None if isinstance(value, list) and len(value) > _READ_BY_NO_ONE else 2
    try:
        data = msgspec.json.encode(value)
        return (msgspec.json.format(data, indent=indent) if indent else data).decode("ascii") + "\n"
    except UnicodeError:  # msgspec is ten times as fast, but can neither escape nor take a lone surrogate
        return json.dumps(msgspec.to_builtins(value), indent=indent) + "\n"


def _apart(classpaths: Sequence[Classpath]) -> list[Classpath]:
    """The app loader also defines the JDK's tools. They are left out, so that its entries are the user's own."""

    def trimmed(loader: LoaderInfo) -> LoaderInfo:
        return replace(loader, entries=tuple(x for x in loader.entries if not (x.jdk and loader.name == "app")))

    return [replace(classpath, loaders=tuple(map(trimmed, classpath.loaders))) for classpath in classpaths]


def scan(report: Report) -> str:
    suppressed = [
        SetAside(held.classpath, held.by, held.reason, found.rule, found.severity, found.message, found.fingerprint)
        for held in report.suppressed
        for found in [held.finding]
    ]
    return document(
        Scan(SCHEMA, report.passed, report.fail_on, _apart(report.classpaths), suppressed, report.fixed, report.notices)
    )


def fix(result: Fix) -> str:
    return document({"schema": SCHEMA, "passed": result.passed, **msgspec.structs.asdict(result)})


def tree(classpaths: Sequence[Classpath]) -> str:
    fields = [name for name in Classpath.__struct_fields__ if name not in ("findings", "plan")]
    return document(
        {"schema": SCHEMA, "classpaths": [{name: getattr(cp, name) for name in fields} for cp in _apart(classpaths)]}
    )


def diff(change: Diff) -> str:
    def findings(report: Report) -> list[dict[str, Any]]:
        return [
            msgspec.structs.asdict(item.finding) | {"classpaths": item.classpaths} for item in Overview(report).items
        ]

    changed = {"jars": change.jars, "winners": change.winners}
    return document(
        {
            "schema": SCHEMA,
            "passed": change.passed,
            **changed,
            "new": findings(change.new),
            "fixed": findings(change.old),
            "gaps": diff_gaps(change),
            "notices": change.new.notices,
        }
    )
