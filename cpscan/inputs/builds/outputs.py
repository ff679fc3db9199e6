"""A build's own output, and what its modules have in common."""

import os
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from cpscan.formats.archive import Archives
from cpscan.inputs import paths
from cpscan.inputs.deployed.package import Exploded, Packed
from cpscan.model.coordinate import Coordinate
from cpscan.model.errors import FormatError, InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import Element


def output(path: str, node: str | None = None, coordinate: Coordinate | None = None) -> Element:
    return Element(os.path.realpath(path), coordinate, own=True, build_output=True, node=node)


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


def unbuilt(path: Iterable[Element], command: str) -> list[Gap]:
    absent = any(element.build_output and not os.path.exists(element.path) for element in path)
    return (
        [Gap("not-built", f"the project's own code is not all built, and what is not went unchecked; run `{command}`")]
        if absent
        else []
    )


def unordered(path: Iterable[Element], label: str | None) -> list[Element]:
    """The module's own classes lead in any case."""
    return [replace(x, unordered=label) if x.node or not x.own else x for x in path]


def library_of(element: Element) -> str:
    """What is the same for all versions of a library, and for all forms of a sibling's output."""
    coordinate = element.coordinate
    return f"{coordinate.module}:{coordinate.classifier}" if coordinate else element.node or element.path


def with_siblings(name: str, path: Sequence[Element], needs: Mapping[str, Sequence[Element]]) -> tuple[Element, ...]:
    """What a module and its siblings compile against but do not ship: they are all own code."""
    # Another version of a library that is shipped would hide what the shipped one lacks.
    shipped = set(map(library_of, path))
    owners = dict.fromkeys([name, *(element.node for element in path if element.own and element.node)])
    found = {x.path: x for owner in owners for x in needs.get(owner, ()) if library_of(x) not in shipped}
    return tuple(replace(x, own=False, node=None) for x in found.values() if os.path.exists(x.path))


def not_on_disk(missing: Sequence[str], place: str, remedy: str) -> InputError:
    shown = ", ".join(missing[:3]) + (f" and {len(missing) - 3} more" if missing[3:] else "")
    return InputError(f"{shown} {'are' if missing[1:] else 'is'} not in {place}. {remedy}")
