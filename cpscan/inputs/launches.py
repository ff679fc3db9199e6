"""Making and amending launches."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from cpscan.model.launch import Element, Launch, LoaderSpec


def flat(name: str, path: Iterable[Element], main: Iterable[str] = (), **fields: Any) -> Launch:
    """A launch with nothing but a class path."""
    return Launch(name=name, loaders=(LoaderSpec("app", "platform", tuple(path), main=tuple(main)),), **fields)


def loader_of(launch: Launch, name: str | None = None) -> LoaderSpec:
    """By default, the application's own."""
    return next(loader for loader in launch.loaders if loader.name == (name or launch.application))


def amend(launch: Launch, name: str | None = None, **fields: Any) -> Launch:
    """The launch with these fields of one loader replaced."""
    old = loader_of(launch, name)
    return replace(launch, loaders=tuple(replace(x, **fields) if x is old else x for x in launch.loaders))


def noted(launch: Launch, *notes: str) -> Launch:
    return replace(launch, notes=tuple(dict.fromkeys([*launch.notes, *notes])))
