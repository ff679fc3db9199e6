"""From an error that a JVM threw to its cause."""

import os
import re

from msgspec import structs

from cpscan.api.diagnosis import diagnose
from cpscan.api.gaps import refuse_blocking_gaps
from cpscan.api.listing import classpath_of
from cpscan.api.queries import Path, Target, prepare
from cpscan.inputs.text import read_text
from cpscan.model.errors import InputError
from cpscan.model.finding import Finding
from cpscan.model.identity import Artifacts
from cpscan.model.report import Explanation
from cpscan.model.secrets import redact
from cpscan.model.verdict import DEFAULTS, Settings, entries_of


def explain(error: Path, target: Target = (), settings: Settings = DEFAULTS) -> list[Explanation]:
    """Diagnose each linkage error in `error`: its text, a log file, or `-` for standard input."""
    session, policy = prepare(target, settings)
    text = os.fspath(error)
    if text == "-" and "-" in session.request.inputs + session.request.provided:
        raise InputError("standard input can hold the error or the classpath, but not both")
    if text == "-" or os.path.exists(text) or isinstance(error, os.PathLike):
        text = read_text(text)
    elif not re.search(r"Error|Exception|\s", text):
        raise InputError(f"{text} is neither a file nor the text of an error")
    refuse_blocking_gaps(session.launches)  # the cause may lie in what was not read
    if not (diagnoses := diagnose(session, text, policy.knowledge)):
        raise InputError("found no linkage error to explain, such as NoSuchMethodError or NoClassDefFoundError")
    session.warn_of_skipped_entries()
    entries = (entries_of(classpath_of(engine)) for engine in session.engines)
    artifacts = Artifacts(dict(pair for some in entries for pair in some.items()))
    explanations = []
    for explanation in map(_without_secrets, diagnoses):
        graded = (structs.replace(finding, severity=policy.grade(finding)) for finding in explanation.findings)
        explanations.append(structs.replace(explanation, findings=tuple(artifacts.fingerprinted(graded))))
    return explanations


def _without_secrets(explanation: Explanation) -> Explanation:
    """The words of an error and of its cause are repeated, and a program may have put anything in them."""

    def redacted(finding: Finding) -> Finding:
        details = tuple((label, redact(text)) for label, text in finding.details)
        return structs.replace(finding, message=redact(finding.message), why=redact(finding.why), details=details)

    error, verdict = redact(explanation.error), redact(explanation.verdict)
    return structs.replace(
        explanation, error=error, verdict=verdict, findings=tuple(map(redacted, explanation.findings))
    )
