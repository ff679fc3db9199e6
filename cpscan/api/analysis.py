"""Running the checks on each classpath."""

import os
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from cpscan.analysis.analysis import Analysis
from cpscan.api import gaps
from cpscan.api.listing import classpath_of
from cpscan.api.session import Session
from cpscan.checks.linkage import RULES as LINKAGE_RULES
from cpscan.checks.registry import reads_all_classes, run_checks
from cpscan.fixes.outcomes import Scanned, State
from cpscan.fixes.planning import ScanPlan
from cpscan.fixes.trials import ModelTrials
from cpscan.gate.ignores import Ignores
from cpscan.gate.policy import Policy
from cpscan.inputs.builds.maven_repository import local_repository
from cpscan.inputs.builds.published import Published
from cpscan.inputs.builds.repositories import Repositories
from cpscan.loading.engine import Engine
from cpscan.model.finding import Finding
from cpscan.model.identity import Artifacts
from cpscan.model.knowledge import Knowledge
from cpscan.model.report import Classpath
from cpscan.model.verdict import entries_of
from cpscan.store.workers import run_jobs, start_method


class _Result(NamedTuple):
    findings: list[Finding]
    entered: bool | None  # whether there is an entry point; None if there is no entry, or no rule needed one


class _Scan:
    def __init__(
        self, session: Session, engines: Sequence[Engine], knowledge: Knowledge, rules: Collection[str]
    ) -> None:
        self._session = session
        self.engines = engines
        self._knowledge = knowledge
        self.rules = rules

    @cached_property
    def _first(self) -> Analysis:
        return self._session.analysis(self.engines[0], self._knowledge)

    def analysis(self, number: int) -> Analysis:
        """Only the first is kept, so that memory does not grow with the number of modules."""
        return self._first.of_similar(self.engines[number]) if number else self._first

    def check(self, number: int) -> _Result:
        analysis = self.analysis(number)
        findings = run_checks(analysis, self.rules)
        return _Result(findings, analysis.has_entry_point if analysis.is_linked and analysis.entries else None)


def analyse(session: Session, policy: Policy, rules: Collection[str]) -> list[Classpath]:
    """Each classpath with its findings and the plan. Raises GapError where the application itself went unread."""
    scan, classpaths = _check_all(session, policy, rules)
    repositories = Repositories(published_for(session))
    model = _model(scan, classpaths, policy, repositories)
    planned = ScanPlan(model, rules)
    advised = []
    for classpath, scanned in zip(classpaths, model.start.scans, strict=True):
        troubles = scanned.troubles("info")[: len(classpath.findings)]
        findings = sorted(map(planned.advise, troubles), key=lambda x: (x.severity != "error", not x.throws, x.message))
        plan = planned.plan if planned.mends(scanned) else None
        advised.append(replace(classpath, findings=tuple(findings), plan=plan))
    return advised


def model_for_fixing(session: Session, policy: Policy, repositories: Repositories) -> ModelTrials:
    """The scanned classpaths, ready for changes to be tried on them."""
    rules = [rule for rule in policy.rules if rule != "banned"]
    return _model(*_check_all(session, policy, rules), policy, repositories)


def published_for(session: Session) -> Published:
    files = (launch.build.file for launch in session.launches if launch.build and launch.build.file)
    return Published(local_repository(session.request, os.path.dirname(next(files, "./"))))


def _check_all(session: Session, policy: Policy, rules: Collection[str]) -> tuple[_Scan, list[Classpath]]:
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
    return scan, classpaths


def _engines(session: Session) -> list[Engine]:
    """The engines to check, once the gaps that need no analysis are ruled out."""
    gaps.refuse_blocking_gaps(session.launches)
    gaps.refuse_unknown_mains(session.engines, session.request)
    pairs = ((engine, gaps.without_foreign_mains(engine, session.request)) for engine in session.engines)
    return [engine if launch == engine.launch else session.engine(launch) for engine, launch in pairs]


def _model(scan: _Scan, classpaths: Sequence[Classpath], policy: Policy, repositories: Repositories) -> ModelTrials:
    """A change is always judged by linking too, whichever rules were asked for."""
    harmless = {situation for situation, level in policy.levels.items() if level in ("info", "off")}
    needed = {rule for rule, _ in policy.levels.keys() - harmless}.intersection(scan.rules) | set(LINKAGE_RULES)
    unchecked = needed.difference(scan.rules)
    may_have_plan = any(policy.grade(x) != "info" for classpath in classpaths for x in classpath.findings)

    def check(analysis: Analysis) -> Classpath:
        return _graded(classpath_of(analysis.engine, tuple(run_checks(analysis, needed, harmless))), policy)

    scans = []
    for number, classpath in enumerate(classpaths):
        more = run_checks(scan.analysis(number), unchecked, harmless) if unchecked and may_have_plan else []
        graded = _graded(replace(classpath, findings=(*classpath.findings, *more)), policy)
        scans.append(Scanned(scan.engines[number].launch, graded, repositories.published))
    return ModelTrials(State((), tuple(scans)), lru_cache(maxsize=4)(scan.analysis), check, repositories)


def _graded(classpath: Classpath, policy: Policy) -> Classpath:
    """No plan goes out of its way for a finding that the user ignores."""
    findings = [
        replace(finding, severity=policy.grade(finding), fingerprint=str(position))
        for position, finding in enumerate(classpath.findings)
    ]
    ignored = Ignores(policy).reasons(findings, Artifacts(entries_of(classpath)))
    graded = (replace(x, severity="info" if x.fingerprint in ignored else x.severity, fingerprint="") for x in findings)
    return replace(classpath, findings=tuple(graded))
