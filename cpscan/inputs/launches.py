"""Making and amending launches."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from cpscan.model.errors import InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import Launch, LoaderSpec, PathElement, Start

UNNAMED = "classpath"


def flat(path: Iterable[PathElement], main: Iterable[str] = (), *, name: str = UNNAMED, **fields: Any) -> Launch:
    """A launch with nothing but a class path."""
    return Launch(name=name, loaders=(LoaderSpec("app", "platform", tuple(path), main=tuple(main)),), **fields)


def run_by(main: str | None, path: Iterable[PathElement], **fields: Any) -> Launch:
    """A class path whose main class, if it has one, is started by `java`."""
    return flat(path, [main], starts=(Start("main", main),), **fields) if main else flat(path, **fields)


def loader_of(launch: Launch, name: str | None = None) -> LoaderSpec:
    """By default, the application's own."""
    return next(loader for loader in launch.loaders if loader.name == (name or launch.application))


def amend(launch: Launch, name: str | None = None, **fields: Any) -> Launch:
    """The launch with these fields of one loader replaced."""
    old = loader_of(launch, name)
    return replace(launch, loaders=tuple(replace(x, **fields) if x is old else x for x in launch.loaders))


def with_gaps(launch: Launch, *gaps: Gap) -> Launch:
    return replace(launch, gaps=tuple(dict.fromkeys([*launch.gaps, *gaps])))


def unmatched_wildcards(path: Iterable[PathElement]) -> tuple[Gap, ...]:
    """For a path that the user wrote for cpscan. In a real launch, such a wildcard is one more missing entry."""
    left = (x.path for x in path if os.path.basename(x.path) == "*" and not os.path.lexists(x.path))
    remedy = "correct it, or take it off the classpath"
    return tuple(
        Gap("unmatched-wildcard", f"the wildcard {x} names a folder that does not exist; {remedy}", (x,)) for x in left
    )


def choose(aliases: Mapping[str, Iterable[str]], wanted: str | None) -> list[str]:
    """The modules or applications that --project picks by name or alias: by default, all."""
    if wanted is None:
        return list(aliases)
    chosen = [wanted] if wanted in aliases else [x for x, others in aliases.items() if wanted.rstrip("/") in others]
    if len(chosen) != 1:
        problem = "is ambiguous" if chosen else "names nothing here"
        raise InputError(f"--project {wanted} {problem}; choose from: {', '.join(chosen or aliases) or 'none'}")
    return chosen
