"""The baseline's file: the findings that a team has accepted for now."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct, ValidationError, convert, structs, to_builtins

from cpscan.gate.sections import Section
from cpscan.inputs.text import read_text
from cpscan.model.errors import CpscanError, InputError
from cpscan.model.identity import Identity
from cpscan.model.verdict import Known

VERSION = 2

Baseline = dict[str, Section]  # by classpath


class _File(Struct):
    cpscan_baseline: int
    classpaths: Baseline


class _FileVersion1(Struct):
    cpscan_baseline: int
    classpaths: dict[str, list[Known]]


def read(path: str) -> Baseline:
    try:
        data = json.loads(read_text(path))
        version = data.get("cpscan_baseline", VERSION) if isinstance(data, dict) else VERSION
        if version == 1:
            return {name: _migrated(known) for name, known in convert(data, _FileVersion1).classpaths.items()}
        if version != VERSION:
            raise InputError(f"{path}: this cpscan reads versions 1 and 2 of the baseline format, not {version!r}")
        return convert(data, _File).classpaths
    except (ValueError, ValidationError, RecursionError) as error:
        raise InputError(f"{path}: not a cpscan baseline: {error}") from error


def _migrated(entries: list[Known]) -> Section:
    """What version 1 did not record cannot make a finding new, until an update records it."""
    unknown = (Identity(**structs.asdict(known), reached=None, lesser_members=None) for known in entries)
    return Section(findings=tuple(unknown))


def existing(path: str) -> Baseline:
    """What an update starts from. Some other file under that name is refused, not overwritten."""
    if not os.path.exists(path):
        return {}
    if not os.path.isfile(path):
        raise InputError(f"{path}: a baseline must be a regular file")
    return read(path) if os.path.getsize(path) else {}


def as_text(baseline: Baseline) -> str:
    """Sorted, and with one member a line, so that a change reviews and merges well."""
    classpaths = {
        name: structs.replace(section, findings=tuple(sorted(section.findings, key=_order)))
        for name, section in sorted(baseline.items())
    }
    return json.dumps(to_builtins(_File(VERSION, classpaths)), indent=2) + "\n"


def _order(entry: Identity) -> tuple[object, ...]:
    return entry.rule, entry.artifacts, entry.subject, entry.members, entry.severity, entry.winner


def update(path: str, change: Callable[[Baseline], Baseline]) -> Baseline:
    """Read, change and write the file in one step, and return what it now holds."""
    target = Path(path).resolve()
    scratch = target.with_name(f".{target.name}.{os.urandom(6).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _lock(target):
            baseline = change(existing(path))
            with scratch.open("xb") as file:
                file.write(as_text(baseline).encode())
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        return baseline
    except OSError as error:
        raise CpscanError(f"cannot write the baseline {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def _lock(target: Path) -> Iterator[None]:
    """The modules of a parallel build may update one file at the same time."""
    from filelock import FileLock

    # A killed run leaves the lock's file behind, so it is kept out of the project. Each user has their own.
    name = hashlib.sha256(os.fsencode(os.path.expanduser("~")) + os.fsencode(target)).hexdigest()[:32]
    path = Path(tempfile.gettempdir(), f"cpscan-{name}.lock")
    with FileLock(path):
        try:
            yield
        finally:
            # Removed while it is held: a run that is waiting sees that the file is gone, and makes another.
            with suppress(OSError):
                path.unlink()
