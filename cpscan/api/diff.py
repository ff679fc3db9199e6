"""What a change of classpath, of JDK or of revision alters."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from msgspec import structs

from cpscan.api.jar_changes import Opened, Pair, paired_entries
from cpscan.api.lookup import winners
from cpscan.api.queries import Progress, Target, prepare
from cpscan.api.saved_report import read_saved
from cpscan.api.scan import assess, assess_without_plan
from cpscan.api.session import Session
from cpscan.gate.judging import baseline_keys, identities, only_new
from cpscan.gate.policy import Policy
from cpscan.model.comparison import compare
from cpscan.model.errors import GapError, InputError
from cpscan.model.finding import Finding, Severity
from cpscan.model.identity import JDK, Artifacts
from cpscan.model.report import Classpath
from cpscan.model.verdict import (
    DEFAULTS,
    Diff,
    JarChange,
    Report,
    Settings,
    WinnerChange,
    entries_of,
    is_unread,
    without_findings,
)

_Scan = Callable[[Session, Policy], Report]


@dataclass(frozen=True)
class _Side:
    report: Report
    winners: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by classpath, then by class
    opened: Opened = field(default_factory=dict)
    set_aside: Collection[tuple[str, Severity]] = ()  # as in `Saved`


def diff(
    old: Target = (),
    new: Target | None = None,
    settings: Settings = DEFAULTS,
    *,
    base: str | None = None,
    progress: Progress | None = None,
) -> Diff:
    """Compare two classpaths or saved reports under one policy; or, with `base`, one target with that Git revision."""
    if (new is None) == (base is None):
        raise InputError("diff takes two targets, or one target and a base revision")
    session, policy = prepare(old, settings, progress)
    if base is not None:
        return _since(base, session, policy)
    new_session = session.beside(prepare(new or (), settings)[0].request)
    if "-" in session.request.inputs and "-" in new_session.request.inputs:  # one input, and two JDKs
        home, release = session.request.java_home, session.request.release
        session = new_session.on_jdk(home and os.path.realpath(home), release)
    is_change_of_jdk = session.request.inputs == new_session.request.inputs and session.request != new_session.request
    if is_change_of_jdk and read_saved(session.request, settings, policy):
        raise InputError("a saved report holds the findings on one JDK; to compare two JDKs, name the jars")
    try:
        before = _side(session, settings, policy, assess_without_plan)
    except GapError as error:
        raise GapError(f"on the old side, {error}") from None
    _refuse_unread(before.report)
    return _compared(before, _side(new_session, settings, policy, assess))


def _side(session: Session, settings: Settings, policy: Policy, scan: _Scan) -> _Side:
    if saved := read_saved(session.request, settings, policy):
        return _Side(saved.report, set_aside=saved.set_aside)
    return _scanned(session, policy, scan)


def _scanned(session: Session, policy: Policy, scan: _Scan) -> _Side:
    report = scan(session, policy)
    return _Side(report, winners(session), {x.path: x.entry for engine in session.engines for x in engine.places})


def _refuse_unread(old: Report) -> None:
    if unread := [finding.message for finding in old.findings if is_unread(finding)]:
        raise InputError("\n  ".join(["cannot compare, since not all of the old classpath could be read:", *unread]))


def _since(base: str, session: Session, policy: Policy) -> Diff:
    from cpscan.api import base_side
    from cpscan.api.source_edits import SourceEdits
    from cpscan.inputs.revision import written_out

    with written_out(base, base_side.folder_in_checkout(session.request)) as revision:
        after = _scanned(session, policy, assess)
        # Before the build tool runs in the copy, and may write there.
        edits = SourceEdits(revision)
        base_side.lend_classes(revision, session.launches)
        old_session = session.beside(base_side.request_at(revision, session.request, session.launches))
        try:
            old_session.launches = base_side.with_todays_classes(revision, old_session.launches, session.launches)
            nothing = _Side(Report(classpaths=()))
            before = _scanned(old_session, policy, assess_without_plan) if old_session.launches else nothing
        except (GapError, InputError) as error:
            raise type(error)(f"at {base}, {error}".replace(str(revision.copy), str(revision.checkout))) from None
        _refuse_unread(before.report)
        borrowed = {path for cp in before.report.classpaths for path, x in entries_of(cp).items() if x.own}
        borrowed &= after.opened.keys()
        if not borrowed:
            return _compared(before, after)
        declared = {launch.name: launch.declared_release for launch in session.launches}
        is_retargeted = any(declared.get(x.name) != x.declared_release for x in old_session.launches)

        def is_from_today(finding: Finding) -> bool:
            is_own_version = finding.rule == "class-version" and not borrowed.isdisjoint(finding.entries)
            return (is_own_version and is_retargeted) or edits.brought(finding)

        change = _compared(replace(before, report=without_findings(before.report, is_from_today)), after)

    # Today's classes were compiled against today's libraries. That they miss a member of the old ones is no fault.
    def is_artificial(finding: Finding) -> bool:
        return bool(finding.throws) and finding.rule != "missing-class" and not borrowed.isdisjoint(finding.entries)

    notice = f"{base} was not built: its libraries were checked under the working tree's own classes"
    return structs.replace(
        change,
        old=without_findings(change.old, is_artificial),
        new=structs.replace(change.new, notices=(*change.new.notices, notice)),
    )


def _compared(before: _Side, after: _Side) -> Diff:
    # Modules are paired by name. One classpath on each side is the same one, whatever it is called.
    keys = baseline_keys(after.report, "runtime")
    single = len(before.report.classpaths) == len(after.report.classpaths) == 1
    olds = dict(zip(keys if single else baseline_keys(before.report, "runtime"), before.report.classpaths))
    news = dict(zip(keys, after.report.classpaths))
    jars: list[JarChange] = []
    moved: list[WinnerChange] = []
    for key in {**olds, **news}:
        pairs = paired_entries(olds.get(key), news.get(key), (before.opened, after.opened))
        jars += (JarChange(key, pair.old, pair.new) for pair in pairs if pair.has_changed)
        if key in olds and key in news:
            old, new = _renamed(olds[key], pairs), news[key]
            moved += _winner_changes(old, before.winners.get(old.name, {}), new, after.winners.get(new.name, {}))
            olds[key] = old

    fixed = structs.replace(before.report, classpaths=tuple(_only_fixed(cp, news.get(key)) for key, cp in olds.items()))
    come = only_new(after.report, [identities(olds[key]) if key in olds else () for key in keys])
    return Diff(
        old=without_findings(fixed, lambda finding: (finding.fingerprint, finding.severity) in after.set_aside),
        new=without_findings(come, lambda finding: (finding.fingerprint, finding.severity) in before.set_aside),
        jars=tuple(jars),
        winners=tuple(moved),
    )


def _renamed(old: Classpath, pairs: Sequence[Pair]) -> Classpath:
    """With each entry named as the one that it became, so that a finding of both is not taken for a new one."""
    renamed = {x.old.path: structs.replace(x.old, artifact=x.new.artifact) for x in pairs if x.old and x.new}
    loaders = (
        structs.replace(loader, entries=tuple(renamed.get(x.path, x) for x in loader.entries)) for loader in old.loaders
    )
    return structs.replace(old, loaders=tuple(loaders))


def _only_fixed(old: Classpath, new: Classpath | None) -> Classpath:
    if new and any(map(is_unread, new.findings)):
        return structs.replace(old, findings=())
    _, gone = compare(identities(new) if new else [], identities(old))
    return structs.replace(old, findings=tuple(old.findings[index] for index in sorted(gone)))


def _winner_changes(
    old: Classpath, before: Mapping[str, str], new: Classpath, after: Mapping[str, str]
) -> Iterator[WinnerChange]:
    """A plain upgrade moves every class to the new jar, and is not listed; a move between two present jars is."""
    moves = defaultdict(list)
    for name, entry in after.items():
        if name in before:
            moves[before[name], entry].append(name)
    old_entries, new_entries = entries_of(old), entries_of(new)
    old_names, new_names = Artifacts(old_entries), Artifacts(new_entries)
    copies = Counter(map(old_names.name, old_entries)) | Counter(map(new_names.name, new_entries))
    for (source, target), names in sorted(moves.items()):
        artifact = old_names.name(source)
        if artifact != new_names.name(target) or (
            copies[artifact] > 1 and artifact != JDK and old_entries[source].version != new_entries[target].version
        ):
            yield WinnerChange(new.name, source, target, tuple(sorted(names)))
