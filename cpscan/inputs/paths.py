"""Path strings into elements, as the java launcher and URLClassPath read them."""

import os
import posixpath
import re
import sys
from collections.abc import Iterable, Iterator

from cpscan.formats import files
from cpscan.model.errors import InputError
from cpscan.model.launch import NESTED, PathElement

_DRIVE = re.compile(r"[A-Za-z]:[\\/]")


def split_path(text: str, cwd: str = ".") -> list[str]:
    """The elements of a path. One written on Windows is split as Windows would, unless it names real files as it is."""
    if files.in_image(cwd):
        return text.split(":")
    parts = text.split(os.pathsep)
    drive = _DRIVE.match(text) and not os.path.lexists(os.path.join(cwd, parts[0]))
    foreign = [part for part in parts if ";" in part or "\\" in part]
    if os.name == "nt" or not (drive or foreign) or any(os.path.lexists(os.path.join(cwd, x)) for x in foreign):
        return parts
    return [from_windows(part.strip('"')) for part in (text.split(";") if drive or ";" in text else parts)]


def from_windows(path: str) -> str:
    """A drive that is mounted here, as under WSL, is followed; any other stays as it was written."""
    slashed = path.replace("\\", "/")
    if not _DRIVE.match(path):
        return slashed
    mounted = f"/mnt/{path[0].lower()}"
    return mounted + slashed[2:] if os.path.isdir(mounted) else path


def real_path(path: str, cwd: str = ".") -> str:
    if "\0" in path:
        raise InputError(f"{path[:80]!r} is not a path")
    if sys.getfilesystemencoding() == "ascii":  # the locale cannot spell the name, but the disk holds it as UTF-8
        path = os.fsdecode(path.encode(errors="surrogateescape"))
    if inside := files.in_image(cwd):  # there an absolute path starts from the image's root
        path = path.removeprefix(inside.root)
        return files.real_path(inside.root + posixpath.join(inside.path, path))
    joined = os.path.join(cwd, path)
    if root := files.process_root(joined) or files.process_root(cwd):
        return files.real_path(root + joined.removeprefix(root))
    return path if os.name != "nt" and _DRIVE.match(path) and not os.path.exists(joined) else files.real_path(joined)


def real_paths(text: str, cwd: str) -> tuple[str, ...]:
    """A path in which nothing expands wildcards and an empty element means nothing."""
    return tuple(real_path(part, cwd) for part in split_path(text, cwd) if part)


def is_here(entry: str) -> bool:
    """What lies in an archive was found there by the archive's reader."""
    return NESTED in files.as_seen(entry) or files.exists(entry)


def listing(folder: str) -> list[str]:
    """The names in a folder, in the file system's own order; none if it is absent."""
    try:
        return files.listing(folder)
    except OSError as error:
        _refuse_unless_absent(error)
        return []


def walk(folder: str) -> Iterator[tuple[str, list[str]]]:
    """Each folder at or under this one, with its files. One that cannot be listed must not pass for empty."""
    return ((place, names) for place, _, names in os.walk(folder, onerror=_refuse_unless_absent))


def _refuse_unless_absent(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        raise InputError(f"cannot list {error.filename}: {error.strerror}") from None


def upwards(folder: str, *names: str) -> str | None:
    """The nearest file or folder of one of these names, here or above."""
    while True:
        for name in names:
            if os.path.exists(path := os.path.join(folder, name)):
                return path
        if folder == (folder := os.path.dirname(folder)):
            return None


def jars_in(folder: str, label: str | None = None) -> list[PathElement]:
    """What `folder/*` stands for."""
    names = [name for name in listing(folder) if name.endswith((".jar", ".JAR"))]
    return [PathElement(real_path(name, folder), unordered=label or os.path.join(folder, "*")) for name in names]


def elements(parts: Iterable[str], cwd: str = ".", *, wildcards: bool = True) -> list[PathElement]:
    """A folder that is named is own code; the working directory that an empty element stands for is not."""
    found = []
    for part in parts:
        path = real_path(part, cwd)
        if wildcards and os.path.basename(part) == "*" and not files.exists(path, follow=False):
            # The wildcard of a folder that is not there stays, as an entry that is missing.
            folder = os.path.dirname(path)
            found += jars_in(folder, part) if files.is_folder(folder) else [PathElement(path)]
        else:
            found.append(PathElement(path, own=bool(part) and files.is_folder(path)))
    return found


def class_path(text: str, cwd: str = ".", *, wildcards: bool = True) -> list[PathElement]:
    return elements(split_path(text, cwd), cwd, wildcards=wildcards)
