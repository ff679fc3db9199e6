"""A build's own output, and what its modules have in common."""

import os
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from cpscan.model.coordinate import Coordinate
from cpscan.model.errors import InputError
from cpscan.model.launch import Element


def output(path: str, node: str | None = None, coordinate: Coordinate | None = None) -> Element:
    return Element(os.path.realpath(path), coordinate, own=True, build_output=True, node=node)


def is_built(folder: str) -> bool:
    return any(names for _, _, names in os.walk(folder))


def jar_or_folders(jar: str, folders: Iterable[str]) -> list[str]:
    """A sibling's jar, unless its classes were compiled since."""
    built = list(filter(is_built, folders))
    if not os.path.isfile(jar):
        return built or [jar]
    packed = os.path.getmtime(jar)
    files = (os.path.join(place, name) for folder in built for place, _, names in os.walk(folder) for name in names)
    return built if any(os.lstat(file).st_mtime > packed for file in files) else [jar]


def unbuilt_note(path: Iterable[Element], command: str) -> list[str]:
    absent = any(element.build_output and not os.path.exists(element.path) for element in path)
    return (
        [f"the project's own code is not all built, and what is not went unchecked; run `{command}`"] if absent else []
    )


def unordered(path: Iterable[Element], label: str | None) -> list[Element]:
    """The module's own classes lead in any case."""
    return [replace(x, unordered=label) if x.node or not x.own else x for x in path]


def with_siblings(name: str, path: Sequence[Element], needs: Mapping[str, Sequence[Element]]) -> tuple[Element, ...]:
    """What a module and its siblings compile against but do not ship: they are all own code."""
    shipped = {element.path for element in path}
    owners = dict.fromkeys([name, *(element.node for element in path if element.own and element.node)])
    found = {x.path: x for owner in owners for x in needs.get(owner, ()) if x.path not in shipped}
    return tuple(replace(x, own=False, node=None) for x in found.values() if os.path.exists(x.path))


def not_on_disk(missing: Sequence[str], place: str, remedy: str) -> InputError:
    shown = ", ".join(missing[:3]) + (f" and {len(missing) - 3} more" if missing[3:] else "")
    return InputError(f"{shown} {'are' if missing[1:] else 'is'} not in {place}. {remedy}")
