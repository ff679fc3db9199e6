"""`explain`: a diagnosis of each distinct error in a text."""

from cpscan.audit.session import Session
from cpscan.binary.names import binary_name
from cpscan.checks.reported import NOT_INITIALISED, findings_for
from cpscan.checks.subject import Subject
from cpscan.delegation.defining import NO_CLASS_DEF, NOT_FOUND
from cpscan.inputs.stack_traces import ReportedError, reported_errors
from cpscan.model.finding import Finding
from cpscan.model.knowledge import Knowledge
from cpscan.model.report import Explanation


def diagnose(session: Session, text: str, knowledge: Knowledge) -> list[Explanation]:
    errors: dict[str, list[ReportedError]] = {}
    missing = set()
    for error in reported_errors(text):
        # A NoClassDefFoundError comes with the ClassNotFoundException that caused it.
        if error.throws == NO_CLASS_DEF:
            missing.add(binary_name(error.message))
        if error.throws != NOT_FOUND or error.message not in missing:
            errors.setdefault(str(error), []).append(error)
    subjects = [session.subject(engine, knowledge) for engine in session.engines] if errors else []
    return [_explain(subjects, max(same, key=lambda error: len(error.frames)), len(same)) for same in errors.values()]


def _explain(subjects: list[Subject], error: ReportedError, count: int) -> Explanation:
    # In a build of many modules, only those that hold the failing code can have thrown it.
    running = [x for x in subjects if any(_holds(x, name) for name, _ in error.frames)] or subjects
    findings: dict[tuple[str, tuple[str, ...]], Finding] = {}
    for subject in running:
        for finding in findings_for(subject, error):
            findings.setdefault((finding.message, finding.entries), _advised(finding, subject))
    if findings:
        verdict = "this classpath produces that error"
    elif error.message.startswith(NOT_INITIALISED):
        verdict = "its initialiser failed earlier, for no reason that this classpath shows; look for the first error in the log"
    else:
        verdict = f"this classpath cannot produce that error{_what_loads(running[0], error)}; the JVM ran with another classpath or JDK"
    return Explanation(error=str(error), count=count, verdict=verdict, findings=tuple(findings.values()))


def _holds(subject: Subject, name: str) -> bool:
    return any(place.entry.has_class(name) for place in subject.engine.places)


def _advised(finding: Finding, subject: Subject) -> Finding:
    from cpscan.audit.advice import advise

    return advise(finding, subject.launch) if subject.launch.build else finding


def _what_loads(subject: Subject, error: ReportedError) -> str:
    engine = subject.engine
    places = ((name, engine.find(engine.loader(None), name)) for name in error.classes)
    return next((f" ({binary_name(name)} comes from {place.name})" for name, place in places if place), "")
