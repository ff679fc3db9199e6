"""The old side of `diff --base`: a revision's libraries under the working tree's own classes.

The revision is not built, since building it would run its plugins.
"""

import os
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from cpscan.inputs import paths
from cpscan.inputs.builds.outputs import library_of
from cpscan.inputs.coordinate_input import named_by_input
from cpscan.inputs.launches import amend, loader_of
from cpscan.inputs.revision import Revision
from cpscan.inputs.text import STDIN
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch, PathElement
from cpscan.model.request import Request

_GAPS_OF_OWN_CODE = ("not-built", "stale-classes", "installed-sibling")


def folder_in_checkout(request: Request) -> str:
    """That of the first input, which tells the checkout."""
    if request.command is not None or request.pid is not None or STDIN in request.inputs:
        raise InputError("--base compares files in Git, so it takes no --command, --pid or standard input")
    first = next((part for given in request.inputs for part in _parts(given)), ".")
    place = os.path.realpath(first)
    while not os.path.isdir(place):
        place = os.path.dirname(place)
    return place


def request_at(revision: Revision, request: Request, today: Sequence[Launch]) -> Request:
    """The request, with its paths in the checkout moved to the copy."""
    own = {x.path for launch in today for x in loader_of(launch).path if x.own and os.path.isdir(x.path)}

    def moved(given: str) -> str:
        return given if named_by_input(given) else os.pathsep.join(_at(revision, _parts(given), own))

    def moved_if_there(path: str) -> str:
        place = revision.place_of(path)
        return str(place) if place and place.exists() else path

    inputs = request.inputs or (() if request.class_path else (".",))
    old = replace(
        request,
        inputs=tuple(filter(None, map(moved, inputs))),
        class_path=moved(request.class_path) or None if request.class_path else None,
        provided=tuple(map(moved_if_there, request.provided)),
        loaders=request.loaders and moved_if_there(request.loaders),
    )
    if not any(str(revision.copy) in given for given in (*old.inputs, old.class_path or "")):
        raise InputError(f"{revision.name} has none of the inputs, so there is nothing to compare; use `cpscan scan`")
    return old


def _parts(given: str) -> list[str]:
    return [given] if os.path.lexists(given) else paths.split_path(given)


def _at(revision: Revision, parts: Iterable[str], own: set[str]) -> Iterator[str]:
    """What the working tree has added is left out."""
    for part in parts:
        named = part.removesuffix("*") or "."
        place = revision.place_of(named)
        if place is None or (os.path.realpath(named) in own and revision.is_ignored(named)):
            yield part
        elif place.exists():
            yield str(place / "*" if part.endswith("*") else place)
        elif revision.is_ignored(named):
            raise InputError(
                f"{part} is not kept in Git, so {revision.name} has no version of it; "
                "name the project's folder, or build both and run `cpscan diff OLD NEW`"
            )


def lend_classes(revision: Revision, today: Sequence[Launch]) -> None:
    """A library gets its classpath without optional dependencies only if its classes are there to be read."""
    for launch in filter(_is_for_consumers, today):
        for element in loader_of(launch).path:
            revision.add_folder(element.path)


def _is_for_consumers(launch: Launch) -> bool:
    path = loader_of(launch).path
    return not launch.build and bool(path) and all(element.build_output for element in path)


def with_todays_classes(revision: Revision, launches: Sequence[Launch], today: Sequence[Launch]) -> list[Launch]:
    """A module that the working tree no longer has is left out, as it has no classes."""
    by_name = {launch.name: launch for launch in today}
    by_file = {revision.place_of(x.build.file): x for x in today if x.build and x.build.file}
    result = []
    for old in launches:
        file = revision.copy / (old.build.file or "") if old.build else revision.copy
        if not (old.build or _is_for_consumers(old)):
            result.append(old)
        elif new := by_name.get(old.name) or by_file.get(file):
            result.append(_with_classes_of(new, old))
    return result


def _with_classes_of(new: Launch, old: Launch) -> Launch:
    return replace(
        amend(old, path=_merged(loader_of(old).path, loader_of(new).path)),
        name=new.name,
        compile_only=_merged(old.compile_only, new.compile_only),
        gaps=tuple(gap for gap in old.gaps if gap.kind not in _GAPS_OF_OWN_CODE),
    )


def _merged(old: Sequence[PathElement], new: Sequence[PathElement]) -> tuple[PathElement, ...]:
    """The old libraries in their order, with each of today's outputs after the library that it follows today."""
    libraries = [element for element in old if not element.build_output]
    places = {library_of(element): at for at, element in enumerate(libraries, start=1)}
    placed = list(enumerate(libraries, start=1))
    last = 0
    for element in new:
        if element.build_output:
            placed.append((last, element))
        else:
            last = places.get(library_of(element), last)
    return tuple(element for _, element in sorted(placed, key=lambda pair: pair[0]))
