"""The formats. Each turns a result into a string, and leaves the writing to its caller."""

from importlib import import_module
from typing import Literal, get_args

from cpscan.model.errors import InputError
from cpscan.model.verdict import Report

Format = Literal["text", "json", "sarif", "junit", "github", "gitlab", "markdown", "html"]
FORMATS: tuple[Format, ...] = get_args(Format)


def render(report: Report, format: Format = "text") -> str:
    """A scan's report in one of the formats: the module of that name, whose `scan` is loaded only when needed."""
    if format not in FORMATS:
        raise InputError(f"unknown format '{format}'; the valid ones are {', '.join(FORMATS)}")
    document: str = import_module(f"{__name__}.{format}").scan(report)
    return document
