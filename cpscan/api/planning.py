"""The scanned classpaths as the search for a plan needs them."""

import os
from collections.abc import Collection
from functools import lru_cache

from msgspec.structs import replace

from cpscan.analysis.analysis import Analysis
from cpscan.api.checked import Checked
from cpscan.api.listing import classpath_of
from cpscan.api.session import Session
from cpscan.checks.linkage import RULES as LINKAGE_RULES
from cpscan.checks.registry import run_checks
from cpscan.fixes.held_back import as_warning
from cpscan.fixes.outcomes import Scanned, State
from cpscan.fixes.planning import ScanPlan
from cpscan.fixes.trials import ModelTrials
from cpscan.gate import bans
from cpscan.gate.ignores import Ignores
from cpscan.gate.policy import Policy
from cpscan.inputs.builds.maven_repository import local_repository
from cpscan.inputs.builds.published import Published
from cpscan.inputs.builds.repositories import Repositories
from cpscan.model.identity import Artifacts
from cpscan.model.report import Classpath
from cpscan.model.verdict import entries_of

_CLASSES_IN_ALL_LINKS = 200_000  # the scan's own link, and one for each trial
_COST_OF_AN_UNASKED_LINK = 4  # in trials: every class has to be read first


def with_plan(checked: Checked, session: Session, policy: Policy) -> list[Classpath]:
    """The classpaths with the plan that the files on disk allow, and each finding with its part of it."""
    most_trials = _trials_allowed(checked)
    model = model_of(checked, policy, Repositories(published_for(session)), links=most_trials > 0)
    planned = ScanPlan(model, checked.rules, most_trials)
    advised = []
    for classpath, scanned in zip(checked.classpaths, model.start.scans, strict=True):
        findings = tuple(map(planned.advise, scanned.troubles("info")[: len(classpath.findings)]))
        advised.append(replace(classpath, findings=findings, plan=planned.plan if planned.mends(scanned) else None))
    return advised


def _trials_allowed(checked: Checked) -> int:
    """A trial links the classpath again, and the verdict must not wait long for advice."""
    sizes = (sum(entry.classes for entry in entries_of(x).values() if not entry.jdk) for x in checked.classpaths)
    links = _CLASSES_IN_ALL_LINKS // max(1, *sizes)
    is_linked = not set(LINKAGE_RULES).isdisjoint(checked.rules)
    return max(0, links - (1 if is_linked else _COST_OF_AN_UNASKED_LINK))


def published_for(session: Session) -> Published:
    files = (launch.build.file for launch in session.launches if launch.build and launch.build.file)
    return Published(local_repository(session.request, os.path.dirname(next(files, "./"))))


def model_of(
    checked: Checked, policy: Policy, repositories: Repositories, *, links: bool = True, held_back: Collection[str] = ()
) -> ModelTrials:
    """A change is judged by linking too, whichever rules were asked for. `links` is false if none will be tried.

    `held_back` are members whose findings count as warnings, though the policy calls them harmless.
    """
    harmless = {situation for situation, level in policy.levels.items() if level in ("info", "off")}
    needed = {rule for rule, _ in policy.levels.keys() - harmless}.intersection(checked.rules) | set(LINKAGE_RULES)
    unchecked = needed.difference(checked.rules) if links else set()
    may_have_plan = any(policy.grade(x) != "info" for classpath in checked.classpaths for x in classpath.findings)

    def check(analysis: Analysis) -> Classpath:
        return _graded(classpath_of(analysis.engine, tuple(run_checks(analysis, needed, harmless))), policy, held_back)

    scans = []
    for number, classpath in enumerate(checked.classpaths):
        more = run_checks(checked.analysis(number), unchecked, harmless) if unchecked and may_have_plan else []
        graded = _graded(replace(classpath, findings=(*classpath.findings, *more)), policy, held_back)
        scans.append(Scanned(checked.launches[number], graded, repositories.published))
    return ModelTrials(State((), tuple(scans)), lru_cache(maxsize=4)(checked.analysis), check, repositories)


def _graded(classpath: Classpath, policy: Policy, held_back: Collection[str]) -> Classpath:
    """No plan goes out of its way for a finding that the user ignores, and none brings in a banned artifact."""
    banned = bans.banned(classpath, [ban for ban in policy.bans if not ban.package], {})
    findings = [
        as_warning(replace(finding, severity=policy.grade(finding), fingerprint=str(position)), held_back)
        for position, finding in enumerate([*classpath.findings, *banned])
    ]
    ignored = Ignores(policy).reasons(findings, Artifacts(entries_of(classpath)))
    graded = (replace(x, severity="info" if x.fingerprint in ignored else x.severity, fingerprint="") for x in findings)
    return replace(classpath, findings=tuple(graded))
