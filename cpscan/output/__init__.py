"""The formats. Each turns a result into a string, and leaves the writing to its caller."""

from importlib import import_module
from typing import Literal, get_args

from cpscan.model.errors import InputError
from cpscan.model.verdict import Report, without_findings
from cpscan.output.style import Style

Format = Literal["text", "json", "sarif", "junit", "github", "gitlab", "markdown", "html"]
FORMATS: tuple[Format, ...] = get_args(Format)
# These services list each result as an alert to deal with, and cannot fold the harmless ones away.
_ALERTS = ("sarif", "gitlab")


def render(report: Report, format: Format = "text", *, verbose: bool = False) -> str:
    """A scan's report in one of the formats. `verbose` adds the `info` findings to those that leave them out."""
    if format not in FORMATS:
        raise InputError(f"unknown format '{format}'; the valid ones are {', '.join(FORMATS)}")
    if format in _ALERTS and not verbose and report.fail_on != "info":
        report = without_findings(report, lambda finding: finding.severity == "info")
    writer = import_module(f"{__name__}.{format}")  # loaded only when needed
    document: str = writer.scan(report, Style(verbose=verbose)) if format == "text" else writer.scan(report)
    return document
