"""Running the checks on each classpath."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from cpscan.api import gaps
from cpscan.api.listing import classpath_of
from cpscan.api.session import Session
from cpscan.checks.registry import reads_all_classes, run_checks
from cpscan.fixes.rechecking import Rechecker
from cpscan.gate.policy import Policy
from cpscan.loading.engine import Engine
from cpscan.model.finding import Finding
from cpscan.model.knowledge import Knowledge
from cpscan.model.report import Classpath
from cpscan.store.workers import run_jobs, start_method


class _Result(NamedTuple):
    findings: list[Finding]
    entered: bool | None  # whether there is an entry point; None if there is no entry, or no rule needed one


class _Scan(NamedTuple):
    session: Session
    engines: Sequence[Engine]
    knowledge: Knowledge
    rules: Collection[str]

    def check(self, engine: Engine) -> _Result:
        subject = self.session.subject(engine, self.knowledge)
        findings = run_checks(subject, self.rules)
        return _Result(findings, subject.linker.entry_points.exist if subject.is_linked and engine.places else None)


def analyse(session: Session, policy: Policy, rules: Collection[str], *, check_fixes: bool = False) -> list[Classpath]:
    """Raises GapError where the application itself went unread."""
    engines = _engines(session)
    scan = _Scan(session, engines, policy.knowledge, rules)
    if reads_all_classes(rules):
        session.library.load(place.entry for engine in engines for place in engine.places)
    # The first classpath does the work that the others share. A forked worker inherits it; a spawned one would not.
    results = [scan.check(engine) for engine in engines[:1]]
    rest = range(1, len(engines))
    results += run_jobs(_check, scan, rest) if start_method() == "fork" else (_check(scan, n) for n in rest)

    findings = [finding for result in results for finding in result.findings]
    gaps.refuse_if_no_class(engines, findings)
    if policy.needs_entry_point and {result.entered for result in results} - {None} == {False}:
        gaps.refuse_for_no_entry_point(engines, findings)

    rechecker = Rechecker(lambda x: scan.check(session.engine(x)).findings, policy.grade, everything=check_fixes)
    classpaths = []
    for engine, result in zip(engines, results):
        unentered = (gaps.no_entry_point([engine]),) if result.entered is False else ()
        classpaths.append(classpath_of(engine, rechecker.apply(engine, result.findings), unentered))
    return classpaths


def _engines(session: Session) -> list[Engine]:
    """The engines to check, once the gaps that need no analysis are ruled out."""
    gaps.refuse_blocking_gaps(session.launches)
    gaps.refuse_unknown_mains(session.engines, session.request)
    pairs = ((engine, gaps.without_foreign_mains(engine, session.request)) for engine in session.engines)
    return [engine if launch == engine.launch else session.engine(launch) for engine, launch in pairs]


def _check(scan: _Scan, number: int) -> _Result:
    return scan.check(scan.engines[number])
