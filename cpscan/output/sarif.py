"""SARIF 2.1.0, within what GitHub code scanning demands."""

from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from cpscan.model.gap import Gap
from cpscan.model.verdict import Report, RuleInfo
from cpscan.output.display import inert
from cpscan.output.evidence import as_paragraph
from cpscan.output.json import document
from cpscan.output.overview import Item, Overview
from cpscan.output.places import place

_LEVELS = {"error": "error", "warning": "warning", "info": "note", "off": "none"}
_MOST_RESULTS = 25_000  # GitHub rejects a run with more


def scan(report: Report) -> str:
    overview = Overview(report)
    run = {
        "tool": {"driver": {"name": "cpscan", "version": version("cpscan"), "rules": list(map(_rule, report.rules))}},
        "invocations": [
            {
                "executionSuccessful": True,
                "toolExecutionNotifications": [
                    *map(_notification, overview.gaps),
                    *({"level": "note", "message": _text(inert(notice))} for notice in report.notices),
                ],
            }
        ],
        "results": [_result(item, overview) for item in overview.items[:_MOST_RESULTS]],
    }
    return document({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _notification(gap: Gap) -> dict[str, Any]:
    return {"level": "warning", "descriptor": {"id": gap.kind}, "message": _text(inert(gap.message))}


def _text(text: str) -> dict[str, str]:
    """In a SARIF message, `{0}` is a placeholder and `[a](b)` a link."""
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _rule(rule: RuleInfo) -> dict[str, Any]:
    levels = {kind.severity for kind in rule.kinds}
    parts = f"{rule.what} {rule.why}", f"Example: {rule.example}", f"Fix: {rule.fix}"
    return {
        "id": rule.id,
        "name": rule.id.title().replace("-", ""),
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.what},
        "help": {"text": "\n".join(parts), "markdown": "\n\n".join(parts)},
        "defaultConfiguration": {"level": next(level for name, level in _LEVELS.items() if name in levels)},
    }


def _result(item: Item, overview: Overview) -> dict[str, Any]:
    location = place(item, overview)
    region = {"startLine": location.line, "startColumn": 1, "endLine": location.line, "endColumn": 2}
    uri = quote(location.path, errors="surrogateescape")
    return {
        "ruleId": item.finding.rule,
        "level": _LEVELS[item.finding.severity],
        "message": _text(as_paragraph(item, overview)),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        # The only key that GitHub reads. Its own hash of the line could not tell the findings of one line apart.
        "partialFingerprints": {"primaryLocationLineHash": item.key},
    }
