"""The file of custom loaders that --loaders names."""

import os
import tomllib
from typing import Annotated, Literal

import msgspec

from cpscan.inputs import paths
from cpscan.inputs.text import read_text
from cpscan.model.errors import InputError
from cpscan.model.launch import LoaderSpec

_BUILT_IN = ("boot", "ext", "platform")


class _Loader(msgspec.Struct, forbid_unknown_fields=True):
    name: Annotated[str, msgspec.Meta(min_length=1)]
    parent: str = "app"
    delegation: Literal["parent-first", "child-first"] = "parent-first"
    path: tuple[str, ...] = ()
    main: tuple[str, ...] = ()


class _File(msgspec.Struct, forbid_unknown_fields=True):
    loader: tuple[_Loader, ...]


def read_loaders(file: str, existing: list[str]) -> list[LoaderSpec]:
    """The file's loaders, parents first. `existing` names those that the launch already has."""
    try:
        declared = msgspec.convert(tomllib.loads(read_text(file)), _File).loader
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"{file}: {error}") from None
    known = [*_BUILT_IN, *existing]
    waiting: dict[str, _Loader] = {}
    for loader in declared:
        if loader.name in known or loader.name in waiting:
            raise InputError(f"{file}: there is already a loader named {loader.name!r}")
        waiting[loader.name] = loader
    for loader in declared:
        if loader.parent not in (names := [*known, *waiting]):
            raise InputError(f"{file}: the parent of {loader.name!r}, {loader.parent!r}, is none of {', '.join(names)}")
    folder = os.path.dirname(os.path.abspath(file))
    ordered = []
    while waiting:
        if (ready := next((x for x in waiting.values() if x.parent not in waiting), None)) is None:
            raise InputError(f"{file}: the parents of {', '.join(waiting)} form a cycle")
        del waiting[ready.name]
        parts = [x if os.path.lexists(os.path.join(folder, x)) else paths.from_windows(x) for x in ready.path]
        parent = "platform" if ready.parent == "ext" else ready.parent
        ordered.append(
            LoaderSpec(ready.name, parent, tuple(paths.elements(parts, folder)), ready.delegation, ready.main)
        )
    return ordered
