"""Running the checks on each classpath."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from cpscan.analysis.analysis import Analysis
from cpscan.api import gaps
from cpscan.api.checked import Checked
from cpscan.api.listing import classpath_of
from cpscan.api.session import Session
from cpscan.checks.registry import reads_all_classes, run_checks
from cpscan.fixes.advice import Advisor
from cpscan.gate.policy import Policy
from cpscan.loading.engine import Engine
from cpscan.model.finding import Finding
from cpscan.model.knowledge import Knowledge
from cpscan.model.report import Classpath
from cpscan.store.workers import run_jobs, start_method


class _Result(NamedTuple):
    findings: list[Finding]
    entered: bool | None  # whether there is an entry point; None if there is no entry, or no rule needed one


class _Scan:
    def __init__(
        self, session: Session, engines: Sequence[Engine], knowledge: Knowledge, rules: Collection[str]
    ) -> None:
        self._session = session
        self._engines = engines
        self._knowledge = knowledge
        self._rules = rules

    @cached_property
    def _first(self) -> Analysis:
        return self._session.analysis(self._engines[0], self._knowledge)

    def analysis(self, number: int) -> Analysis:
        """Only the first is kept, so that memory does not grow with the number of modules."""
        return self._first.of_similar(self._engines[number]) if number else self._first

    def check(self, number: int) -> _Result:
        analysis = self.analysis(number)
        findings = run_checks(analysis, self._rules)
        return _Result(findings, analysis.has_entry_point if analysis.is_linked and analysis.entries else None)


def analyse(session: Session, policy: Policy) -> list[Classpath]:
    """Each classpath with its findings and the plan. Raises GapError where the application itself went unread."""
    checked = check_all(session, policy)
    findings = (finding for classpath in checked.classpaths for finding in classpath.findings)
    if any(finding.remedies or (finding.throws and policy.grade(finding) != "info") for finding in findings):
        from cpscan.api.planning import with_plan  # slow to import

        return with_plan(checked, session, policy)
    pairs = zip(checked.classpaths, map(Advisor, checked.launches), strict=True)
    return [replace(x, findings=tuple(map(advisor.advise, x.findings))) for x, advisor in pairs]


def check_all(session: Session, policy: Policy) -> Checked:
    rules = [rule for rule in policy.rules if rule != "banned"]  # the gate applies the bans
    engines = _engines(session)
    scan = _Scan(session, engines, policy.knowledge, rules)
    if reads_all_classes(rules):
        session.entry_cache.read_classes(engines)
    # The first classpath does the work that the others share. A forked worker inherits it; a spawned one would not.
    results = [scan.check(0)] if engines else []
    rest = range(1, len(engines))
    results += run_jobs(_Scan.check, scan, rest) if start_method() == "fork" else map(scan.check, rest)

    findings = [finding for result in results for finding in result.findings]
    gaps.refuse_if_no_class(engines, findings)
    if policy.needs_entry_point and {result.entered for result in results} - {None} == {False}:
        gaps.refuse_for_no_entry_point(engines, findings)

    classpaths = []
    for engine, result in zip(engines, results):
        unentered = (gaps.no_entry_point([engine]),) if result.entered is False else ()
        classpaths.append(classpath_of(engine, tuple(result.findings), unentered))
    return Checked(rules, [engine.launch for engine in engines], classpaths, scan.analysis)


def _engines(session: Session) -> list[Engine]:
    """The engines to check, once the gaps that need no analysis are ruled out."""
    gaps.refuse_blocking_gaps(session.launches)
    gaps.refuse_unknown_mains(session.engines, session.request)
    pairs = ((engine, gaps.without_foreign_mains(engine, session.request)) for engine in session.engines)
    return [engine if launch == engine.launch else session.engine(launch) for engine, launch in pairs]
