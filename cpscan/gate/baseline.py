"""The baseline: the findings that a team has accepted for now."""

import json
import os
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct, ValidationError, convert, to_builtins

from cpscan.inputs.text import read_text
from cpscan.model.errors import CpscanError, InputError
from cpscan.model.verdict import Known, rank

VERSION = 1

Baseline = dict[str, list[Known]]  # by classpath


class _File(Struct):
    cpscan_baseline: int
    classpaths: Baseline


def read(path: str) -> Baseline:
    try:
        data = json.loads(read_text(path))
        version = data.get("cpscan_baseline", VERSION) if isinstance(data, dict) else VERSION
        if version != VERSION:
            raise InputError(f"{path}: this cpscan reads version {VERSION} of the baseline format, not {version!r}")
        return convert(data, _File).classpaths
    except (ValueError, ValidationError, RecursionError) as error:
        raise InputError(f"{path}: not a cpscan baseline: {error}") from error


def existing(path: str) -> Baseline:
    """What an update starts from. Some other file under that name is refused, not overwritten."""
    if not os.path.exists(path):
        return {}
    if not os.path.isfile(path):
        raise InputError(f"{path}: a baseline must be a regular file")
    return read(path) if os.path.getsize(path) else {}


def as_text(baseline: Baseline) -> str:
    """Sorted, and with one member a line, so that a change reviews and merges well."""
    classpaths = {name: sorted(baseline[name], key=_order) for name in sorted(baseline)}
    return json.dumps(to_builtins(_File(VERSION, classpaths)), indent=2) + "\n"


def _order(known: Known) -> tuple[object, ...]:
    return known.rule, known.artifacts, known.subject, known.members, known.severity


def compare(found: Sequence[Known], accepted: Sequence[Known]) -> tuple[set[int], set[int]]:
    """The positions of the new findings in `found`, and of the fixed ones in `accepted`.

    A finding that has only shrunk is not new, and one that has grown is not fixed.
    """
    sets = [Counter(old.artifacts) for old in accepted]
    by_artifact = defaultdict(set)
    for index, old in enumerate(accepted):
        for key in _keys(old):
            by_artifact[key].add(index)

    new: set[int] = set()
    taken: set[int] = set()
    present: set[int] = set()
    # Exact matches choose first, so that a finding which has shrunk cannot take another's entry.
    exact = {(old.rule, old.subject, old.artifacts) for old in accepted}
    for position, known in sorted(enumerate(found), key=lambda pair: _turn(pair[1], exact)):
        jars = Counter(known.artifacts)
        kin = [(i, accepted[i], sets[i]) for i in set().union(*(by_artifact[key] for key in _keys(known)))]
        covering = {i: old for i, old, its in kin if jars <= its and rank(known.severity) <= rank(old.severity)}
        if known.members:
            serving = [i for i, old in covering.items() if not set(old.members).isdisjoint(known.members)]
            held = set(known.members) <= _members(covering.values())
        else:
            # One entry stands for one finding: a third version of an artifact can make a second that is just like it.
            free = sorted(
                covering.keys() - taken, key=lambda i: (len(covering[i].artifacts), rank(covering[i].severity), i)
            )
            serving = free[:1]
            held = bool(serving)
        taken.update(serving)
        if not held:
            new.add(position)
            present.update(i for i, old, its in kin if its <= jars and _overlap(old, known))
    return new, set(range(len(accepted))) - taken - present


def _keys(known: Known) -> list[tuple[str, str, str]]:
    return [(known.rule, known.subject, artifact) for artifact in known.artifacts or [""]]


def _turn(known: Known, exact: set[tuple[str, str, tuple[str, ...]]]) -> tuple[bool, int]:
    return (known.rule, known.subject, known.artifacts) not in exact, -rank(known.severity)


def _members(findings: Iterable[Known]) -> set[str]:
    return {member for known in findings for member in known.members}


def _overlap(old: Known, new: Known) -> bool:
    return not old.members or not set(old.members).isdisjoint(new.members)


def update(path: str, found: Baseline, rules: Collection[str]) -> None:
    """Replace what the file holds for these classpaths and rules, and keep the rest."""
    target = Path(path).resolve()
    scratch = target.with_name(f".{target.name}.{os.urandom(6).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _locked(target.parent):
            baseline = existing(path)
            for name, findings in found.items():
                baseline[name] = [known for known in baseline.get(name, ()) if known.rule not in rules] + findings
            with scratch.open("xb") as file:
                file.write(as_text(baseline).encode())
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise CpscanError(f"cannot write the baseline {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The modules of a parallel build may update one file at the same time."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
