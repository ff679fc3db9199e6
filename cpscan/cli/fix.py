"""The `fix` command."""

from typing import Annotated, Any, Literal

from msgspec import structs
from typer import Option

import cpscan
from cpscan.cli import console
from cpscan.cli.options import Verbose, shared
from cpscan.model.request import Request
from cpscan.model.verdict import Settings
from cpscan.output import json, plans


@shared
def fix(
    request: Request,
    settings: Settings,
    gate: dict[str, Any],
    write: Annotated[bool, Option("--write", help="Edit the build's files. Without it, print the diff.")] = False,
    keep: Annotated[
        list[str] | None, Option(metavar="GROUP:ARTIFACT", help="Hold this library's version fixed. Repeatable.")
    ] = None,
    offline: Annotated[bool, Option("--offline", help="Use only the jars that are on disk.")] = False,
    format: Annotated[Literal["text", "json"], Option(help="The format of the report.")] = "text",
    verbose: Verbose = False,
) -> int:
    """Find the versions that make it link, and edit the build.

    Exits 0 with a plan or with nothing to fix, and 1 if it finds no plan.

    \b
      cpscan fix
      cpscan fix --write --keep com.google.guava:guava
      cpscan fix app.jar
    """
    settings = structs.replace(settings, **gate)
    with console.progress_bar() as progress:
        result = cpscan.fix(request, settings, keep=keep or (), offline=offline, write=write, progress=progress)
    if format == "json":
        console.show(json.fix(result), for_people=False)
    else:
        console.show(plans.fix(result, console.style(verbose)), for_people=True)
    return 0 if result.passed else 1
