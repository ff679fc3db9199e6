"""`explain`: a diagnosis of each distinct error in a text."""

import re

from cpscan.analysis.analysis import Analysis
from cpscan.api.session import Session
from cpscan.diagnosis.reflective_errors import NOT_INITIALISED
from cpscan.diagnosis.refused import reported_refusals
from cpscan.diagnosis.reported import findings_for
from cpscan.diagnosis.stack_traces import ReportedError, reported_errors
from cpscan.fixes.advice import Advisor
from cpscan.formats.names import binary_name
from cpscan.loading.defining import NO_CLASS_DEF, NOT_FOUND
from cpscan.model.finding import Finding
from cpscan.model.knowledge import Knowledge
from cpscan.model.report import Explanation

_OF_LINKING = re.compile(r"^java\.lang\.(\w+Error|(ClassNotFound|IllegalAccess|Instantiation|NoSuchMethod)Exception)")


def diagnose(session: Session, text: str, knowledge: Knowledge) -> list[Explanation]:
    errors: dict[str, list[ReportedError]] = {}
    missing = set()
    for error in reported_errors(text):
        # A NoClassDefFoundError comes with the ClassNotFoundException that caused it.
        if error.throws == NO_CLASS_DEF:
            missing.add(binary_name(error.message))
        if error.throws != NOT_FOUND or error.message not in missing:
            errors.setdefault(str(error), []).append(error)
    linkage_errors = set(errors)
    for error in reported_refusals(text, knowledge.refusals):
        if str(error) not in linkage_errors:
            errors.setdefault(str(error), []).append(error)
    analyses = [session.analysis(engine, knowledge) for engine in session.engines] if errors else []
    return [_explain(analyses, max(same, key=lambda error: len(error.frames)), len(same)) for same in errors.values()]


def _explain(analyses: list[Analysis], error: ReportedError, count: int) -> Explanation:
    # In a build of many modules, only those that hold the failing code can have thrown it.
    running = [x for x in analyses if any(_holds(x, name) for name, _ in error.frames)] or analyses
    findings: dict[tuple[str, tuple[str, ...]], Finding] = {}
    for analysis in running:
        advisor = Advisor(analysis.launch)
        for finding in _findings(analysis, error):
            findings.setdefault((finding.message, finding.entries), advisor.advise(finding))
    verdict = "this classpath produces that error" if findings else _why_not(running[0], error)
    return Explanation(error=str(error), count=count, verdict=verdict, findings=tuple(findings.values()))


def _findings(analysis: Analysis, error: ReportedError) -> list[Finding]:
    """ServiceLoader wraps what a provider throws, so its error is explained by its cause."""
    causes = reported_errors(error.cause) if error.throws == "ServiceConfigurationError" else ()
    return next(filter(None, (findings_for(analysis, x) for x in (error, *causes))), [])


def _why_not(analysis: Analysis, error: ReportedError) -> str:
    if error.message.startswith(NOT_INITIALISED):
        return (
            "its initialiser failed earlier, for no reason that this classpath shows; "
            "look for the first error in the log"
        )
    reason = "the JVM ran with another classpath or JDK"
    if error.throws == "ClassCastException" and len(set(error.cast)) > 1:
        reason = "its two classes have different names, so look for a wrong cast in the code"
    elif error.throws == "ServiceConfigurationError" and error.cause and not _OF_LINKING.search(error.cause):
        reason = f"the provider's own code threw {error.cause}"
    return f"this classpath cannot produce that error{_what_loads(analysis, error)}; {reason}"


def _holds(analysis: Analysis, name: str) -> bool:
    return any(place.entry.has_class(name) for place in analysis.engine.places)


def _what_loads(analysis: Analysis, error: ReportedError) -> str:
    engine = analysis.engine
    places = ((name, engine.find(engine.loader(None), name)) for name in error.classes)
    return next((f" ({binary_name(name)} comes from {place.name})" for name, place in places if place), "")
