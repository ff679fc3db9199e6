"""JSON, as reports/schema.json describes it."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec

from cpscan.model.report import Classpath
from cpscan.model.verdict import Diff, Report
from cpscan.output.digest import Digest

SCHEMA = 1


def document(value: object) -> str:
    """Pure ASCII, so that no locale garbles it and no terminal acts on it."""
    try:
        return msgspec.json.format(msgspec.json.encode(value)).decode("ascii") + "\n"
    except UnicodeError:  # msgspec is ten times as fast, but can neither escape nor take a lone surrogate
        return json.dumps(msgspec.to_builtins(value), indent=2) + "\n"


def scan(report: Report) -> str:
    return document(
        {
            "schema": SCHEMA,
            "passed": report.passed,
            "fail_on": report.fail_on,
            "classpaths": report.classpaths,
            "suppressed": _suppressed(report),
            "fixed": report.fixed,
            "notices": report.notices,
        }
    )


def _suppressed(report: Report) -> list[dict[str, Any]]:
    return [
        {"classpath": held.classpath, "by": held.by, "reason": held.reason}
        | {name: getattr(held.finding, name) for name in ("rule", "severity", "message", "fingerprint")}
        for held in report.suppressed
    ]


def tree(classpaths: Sequence[Classpath]) -> str:
    fields = [name for name in Classpath.__struct_fields__ if name != "findings"]
    return document(
        {"schema": SCHEMA, "classpaths": [{name: getattr(cp, name) for name in fields} for cp in classpaths]}
    )


def diff(change: Diff) -> str:
    def findings(report: Report) -> list[dict[str, Any]]:
        return [msgspec.structs.asdict(item.finding) | {"classpaths": item.classpaths} for item in Digest(report).items]

    changed = {"jars": change.jars, "winners": change.winners}
    return document(
        {
            "schema": SCHEMA,
            "passed": change.passed,
            **changed,
            "new": findings(change.new),
            "fixed": findings(change.old),
        }
    )
