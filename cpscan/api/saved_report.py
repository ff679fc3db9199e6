"""A report that `scan --format json` wrote, read back."""

import json
import os
import re
import tarfile
import zipfile
from typing import NamedTuple

from msgspec import Struct, ValidationError, convert

from cpscan.gate.catalogue import catalogue, described
from cpscan.gate.policy import Policy
from cpscan.inputs.text import read_text
from cpscan.model.errors import InputError
from cpscan.model.finding import Severity
from cpscan.model.report import Classpath
from cpscan.model.request import Request
from cpscan.model.verdict import FailOn, Report, Settings, is_unread, without_findings

_SCHEMA = 1
_SIGN = re.compile(r'"classpaths"\s*:')


class _SetAside(Struct):
    fingerprint: str
    severity: Severity


class _Scan(Struct):
    fail_on: FailOn
    classpaths: tuple[Classpath, ...]
    suppressed: tuple[_SetAside, ...]


class Saved(NamedTuple):
    report: Report
    set_aside: frozenset[tuple[str, Severity]]  # fingerprint and severity of what a baseline or an ignore held back


def read_saved(request: Request, settings: Settings, policy: Policy) -> Saved | None:
    """None unless the request's one input is a saved report. Its findings keep the severities that they were given."""
    path = request.inputs[0] if len(request.inputs) == 1 else ""
    if not os.path.isfile(path) or not os.access(path, os.R_OK) or zipfile.is_zipfile(path) or tarfile.is_tarfile(path):
        return None
    text = read_text(path)
    if not _SIGN.search(text):
        return None
    if settings.packs:
        raise InputError(f"the findings in {path} have their severities; give --pack to the scan that writes it")
    scan = _decoded(text, path)
    report = Report(
        classpaths=scan.classpaths,
        fail_on=settings.fail_on or (policy.fail_on if scan.fail_on == "never" else scan.fail_on),
        rules=tuple(described(rule, policy.levels) for rule in catalogue()),
    )
    if settings.rules:
        report = without_findings(report, lambda x: x.rule not in settings.rules and not is_unread(x))
    if unknown := {finding.rule for finding in report.findings} - catalogue().keys():
        raise InputError(f"{path} has findings of the rule {min(unknown)}, which this cpscan does not know")
    return Saved(report, frozenset((held.fingerprint, held.severity) for held in scan.suppressed))


def _decoded(text: str, path: str) -> _Scan:
    try:
        data = json.loads(text)
        if isinstance(data, dict) and data.get("schema") != _SCHEMA:
            raise InputError(f"{path}: this cpscan reads reports of schema {_SCHEMA}, not {data.get('schema')!r}")
        return convert(data, _Scan)
    except (ValueError, ValidationError, RecursionError) as error:
        raise InputError(f"{path} is not a whole report of `cpscan scan --format json`: {error}") from None
