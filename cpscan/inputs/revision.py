"""A revision of a Git checkout, written to a scratch folder. The checkout and its `.git` are only read."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from cpscan.model.errors import InputError

# Git is often told to ignore these, and yet the build does not start without them.
_LOCAL_SETTINGS = ("*.properties", "*-wrapper.jar", "*.mvn/*")
_SUBMODULE_MODE = "160000"
_ONLY_READ = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false", "core.sparseCheckout=false")


@dataclass(frozen=True)
class Revision:
    name: str  # as the user gave it
    checkout: Path
    copy: Path

    def place_of(self, path: str) -> Path | None:
        """Where a path of the checkout lies in the copy. It need not exist. None if it is outside the checkout."""
        real = Path(os.path.realpath(path))
        return self.copy / real.relative_to(self.checkout) if real.is_relative_to(self.checkout) else None

    def add_folder(self, path: str) -> None:
        """Copies a folder of the working tree that the revision lacks."""
        place = self.place_of(path)
        # A link in the revision could lead out of the copy.
        if place and place.resolve() == place and not place.exists():
            shutil.copytree(path, place)

    def is_ignored(self, path: str) -> bool:
        """Whether it is, or holds, a file that Git is told to ignore."""
        return bool(_ignored(self.checkout, os.path.realpath(path)))

    def files_now(self) -> list[str]:
        """Those of the working tree that Git tracks or would, relative to the checkout."""
        listed = _names(self.checkout, "ls-files", "--cached", "--others", "--exclude-standard")
        return [name for name in listed if (self.checkout / name).is_file()]

    def files_then(self) -> list[str]:
        return _names(self.copy, "ls-files")


@contextmanager
def written_out(name: str, folder: str) -> Iterator[Revision]:
    """The revision `name` of the checkout that `folder` lies in."""
    try:
        checkout = Path(_git(Path(folder), "rev-parse", "--show-toplevel")).resolve()
    except InputError as error:
        raise InputError(f"--base needs a Git checkout in {folder}: {error}") from None
    try:
        commit = _git(checkout, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except InputError:
        raise InputError(
            f"--base {name}: the checkout has no such revision; if it is a shallow clone, as in CI, fetch it first"
        ) from None
    with tempfile.TemporaryDirectory(prefix="cpscan-", ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch).resolve() / checkout.name  # Gradle may name the root project after its folder
        _write(checkout, commit, copy)
        _copy_local_settings(checkout, copy)
        yield Revision(name, checkout, copy)


def _write(checkout: Path, commit: str, copy: Path) -> None:
    """`git archive` would leave out what is marked export-ignore, and `git worktree` would write to `.git`."""
    _make_repository(checkout, commit, copy)
    index = str(copy / ".git/index")
    _git(checkout, "read-tree", commit, index=index)
    _git(checkout, "checkout-index", "--all", f"--prefix={copy}/", index=index)
    for line in _names(copy, "ls-files", "--stage"):
        facts, _, path = line.partition("\t")
        mode, its_commit, _ = facts.split()
        if mode == _SUBMODULE_MODE and (checkout / path / ".git").exists():
            _write(checkout / path, its_commit, copy / path)


def _make_repository(checkout: Path, commit: str, copy: Path) -> None:
    """A build may ask Git for its version, so the copy borrows the checkout's history and tags."""
    shared = checkout / _git(checkout, "rev-parse", "--git-common-dir")
    hash_name = _git(checkout, "rev-parse", "--show-object-format")
    copy.mkdir(parents=True, exist_ok=True)
    _git(copy, "init", "--template=", f"--object-format={hash_name}")
    (copy / ".git/objects/info/alternates").write_bytes(os.fsencode(shared / "objects"))
    if (shared / "shallow").exists():
        shutil.copy(shared / "shallow", copy / ".git")
    tags = _git(checkout, "for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags").splitlines()
    _git(copy, "update-ref", "--no-deref", "--stdin", lines=[f"update HEAD {commit}", *tags])


def _copy_local_settings(checkout: Path, copy: Path) -> None:
    ignored = _ignored(checkout, ".")
    for folder in [name for name in ignored if name.endswith(".mvn/")]:
        ignored += [file.relative_to(checkout).as_posix() for file in (checkout / folder).rglob("*")]
    for name in ignored:
        source, target = checkout / name, copy / name
        is_setting = source.is_file() and any(fnmatch(name, pattern) for pattern in _LOCAL_SETTINGS)
        # A link in the revision could lead out of the copy.
        if is_setting and target.parent.resolve() == target.parent and not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)


def _ignored(checkout: Path, path: str) -> list[str]:
    """A folder that is wholly ignored stands for its files."""
    return _names(checkout, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "--", path)


def _names(folder: Path, command: str, *arguments: str) -> list[str]:
    return _git(folder, command, "-z", *arguments).split("\0")[:-1]


def _git(folder: Path, *arguments: str, index: str | None = None, lines: list[str] | None = None) -> str:
    # In a hook, these name the checkout, and would turn a command that is meant for the copy on it.
    own = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
    environment = {name: value for name, value in os.environ.items() if name not in own}
    if index:
        environment["GIT_INDEX_FILE"] = index
    command = ["git", *(word for setting in _ONLY_READ for word in ("-c", setting)), *arguments]
    given = os.fsencode("".join(f"{line}\n" for line in lines or ()))
    try:
        done = subprocess.run(command, cwd=folder, env=environment, input=given, capture_output=True)
    except OSError as error:
        raise InputError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        raise InputError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout).removesuffix("\n")
