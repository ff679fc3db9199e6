"""A scan: analyse, apply the policy, and compare with the baseline."""

import logging
import os
import pathlib
from functools import partial

from msgspec import structs

from cpscan.api.analysis import analyse, check_all
from cpscan.api.lookup import class_names
from cpscan.api.queries import Path, Progress, Target, prepare
from cpscan.api.session import Session
from cpscan.fixes.advice import Advisor
from cpscan.formats.names import internal_name
from cpscan.gate import bans
from cpscan.gate import baseline as baselines
from cpscan.gate.accepting import checked, updated
from cpscan.gate.judging import judge
from cpscan.gate.policy import Policy
from cpscan.gate.sections import MainClass, owners_of
from cpscan.model.errors import InputError
from cpscan.model.report import Classpath
from cpscan.model.verdict import DEFAULTS, Report, Settings, is_unread

log = logging.getLogger("cpscan")


def scan(
    target: Target = (),
    settings: Settings = DEFAULTS,
    *,
    baseline: Path | None = None,
    update_baseline: bool = False,
    progress: Progress | None = None,
) -> Report:
    """What is wrong with a classpath. `progress` is told how much is done, and of how much."""
    session, policy = prepare(target, settings, progress)
    path = os.fspath(baseline) if baseline is not None else policy.baseline
    accepted = _baseline(path, update_baseline)  # first, so that a bad file does not wait for a long scan
    report = assess(session, policy)
    if path is None:
        return report
    folder = pathlib.Path(path).resolve().parent
    builds = [launch.build for launch in session.launches]
    owners = owners_of(report, _main_classes(session), builds, session.request.scope, folder)
    if update_baseline:
        if unread := [finding.message for finding in report.findings if is_unread(finding)]:
            raise InputError("\n  ".join([f"{path} was not written, since not all input could be read:", *unread]))
        accepted = baselines.update(path, partial(updated, report, owners))
        log.info("wrote the baseline %s", path)
    return structs.replace(checked(report, owners, accepted), baseline=path)


def _main_classes(session: Session) -> list[MainClass | None]:
    """The first main class of each classpath, and the entry that it loads from."""
    mains: list[MainClass | None] = []
    for engine in session.engines:
        loader = engine.loader(None)
        if name := next(iter(loader.spec.main), None):
            place = engine.find(loader, internal_name(name))
            mains.append(MainClass(name, place.path if place else None))
        else:
            mains.append(None)
    return mains


def _baseline(path: str | None, updating: bool) -> baselines.Baseline:
    if path is None:
        if updating:
            raise InputError("--update-baseline needs --baseline FILE, or `baseline` in cpscan.toml")
        return {}
    if path in ("", "-"):
        raise InputError("--baseline needs the name of a file")
    if updating:
        return baselines.existing(path)
    if not os.path.exists(path):
        raise InputError(f"there is no baseline {path}; write it with --update-baseline")
    return baselines.read(path)


def assess(session: Session, policy: Policy) -> Report:
    """A scan that knows of no baseline."""
    return judge(_with_bans(analyse(session, policy), session, policy), policy)


def assess_without_plan(session: Session, policy: Policy) -> Report:
    """For the old side of a diff, which nobody is going to mend."""
    return judge(_with_bans(check_all(session, policy).classpaths, session, policy), policy)


def _with_bans(classpaths: list[Classpath], session: Session, policy: Policy) -> list[Classpath]:
    if not policy.bans or "banned" not in policy.rules:
        return classpaths

    holders = {ban.package: class_names(session, bans.class_pattern(ban.package)) for ban in policy.bans if ban.package}
    result = []
    for classpath, launch in zip(classpaths, session.launches, strict=True):
        banned = map(Advisor(launch).advise, bans.banned(classpath, policy.bans, holders))
        result.append(structs.replace(classpath, findings=(*classpath.findings, *banned)))
    return result
