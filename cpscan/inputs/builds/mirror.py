"""A stand-in for a project's folder, in which a build tool can try edited files while the real ones stay untouched."""

import os
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from cpscan.inputs.builds.build_text import BuildText

_GRADLES_STATE = (".gradle", ".kotlin")


class Mirror:
    """The build's files are copies. All else is a link, up to the root, so that relative paths lead where they did."""

    def __init__(self, scratch: str, build_files: Iterable[str]) -> None:
        self._scratch = Path(os.path.realpath(scratch))
        self._copies: set[Path] = set()
        self._folders: set[Path] = set()
        for file in build_files:
            self._copy(Path(os.path.realpath(file)))

    def path_of(self, real: str | Path) -> Path:
        path = Path(real)
        return self._scratch / path.relative_to(path.anchor)

    def with_real_paths(self, message: str) -> str:
        return message.replace(str(self._scratch), "")

    def show(self, edited: Collection[BuildText]) -> None:
        """Afterwards these files have their edits, and no other has any."""
        for file in {*self._copies, *(Path(file.path) for file in edited)}:
            self._copy(file)
        for text in edited:
            self.path_of(text.path).write_bytes(text.edited())

    def _copy(self, file: Path) -> None:
        for folder in reversed(file.parents):
            self._make_folder(folder)
        self.path_of(file).unlink(missing_ok=True)
        shutil.copyfile(file, self.path_of(file))
        self._copies.add(file)

    def _make_folder(self, folder: Path) -> None:
        if folder in self._folders:
            return
        self._folders.add(folder)
        stand_in = self.path_of(folder)
        if stand_in.is_symlink():
            stand_in.unlink()
        stand_in.mkdir(exist_ok=True)
        names = []
        with suppress(PermissionError):  # a folder above the project may let us pass and not look
            names = os.listdir(folder)
        for name in names:
            if name not in _GRADLES_STATE and folder / name != self._scratch:
                (stand_in / name).symlink_to(folder / name, os.path.isdir(folder / name))
