"""Which failures the edits since a revision have brought.

Both sides of `diff --base` run today's classes, so a failure in a newly written call shows on both.
The sources tell it from an old one.
"""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from cpscan.inputs.revision import Revision
from cpscan.model.finding import Finding

_SOURCES = (".java", ".kt", ".scala", ".groovy")
_CONSTRUCTORS = ("<init>", "<clinit>")


class SourceEdits:
    def __init__(self, revision: Revision) -> None:
        now = {name for name in revision.files_now() if name.endswith(_SOURCES)}
        then = {name for name in revision.files_then() if name.endswith(_SOURCES)}
        # A file that is new may be one of these, moved or renamed.
        deleted = {word for name in then - now for word in _words(_read(revision.copy / name))}
        self._added: defaultdict[str, set[str]] = defaultdict(set)  # by the class that the file is named after
        for name in now:
            text = _read(revision.checkout / name)
            if name not in then:
                self._added[PurePosixPath(name).stem] |= _words(text) - deleted
            elif text != (earlier := _read(revision.copy / name)):
                self._added[PurePosixPath(name).stem] |= _words(text) - _words(earlier)

    def brought(self, finding: Finding) -> bool:
        """Whether a file on the way to a failure newly names what is called there, or what is broken."""
        if not finding.throws:
            return False
        callers = [*finding.classes, *(_class_of(method) for method in finding.chain)]
        added = set().union(*(self._added.get(_file_of(name), ()) for name in callers))
        return any(_simple_name(target) in added for target in (*finding.chain[1:], *finding.members))


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _words(source: bytes) -> set[str]:
    return set(re.findall(r"\w+", source.decode(errors="replace")))


def _class_of(method: str) -> str:
    return method.partition("(")[0].rpartition(".")[0]


def _file_of(class_name: str) -> str:
    """Kotlin compiles the functions of Main.kt into MainKt."""
    return class_name.rpartition(".")[2].partition("$")[0].removesuffix("Kt")


def _simple_name(target: str) -> str:
    """What a source calls a member or a class: `void a.B.c(int)` is `c`, and `a.B$C.<init>` is `C`."""
    names = re.split(r"[.$ ]", target.partition("(")[0])
    return next((name for name in reversed(names) if name not in _CONSTRUCTORS), "")
