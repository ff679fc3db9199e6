"""The `diff` command."""

from typing import Annotated, Any, Literal

from msgspec import structs
from typer import Option

import cpscan
from cpscan.cli import console
from cpscan.cli.options import Verbose, shared
from cpscan.model.errors import InputError
from cpscan.model.request import Request
from cpscan.model.verdict import Settings
from cpscan.output import json, text
from cpscan.output.changes import with_modules_merged


@shared
def diff(
    request: Request,
    settings: Settings,
    gate: dict[str, Any],
    base: Annotated[
        str | None, Option(metavar="REF", help="The Git revision to compare the working tree with.")
    ] = None,
    old_java_home: Annotated[str | None, Option(metavar="DIR", help="The JDK of the old side.")] = None,
    old_release: Annotated[int | None, Option(metavar="N", help="The Java release of the old side.")] = None,
    format: Annotated[Literal["text", "json", "markdown"], Option(help="The format of the report.")] = "text",
    verbose: Verbose = False,
) -> int:
    """Show what a change of classpath or of JDK alters.

    Takes two inputs or saved JSON reports, OLD and NEW; or one input and an old JDK; or a Git revision.
    Exits 1 if a new finding fails.

    \b
      cpscan diff --base origin/main --format markdown
      cpscan diff shop-1.4.war shop-1.5.war
      cpscan diff app.jar --old-release 8 --release 21
    """
    settings = structs.replace(settings, **gate)
    with console.progress_bar() as progress:
        if base is None:
            change = cpscan.diff(*_sides(request, old_java_home, old_release), settings, progress=progress)
        elif old_java_home or old_release:
            raise InputError(
                "with --base, the old JDK is the revision's own; leave out --old-java-home and --old-release"
            )
        else:
            change = cpscan.diff(request, settings=settings, base=base, progress=progress)
    if format == "markdown":
        from cpscan.output import markdown

        console.show(markdown.diff(with_modules_merged(change)), for_people=False)
    elif format == "json":
        console.show(json.diff(change), for_people=False)
    else:
        console.show(text.diff(with_modules_merged(change), console.style(verbose)), for_people=True)
    return 0 if change.passed else 1


def _sides(request: Request, old_java_home: str | None, old_release: int | None) -> tuple[Request, Request]:
    old = new = request
    if len(request.inputs) == 2:
        if request.inputs == ("-", "-"):
            raise InputError("standard input can hold only one of the two sides")
        old, new = (structs.replace(request, inputs=(one,)) for one in request.inputs)
    elif len(request.inputs) > 2 or not (old_java_home or old_release):
        raise InputError("diff takes two inputs, OLD and NEW; or --base REF; or --old-java-home or --old-release")
    if old_java_home or old_release:
        old = structs.replace(old, java_home=old_java_home, release=old_release)
    return old, new
