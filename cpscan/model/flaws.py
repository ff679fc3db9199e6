"""What keeps the JVM from using an entry, a part of one or a module path, or from starting a class."""

from typing import Literal

from msgspec import Struct

from cpscan.model.entry import LoaderEntry
from cpscan.model.launch import Role

# unreadable: the file system refuses. malformed: the bytes, or the kind of file, are not what the JVM expects.
SkipKind = Literal["absent", "unreadable", "malformed"]
RefusalKind = Literal[
    "invalid-module",
    "module-not-found",
    "two-versions",
    "split-package",
    "service-not-read",
    "cycle",
]


class SkippedEntry(Struct, frozen=True, kw_only=True):
    """An element that the JVM passes over in silence."""

    path: str
    kind: SkipKind
    problem: str  # in words
    named_by: LoaderEntry | None = None  # the entry whose manifest or index names it
    listed: bool = True  # the path itself has it, and not only a manifest
    build_output: bool = False


class MalformedManifest(Struct, frozen=True):
    entry: LoaderEntry
    problem: str


class UnreadablePaths(Struct, frozen=True):
    entry: LoaderEntry
    paths: tuple[str, ...]


class DamagedClasses(Struct, frozen=True):
    entry: LoaderEntry
    names: tuple[str, ...]
    problem: str  # of the first
    unreadable: bool = False  # the file system refuses the first; its bytes may be sound


Flaw = MalformedManifest | UnreadablePaths | DamagedClasses


class MisplacedJar(Struct, frozen=True):
    """A jar that is shipped, and that no loader looks in."""

    path: str
    kind: Literal["by-layout", "unresolved-module", "hidden-module", "in-folder"]
    # by-layout: the reason that the input gives; hidden-module: the module's first jar; in-folder: the folder
    detail: str = ""
    size: int | None = None  # None if it is not a file of its own


class ModuleRefusal(Struct, frozen=True):
    """Why the JVM will not build its boot layer."""

    kind: RefusalKind
    throws: str
    message: str  # the JVM's
    entries: tuple[str, ...]
    classes: tuple[str, ...] = ()  # split-package: those of the packages, outside the JDK


class UnfitClass(Struct, frozen=True):
    """A class that loads, and lacks the method of its role."""

    entry: LoaderEntry
    role: Role
    name: str  # a binary name
    objection: str  # words that follow its name


class NoManifestHeader(Struct, frozen=True):
    """A jar whose manifest names no class for the role."""

    entry: LoaderEntry
    role: Role


class NoMainClass(Struct, frozen=True):
    """A main module whose descriptor names no class."""

    entry: LoaderEntry
    module: str


StartRefusal = UnfitClass | NoManifestHeader | NoMainClass
