"""Running the checks on each classpath."""

from collections.abc import Collection
from typing import NamedTuple

from cpscan.api.listing import classpath_of
from cpscan.api.session import Session
from cpscan.checks.registry import reads_all_classes, run_checks
from cpscan.fixes.rechecking import Rechecker
from cpscan.gate.policy import Policy
from cpscan.loading.engine import Engine
from cpscan.model.finding import Finding
from cpscan.model.gap import Gap
from cpscan.model.knowledge import Knowledge
from cpscan.model.report import Classpath
from cpscan.store.workers import run_jobs, start_method

_NO_ENTRY_POINT = Gap(
    "no-entry-point", "There is no entry point, so no failure is predicted as an error. Name one with --main."
)


class _Scan(NamedTuple):
    session: Session
    knowledge: Knowledge
    rules: Collection[str]

    def check(self, engine: Engine) -> tuple[list[Finding], tuple[Gap, ...]]:
        subject = self.session.subject(engine, self.knowledge)
        findings = run_checks(subject, self.rules)
        unentered = subject.is_linked and engine.places and not subject.linker.entry_points.exist
        return findings, (_NO_ENTRY_POINT,) if unentered else ()


def analyse(session: Session, policy: Policy, rules: Collection[str], *, check_fixes: bool = False) -> list[Classpath]:
    scan, engines = _Scan(session, policy.knowledge, rules), session.engines
    if reads_all_classes(rules):
        session.library.load(place.entry for engine in engines for place in engine.places)
    # The first classpath does the work that the others share. A forked worker inherits it; a spawned one would not.
    results = [scan.check(engine) for engine in engines[:1]]
    rest = range(1, len(engines))
    results += run_jobs(_check, scan, rest) if start_method() == "fork" else (_check(scan, n) for n in rest)
    rechecker = Rechecker(lambda launch: scan.check(session.engine(launch))[0], policy.grade, everything=check_fixes)
    advised = [rechecker.apply(engine, findings) for engine, (findings, _) in zip(engines, results)]
    return [classpath_of(engine, findings, gaps) for engine, findings, (_, gaps) in zip(engines, advised, results)]


def _check(scan: _Scan, number: int) -> tuple[list[Finding], tuple[Gap, ...]]:
    return scan.check(scan.session.engines[number])
