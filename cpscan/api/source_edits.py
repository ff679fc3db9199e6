"""Which failures the edits since a revision have brought.

Both sides of `diff --base` run today's classes, so a failure in a newly written call shows on both.
The sources tell it from an old one.
"""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cpscan.api.source_uses import Uses
from cpscan.inputs.revision import Revision
from cpscan.model.finding import Finding

_SOURCES = (".java", ".kt", ".scala", ".groovy")
_CONSTRUCTORS = ("<init>", "<clinit>")


class _Edit(NamedTuple):
    now: tuple[bytes, ...]
    then: tuple[bytes, ...]


class SourceEdits:
    def __init__(self, revision: Revision) -> None:
        now = {name for name in revision.files_now() if name.endswith(_SOURCES)}
        then = {name for name in revision.files_then() if name.endswith(_SOURCES)}
        # A file that is new may be one of these, moved or renamed.
        deleted = tuple(_read(revision.copy / name) for name in sorted(then - now))
        self._edits: defaultdict[str, list[_Edit]] = defaultdict(list)  # by the class that the file is named after
        self._uses = cache(Uses)
        for name in now:
            text = _read(revision.checkout / name)
            earlier = (_read(revision.copy / name),) if name in then else deleted
            if text not in earlier:
                self._edits[PurePosixPath(name).stem].append(_Edit((text,), earlier))

    def brought(self, finding: Finding) -> bool:
        """Whether a file on the way to a failure newly names what is called there, or has lost a guard over it."""
        if not finding.throws:
            return False
        callers = [*finding.classes, *(_class_of(method) for method in finding.chain)]
        edits = (edit for file in set(map(_file_of, callers)) for edit in self._edits[file])
        names = {name for target in (*finding.chain[1:], *finding.members) for name in _names_of(target)}
        return any(self._uses(now).has_more_than(self._uses(then), name) for now, then in edits for name in names)


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _class_of(method: str) -> str:
    return method.partition("(")[0].rpartition(".")[0]


def _file_of(class_name: str) -> str:
    """Kotlin compiles the functions of Main.kt into MainKt."""
    return class_name.rpartition(".")[2].partition("$")[0].removesuffix("Kt")


def _names_of(target: str) -> list[str]:
    """What a source calls a member or a class: `void a.B.c(int)` is `c` and `c/1`, and `a.B$C.<init>` is `C`."""
    qualified, bracket, parameters = target.removesuffix(")").partition("(")
    name = next((x for x in reversed(re.split(r"[.$ ]", qualified)) if x not in _CONSTRUCTORS), "")
    count = parameters.count(",") + 1 if parameters else 0
    return [name, f"{name}/{count}"] if bracket else [name]
