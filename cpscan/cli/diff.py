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


@shared
def diff(
    request: Request,
    settings: Settings,
    gate: dict[str, Any],
    old_java_home: Annotated[str | None, Option(metavar="DIR", help="The JDK of the old side.")] = None,
    old_release: Annotated[int | None, Option(metavar="N", help="The Java release of the old side.")] = None,
    format: Annotated[Literal["text", "json", "markdown"], Option(help="The format of the report.")] = "text",
    verbose: Verbose = False,
) -> int:
    """Show what a change of classpath or of JDK alters.

    Takes two inputs, OLD and NEW; or one input and an old JDK. Exits 1 if a new finding fails.

    \b
      cpscan diff shop-1.4.war shop-1.5.war
      cpscan diff app.jar --old-release 8 --release 21
    """
    old = new = request
    if len(request.inputs) == 2:
        if request.inputs == ("-", "-"):
            raise InputError("standard input can hold only one of the two sides")
        old, new = (structs.replace(request, inputs=(one,)) for one in request.inputs)
    elif len(request.inputs) > 2 or not (old_java_home or old_release):
        raise InputError("diff takes two inputs, OLD and NEW, or one with --old-java-home or --old-release")
    if old_java_home or old_release:
        old = structs.replace(old, java_home=old_java_home, release=old_release)
    with console.progress_bar() as progress:
        change = cpscan.diff(old, new, structs.replace(settings, **gate), progress=progress)
    if format == "markdown":
        from cpscan.output import markdown

        console.show(markdown.diff(change), for_people=False)
    elif format == "json":
        console.show(json.diff(change), for_people=False)
    else:
        console.show(text.diff(change, console.style(verbose)), for_people=True)
    return 0 if change.passed else 1
