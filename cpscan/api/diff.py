"""What a change of classpath, or of JDK, alters."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import zip_longest

from msgspec import structs

from cpscan.api.lookup import winners
from cpscan.api.queries import Progress, Target, prepare
from cpscan.api.scan import assess
from cpscan.gate.judging import baseline_keys, identities, only_new
from cpscan.model.comparison import compare
from cpscan.model.errors import GapError, InputError
from cpscan.model.identity import Artifacts
from cpscan.model.report import Classpath, EntryInfo
from cpscan.model.verdict import DEFAULTS, Diff, JarChange, Settings, WinnerChange, entries_of, is_unread


def diff(old: Target, new: Target, settings: Settings = DEFAULTS, *, progress: Progress | None = None) -> Diff:
    """Compare two classpaths under one policy."""
    old_session, policy = prepare(old, settings, progress)
    new_session = old_session.beside(prepare(new, settings)[0].request)
    if "-" in old_session.request.inputs and "-" in new_session.request.inputs:  # one input, and two JDKs
        home, release = old_session.request.java_home, old_session.request.release
        old_session = new_session.on_jdk(home and os.path.realpath(home), release)
    try:
        before = assess(old_session, policy)
    except GapError as error:
        raise GapError(f"on the old side, {error}") from None
    if unread := [finding.message for finding in before.findings if is_unread(finding)]:
        raise InputError("\n  ".join(["cannot compare, since not all of the old classpath could be read:", *unread]))
    old_winners = winners(old_session)
    after = assess(new_session, policy)
    new_winners = winners(new_session)

    # Modules are paired by name. One classpath on each side is the same one, whatever it is called.
    keys = baseline_keys(after, "runtime")
    single = len(before.classpaths) == len(after.classpaths) == 1
    olds = dict(zip(keys if single else baseline_keys(before, "runtime"), before.classpaths))
    news = dict(zip(keys, after.classpaths))
    jars: list[JarChange] = []
    moved: list[WinnerChange] = []
    for key in {**olds, **news}:
        jars += _jar_changes(key, olds.get(key), news.get(key))
        if key in olds and key in news:
            moved += _winner_changes(olds[key], old_winners[olds[key].name], news[key], new_winners[news[key].name])

    fixed = tuple(_only_fixed(classpath, news.get(key)) for key, classpath in olds.items())
    after = only_new(after, {key: identities(classpath) for key, classpath in olds.items()}, keys)
    return Diff(old=structs.replace(before, classpaths=fixed), new=after, jars=tuple(jars), winners=tuple(moved))


def _only_fixed(old: Classpath, new: Classpath | None) -> Classpath:
    if new and any(map(is_unread, new.findings)):
        return structs.replace(old, findings=())
    _, gone = compare(identities(new) if new else [], identities(old))
    return structs.replace(old, findings=tuple(old.findings[index] for index in sorted(gone)))


def _jar_changes(name: str, old: Classpath | None, new: Classpath | None) -> Iterator[JarChange]:
    before, after = _by_artifact(old), _by_artifact(new)
    for artifact in sorted(before.keys() | after.keys()):
        gone, come = [], after[artifact]
        for entry in before[artifact]:
            if twin := next((other for other in come if _same(entry, other)), None):
                come.remove(twin)
            else:
                gone.append(entry)
        yield from (JarChange(name, *pair) for pair in zip_longest(gone, come))


def _same(old: EntryInfo, new: EntryInfo) -> bool:
    """A folder has no size; a multi-release jar's number of classes depends on the JDK."""
    return (old.version, old.size or old.classes) == (new.version, new.size or new.classes)


def _by_artifact(classpath: Classpath | None) -> defaultdict[str, list[EntryInfo]]:
    found = defaultdict(list)
    entries = entries_of(classpath) if classpath else {}
    artifacts = Artifacts(entries)
    for path, entry in entries.items():
        if not entry.jdk:
            found[artifacts.name(path)].append(entry)
    return found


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
    contested = {name for side in (old, new) for name, copies in _by_artifact(side).items() if len(copies) > 1}
    for (source, target), names in sorted(moves.items()):
        artifact = old_names.name(source)
        if artifact != new_names.name(target) or (
            artifact in contested and old_entries[source].version != new_entries[target].version
        ):
            yield WinnerChange(new.name, source, target, tuple(sorted(names)))
