"""What the editors of Maven and Gradle builds share."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from cpscan.inputs.builds.build_text import BuildText
from cpscan.model.coordinate import Coordinate
from cpscan.model.errors import CpscanError

Text = TypeVar("Text", bound=BuildText)


class Wanted(NamedTuple):
    """A version that the build should give a jar."""

    jar: Coordinate  # as it is now
    version: str
    family_version: str  # for a BOM or a property that serves its whole family
    is_alone: bool = True  # no other jar of its family moves
    follows: bool = False  # only jars that are moved with it depend on it, so it should need no line of its own
    forced: bool = False  # the plain edit has been tried, and the build tool chose another version


class Draft:
    """Edits to a build's files that have not been written."""

    def __init__(self) -> None:
        self.by_hand: str | None = None  # why these edits are fit only for a trial
        self._files: dict[str, BuildText] = {}

    def open(self, path: str, kind: type[Text]) -> Text:
        path = os.path.realpath(path)
        known = self._files.get(path)
        file = self._files[path] = known if isinstance(known, kind) else kind(path)
        return file

    def changed(self) -> list[BuildText]:
        return [file for _, file in sorted(self._files.items()) if file.edited() != file.original]


def write_all(files: Sequence[BuildText]) -> None:
    """Writes all of them, or after a failure or an interrupt none."""
    for file in files:
        if Path(file.path).read_bytes() != file.original:
            raise CpscanError(f"{file.path} changed while cpscan was at work, so nothing was written; run it again")
        if not os.access(file.path, os.W_OK):
            raise CpscanError(f"{file.path} is read-only, so nothing was written")
    scratch: list[str] = []
    try:
        # The copies to go back to are made first, so that going back needs no room on the disk.
        staged = [(x.path, _beside(x.path, x.edited(), scratch), _beside(x.path, x.original, scratch)) for x in files]
        try:
            for path, edited, _ in staged:
                os.replace(edited, path)
        except BaseException:
            for path, edited, original in staged:
                if not os.path.exists(edited):
                    os.replace(original, path)
            raise
    except OSError as error:
        raise CpscanError(f"cannot write the build's files, so all are as they were: {error}") from None
    finally:
        for path in scratch:
            with suppress(FileNotFoundError):
                os.remove(path)


def _beside(path: str, content: bytes, scratch: list[str]) -> str:
    descriptor, copy = tempfile.mkstemp(prefix=".cpscan-", dir=os.path.dirname(path))
    scratch.append(copy)
    with open(descriptor, "wb") as file:
        file.write(content)
    shutil.copymode(path, copy)
    if hasattr(os, "chown"):
        status = os.stat(path)
        with suppress(PermissionError):  # only root may give a file away
            os.chown(copy, status.st_uid, status.st_gid)
    return copy
