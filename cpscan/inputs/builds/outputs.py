"""A build's own output, and what its modules have in common."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from cpscan.formats.archive import Archives
from cpscan.inputs import paths
from cpscan.inputs.deployed.package import Exploded, Package, Packed
from cpscan.model.coordinate import Coordinate
from cpscan.model.errors import FormatError, InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import PathElement

_SOURCE_SUFFIXES = (".java", ".kt", ".scala", ".groovy")
# These may compile to no class.
_DESCRIPTORS = ("package-info.java", "module-info.java")
_FIRST_YEAR_OF_ZIP = 1980


@dataclass(frozen=True)
class Compilation:
    """The source folders of one module or source set, and the class folders or jars that are made from them."""

    sources: Sequence[str]
    outputs: Sequence[str]
    awaits_generator: bool = False  # the build has yet to write sources for it

    @property
    def has_code(self) -> bool:
        return self.awaits_generator or has_sources(self.sources)


def output(path: str, node: str | None = None, coordinate: Coordinate | None = None) -> PathElement:
    return PathElement(os.path.realpath(path), coordinate, own=True, build_output=True, node=node)


def is_built(folder: str) -> bool:
    return any(names for _, names in paths.walk(folder))


def jar_or_folders(jar: str, folders: Iterable[str]) -> list[str]:
    """A sibling's jar, unless its classes have changed since."""
    built = list(filter(is_built, folders))
    if not os.path.isfile(jar):
        return built or [jar]
    return built if any(_is_ahead(Exploded(folder), jar) for folder in built) else [jar]


def _is_ahead(folder: Exploded, jar: str) -> bool:
    """Gradle may compile anew and keep the jar, if the classes came out the same."""
    packed = os.path.getmtime(jar)
    newer = [name for name in folder.files("") if os.lstat(os.path.join(folder.path, name)).st_mtime > packed]
    try:
        archive = Packed(Archives().open(jar))
        return any(archive.read(name) != folder.read(name) for name in newer)
    except (OSError, FormatError):
        return False  # the scan reports the jar


def packaging_changed(folder: str, jar: str) -> bool:
    """Whether the jar was made from these classes as they are now, and yet holds others or lacks some."""
    is_current = os.path.getmtime(jar) >= (_last_compiled([folder]) or 0)
    return is_current and _packed_classes(jar) != _class_names(Exploded(folder))


def has_other_classes(jar: str, folder: str) -> bool:
    """Whether packaging added classes to those that were compiled into the folder."""
    return is_built(folder) and not _packed_classes(jar) <= _class_names(Exploded(folder))


def _packed_classes(jar: str) -> set[str]:
    try:
        return _class_names(Packed(Archives().open(jar)))
    except (OSError, FormatError):
        return set()  # the scan reports the jar


def _class_names(package: Package) -> set[str]:
    return {name for name in package.files("") if name.endswith(".class") and not name.endswith("module-info.class")}


def compilation_gaps(compilations: Iterable[Compilation], command: str) -> list[Gap]:
    """`not-built` for sources with no class, `stale-classes` for sources newer than every class.

    `command` builds the project. A module with no sources has nothing to build, and raises neither.
    """
    absent: list[str] = []
    stale: list[str] = []
    for compilation in compilations:
        edited = _last_edited(compilation.sources)
        if edited is None and not compilation.awaits_generator:
            continue
        compiled = _last_compiled(compilation.outputs)
        if compiled is None:
            absent += compilation.outputs[:1]
        elif edited is not None and edited > compiled:
            stale += filter(os.path.exists, compilation.outputs)
    gaps = []
    if absent := list(dict.fromkeys(absent)):
        message = f"the project is not built: there is no class in {_first_few(absent)}; run `{command}`"
        gaps.append(Gap("not-built", message, tuple(absent)))
    if stale := list(dict.fromkeys(stale)):
        message = f"the classes in {_first_few(stale)} are older than their sources; run `{command}`"
        gaps.append(Gap("stale-classes", message, tuple(stale)))
    return gaps


def has_sources(folders: Iterable[str]) -> bool:
    return _last_edited(folders) is not None


def _last_edited(folders: Iterable[str]) -> float | None:
    sources = (file for file in _files(folders, _SOURCE_SUFFIXES) if os.path.basename(file) not in _DESCRIPTORS)
    return max(map(os.path.getmtime, sources), default=None)


def _last_compiled(places: Sequence[str]) -> float | None:
    jars = filter(os.path.isfile, places)
    return max(map(_time_written, [*jars, *_files(places, (".class",))]), default=None)


def _time_written(file: str) -> float:
    """A reproducible jar dates its files to 1980, and maven-bundle-plugin can unpack one over the class folder."""
    status = os.stat(file)
    return status.st_ctime if time.gmtime(max(status.st_mtime, 0)).tm_year == _FIRST_YEAR_OF_ZIP else status.st_mtime


def _files(folders: Iterable[str], suffixes: tuple[str, ...]) -> Iterator[str]:
    for folder in folders:
        for place, names in paths.walk(folder):
            named = (os.path.join(place, name) for name in names if name.endswith(suffixes))
            yield from filter(os.path.isfile, named)  # an editor's lock file is a dangling link


def unordered(path: Iterable[PathElement], label: str | None) -> list[PathElement]:
    """The module's own classes lead in any case."""
    return [replace(x, unordered=label) if x.node or not x.own else x for x in path]


def library_of(element: PathElement) -> str:
    """What is the same for all versions of a library, and for all forms of a sibling's output."""
    coordinate = element.coordinate
    return f"{coordinate.module}:{coordinate.classifier}" if coordinate else element.node or element.path


def with_siblings(
    name: str, path: Sequence[PathElement], needs: Mapping[str, Sequence[PathElement]]
) -> tuple[PathElement, ...]:
    """What a module and its siblings compile against but do not ship: they are all own code."""
    # Another version of a library that is shipped would hide what the shipped one lacks.
    shipped = set(map(library_of, path))
    owners = dict.fromkeys([name, *(element.node for element in path if element.build_output and element.node)])
    found = {x.path: x for owner in owners for x in needs.get(owner, ()) if library_of(x) not in shipped}
    return tuple(replace(x, own=False, node=None) for x in found.values() if os.path.exists(x.path))


def tells_nothing_of_its_container(war: Sequence[PathElement], provided: Sequence[object]) -> bool:
    """A WAR's provided dependencies describe its server, and a Spring Boot WAR brings its own."""
    return not provided and not any(x.coordinate and x.coordinate.group == "org.springframework.boot" for x in war)


def not_on_disk(missing: Sequence[str], place: str, remedy: str) -> InputError:
    return InputError(f"{_first_few(missing)} {'are' if missing[1:] else 'is'} not in {place}. {remedy}")


def _first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
