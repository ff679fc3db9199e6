"""A folder of the file system as a tree."""

import hashlib
import os
import time
from collections import Counter
from functools import cached_property
from pathlib import Path

from cpscan.formats import limits
from cpscan.formats.source import is_settled, read_whole, stamp_of
from cpscan.formats.tree import Tree
from cpscan.model.errors import FormatError, LimitError


class FolderTree(Tree):
    """Links are followed, unless they lead back up the tree."""

    def __init__(self, path: str) -> None:
        self.path = path

    @property
    def files(self) -> list[str]:
        return self._walk.files

    @property
    def unreadable(self) -> dict[str, str]:
        return self._walk.unreadable

    @cached_property
    def _walk(self) -> "_Walk":
        return _Walk(self.path)

    def under(self, folder: str) -> "FolderTree":
        return FolderTree(os.path.join(self.path, folder))

    def has(self, name: str) -> bool:
        return os.path.exists(os.path.join(self.path, name))

    def read(self, name: str) -> bytes:
        try:
            return read_whole(f"{self.path}/{name}", limits.MEMBER_SIZE)
        except OSError as error:
            raise FormatError(f"{name} cannot be read: {error.strerror}") from error
        except FormatError as error:
            raise FormatError(f"{name} is {error}") from error

    def digest(self) -> str:
        """Made of the files' stamps, since reading them costs most of what a cache would save."""
        now = time.time_ns()
        digest = hashlib.sha256(os.fsencode(self.path))
        for name in self.files:
            digest.update(os.fsencode(f"\0{name}\0{self._version_of(name, now)}"))
        return digest.hexdigest()

    def _version_of(self, name: str, now: int) -> str:
        try:
            status = os.stat(f"{self.path}/{name}")
            if status.st_size > limits.MEMBER_SIZE or is_settled(status, now):
                return stamp_of(status)
            return hashlib.sha256(self.read(name)).hexdigest()
        except (OSError, FormatError):
            return "unreadable"


class _Walk:
    def __init__(self, root: str) -> None:
        self._root = root  # not its real path: that of /proc/PID/root/x, in a container, is our own /x
        self.files: list[str] = []
        self.unreadable: dict[str, str] = {}
        visits: Counter[str] = Counter()
        # Each folder by its name in the tree, with the real paths from the root down to it.
        pending: list[tuple[str, tuple[str, ...]]] = [("", (os.path.realpath(root),))]
        while pending:
            folder, descent = pending.pop()
            real = descent[-1]
            visits[real] += 1
            if visits[real] > limits.PATHS_TO_A_FOLDER:
                raise LimitError(f"links in {root} reach {real} by over {limits.PATHS_TO_A_FOLDER} paths, the limit")
            try:
                pending += [(name, (*descent, path)) for name, path in reversed(self._list(folder, descent))]
            except (FileNotFoundError, NotADirectoryError):
                pass
            except OSError as error:
                self.unreadable[folder or "."] = str(error.strerror)
            if len(self.files) > limits.MEMBER_COUNT:
                raise LimitError(f"{root} holds more than {limits.MEMBER_COUNT:,} files, which is the limit")

    def _list(self, folder: str, descent: tuple[str, ...]) -> list[tuple[str, str]]:
        """Records a folder's files, and gives the name and the real path of each folder in it."""
        folders = []
        with os.scandir(os.path.join(self._root, folder)) as children:
            for child in children:
                name, is_link = folder + child.name, child.is_symlink()
                if is_link and not os.path.exists(child):
                    # A class or a library that is listed and leads nowhere must not pass for absent.
                    if name.endswith(".class"):
                        self.unreadable[name] = "a link that leads nowhere"
                    elif name.endswith((".jar", ".war")):
                        self.files.append(name)
                elif not child.is_dir():
                    self.files.append(name)
                elif not is_link:
                    folders.append((f"{name}/", os.path.join(descent[-1], child.name)))
                elif not _leads_back(target := os.path.realpath(child), descent):
                    folders.append((f"{name}/", target))
        return folders


def _leads_back(target: str, descent: tuple[str, ...]) -> bool:
    return any(Path(folder).is_relative_to(target) for folder in descent)
