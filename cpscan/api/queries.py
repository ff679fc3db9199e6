"""The questions that need no verdict, asked under the policy's release and entry points."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from cpscan.gate.policy import Policy
from cpscan.model.errors import InputError
from cpscan.model.report import Answer, Classpath, JarGraph, Provenance
from cpscan.model.request import Request
from cpscan.model.verdict import DEFAULTS, Settings

if TYPE_CHECKING:
    from cpscan.api.session import Session

Progress = Callable[[int, int], None]
Path = str | os.PathLike[str]
Target = Request | Path | Sequence[Path]  # inputs alone, or a request with its options


def prepare(target: Target, settings: Settings, progress: Progress | None = None) -> "tuple[Session, Policy]":
    from cpscan.api.session import Session

    if not isinstance(target, Request):
        paths = [target] if isinstance(target, str | os.PathLike) else target
        target = Request(inputs=tuple(os.fspath(path) for path in paths))
    policy = Policy(settings)
    return Session(policy.complete(target), progress), policy


def which(
    names: str | Sequence[str],
    target: Target = (),
    settings: Settings = DEFAULTS,
    *,
    resource: bool = False,
    loader: str | None = None,
) -> list[Answer]:
    """The copy that the JVM loads for each name or glob. One string may list several, with commas."""
    from cpscan.api import gaps, lookup

    wanted = [name.strip() for name in names.split(",") if name.strip()] if isinstance(names, str) else names
    if not wanted:
        raise InputError("name a class, a resource or a glob")
    session = prepare(target, settings)[0]
    answers = lookup.which(session, wanted, resource=resource, loader=loader)
    if not all(answer.entry and not answer.error for answer in answers):
        gaps.refuse_blocking_gaps(session.launches)  # what is missing may lie in the part that was not read
    gaps.warn_of_blocking_gaps(session.launches)
    return answers


def why(jar: str, target: Target = (), settings: Settings = DEFAULTS) -> list[Provenance]:
    """Why a jar is on the classpath, and what reaches it."""
    from cpscan.api import provenance

    return provenance.why(_with_warnings(target, settings), jar)


def tree(target: Target = (), settings: Settings = DEFAULTS) -> list[Classpath]:
    """The loaders, each with its entries in search order. It lists any gap, and refuses for none."""
    from cpscan.api.listing import classpath_of

    return list(map(classpath_of, prepare(target, settings)[0].engines))


def jar_graphs(target: Target = (), settings: Settings = DEFAULTS) -> list[JarGraph]:
    """Which jars refer to, hide and name which others: one graph for each classpath."""
    from cpscan.api import provenance

    return provenance.jar_graphs(_with_warnings(target, settings))


def _with_warnings(target: Target, settings: Settings) -> "Session":
    from cpscan.api.gaps import warn_of_blocking_gaps

    session = prepare(target, settings)[0]
    warn_of_blocking_gaps(session.launches)
    return session
