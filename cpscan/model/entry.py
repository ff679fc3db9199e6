"""An entry of a classpath, as the checks see it."""

import os

from msgspec import Struct

from cpscan.model.coordinate import Coordinate


class LoaderEntry(Struct, frozen=True, kw_only=True, cache_hash=True):
    """What a check may know of a jar, folder or module on one loader's path. It opens no file."""

    path: str
    name: str  # as `short_name` gives it
    loader: str
    position: int | None = None  # on its loader's path, from 1; a module has none
    coordinate: Coordinate | None = None
    own: bool = False  # the application's own code
    jdk: bool = False
    java_release: int = 0  # of the JDK that the launch runs on
    assumed: bool = False  # it only satisfies references
    opaque: bool = False  # it stands in for classes that cannot be read
    unordered: str | None = None  # entries with the same label (`lib/*`) have no guaranteed order among them
    node: str | None = None  # its node in `Build.dependencies`
    module: str | None = None  # the named module that it is, or patches
    class_count: int = 0  # without `package-info`; the JDK's classes are not counted
    size: int = 0  # in bytes; 0 for a folder

    def is_released_with(self, other: "LoaderEntry") -> bool:
        one, two = self.coordinate, other.coordinate
        return self == other or bool(one and two and one.version == two.version and one.group == two.group)


def order_is_guaranteed(winner: LoaderEntry, *others: LoaderEntry) -> bool:
    """Whether `winner` comes before the others on every machine."""
    if not winner.unordered:
        return True
    return all((other.loader, other.unordered) != (winner.loader, winner.unordered) for other in others)


def short_name(path: str) -> str:
    """A jar's file name; for a folder, enough of its path to tell one module's `classes` from another's."""
    if path.startswith("jrt:"):
        return path
    if "." in os.path.basename(path):
        return os.path.basename(path)
    parts = path.split("/")
    build = [n for n, part in enumerate(parts) if part in ("target", "build", "WEB-INF", "BOOT-INF")]
    return "/".join(parts[max(1, build[-1] - 1) :] if build and len(parts) - build[-1] < 5 else parts[-1:])
