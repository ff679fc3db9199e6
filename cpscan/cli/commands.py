"""The commands. Each asks `api`, shows the result and returns its exit status."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from msgspec import structs
from typer import Argument, Option

import cpscan
from cpscan.cli import console
from cpscan.cli.diff import diff
from cpscan.cli.fix import fix
from cpscan.cli.options import Verbose, rule_ids, shared
from cpscan.model.errors import InputError
from cpscan.model.request import Request
from cpscan.model.verdict import Settings
from cpscan.output import FORMATS, Format, json, listings, render, text

TextOrJson = Annotated[Literal["text", "json"], Option("--format", help="The format of the report.")]

app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def invoke(arguments: Sequence[str]) -> int:
    words = list(arguments)
    if "--" in words:
        at = words.index("--")
        words[at:] = [f"--build-arg={word}" for word in words[at + 1 :]]
    try:
        with console.messages():
            typer.main.get_command(app).main(words, "cpscan")
    except SystemExit as stop:
        # Typer itself exits 1 when it is aborted or its help meets a closed pipe; that is no finding.
        return 2 if stop.code == 1 else int(stop.code or 0)
    except _Verdict as verdict:
        return verdict.status
    return 0


class _Verdict(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        console.show(f"cpscan {version('cpscan')}\n", for_people=True)
        raise typer.Exit


def _finish(status: int, **_: object) -> None:
    raise _Verdict(status)


@app.callback(result_callback=_finish)
def _cpscan(
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")] = False,
) -> None:
    """Inspect a JVM classpath: which copy loads, what will crash, and how to fix it.

    \b
      cpscan scan                the project in this folder
      cpscan scan app.jar        a jar, a WAR or a folder
      cpscan fix --write         mend the build's versions
      cpscan which com.a.Name    the copy that loads
      cpscan explain crash.log   the cause of a crash

    Exit status: 0 nothing fails, 1 findings, 2 no verdict.
    """


@app.command()
@shared
def scan(
    request: Request,
    settings: Settings,
    gate: dict[str, Any],
    baseline: Annotated[str | None, Option(metavar="FILE", help="Fail only on findings not in this file.")] = None,
    update_baseline: Annotated[bool, Option("--update-baseline", help="Write today's findings to it.")] = False,
    format: Annotated[Format, Option(metavar="FORMAT", help=f"{', '.join(FORMATS)}.")] = "text",
    output: Annotated[
        list[str] | None, Option("--output", "-o", metavar="FORMAT=FILE", help="Also write this file. Repeatable.")
    ] = None,
    verbose: Verbose = False,
) -> int:
    """Find what is wrong, what it will break, and the fix.

    \b
      cpscan scan -- -Pprod --offline
      mvn dependency:build-classpath | cpscan scan -
      cpscan scan shop.war --provided $CATALINA_HOME/lib
      cpscan scan lib --main org.example.Main --release 17
      cpscan scan --baseline known.json --update-baseline
      cpscan scan -o sarif=cpscan.sarif -o html=cpscan.html
    """
    read = [*request.inputs, *request.provided, request.loaders, request.loaded, settings.config, baseline]
    read += settings.packs
    _output_files(output or (), read)  # first, so that a bad option does not wait for a long scan
    with console.progress_bar() as progress:
        settings = structs.replace(settings, **gate)
        report = cpscan.scan(request, settings, baseline=baseline, update_baseline=update_baseline, progress=progress)
    jars = [entry.path for classpath in report.classpaths for loader in classpath.loaders for entry in loader.entries]
    files = _output_files(output or (), [report.config, report.baseline, *jars])  # the scan found these by itself
    try:
        for path, its_format in files.items():
            console.save(render(report, its_format, verbose=verbose), path)
    finally:
        if format == "text":
            _show(text.scan(report, console.style(verbose)), format)
        else:
            _show(render(report, format, verbose=verbose), format)
    if format not in ("text", "json"):  # for whoever reads the log of a run whose report goes to a machine
        console.say(text.ending(report).rstrip())
    return 0 if report.passed else 1


app.command()(fix)


def _output_files(options: Sequence[str], read: Sequence[str | None]) -> dict[Path, Format]:
    files: dict[Path, Format] = {}
    taken = {os.path.realpath(path) for path in read if path}
    for option in options:
        format, _, path = option.partition("=")
        if format not in FORMATS or not path:
            raise InputError(f"--output takes FORMAT=FILE, not '{option}'; the formats are {', '.join(FORMATS)}")
        path = os.path.expanduser(path)
        if os.path.realpath(path) in taken:
            raise InputError(f"--output {option}: this run already uses that file")
        taken.add(os.path.realpath(path))
        files[Path(path)] = format
    return files


def _show(document: str, format: str) -> None:
    console.show(document, for_people=format == "text")


@app.command()
@shared
def which(
    name: Annotated[str, Argument(metavar="NAME", help="A class, a list with commas, or a glob.")],
    request: Request,
    settings: Settings,
    resource: Annotated[bool, Option("--resource", help="NAME is a resource.")] = False,
    loader: Annotated[
        str | None, Option(metavar="NAME", help="The loader to ask. By default, the application's own.")
    ] = None,
    format: TextOrJson = "text",
) -> int:
    """Show which copy the JVM loads, and by what steps.

    \b
      cpscan which com.google.common.base.Optional lib
      cpscan which 'org.slf4j.*' app.jar
      cpscan which --resource logback.xml --pid 4711
    """
    answers = cpscan.which(name, request, settings, resource=resource, loader=loader)
    _show(json.document(answers) if format == "json" else listings.answers(answers, console.style()), format)
    return 0 if all(answer.entry and not answer.error for answer in answers) else 1


@app.command()
@shared
def why(
    jar: Annotated[str, Argument(metavar="JAR", help="Its file name, path, artifact or coordinate.")],
    request: Request,
    settings: Settings,
    format: TextOrJson = "text",
    verbose: Verbose = False,
) -> int:
    """Show why a jar is here, and what reaches it.

    \b
      cpscan why guava
      cpscan why commons-logging-1.2.jar app.jar
    """
    found = cpscan.why(jar, request, settings)
    _show(json.document(found) if format == "json" else listings.provenances(found, console.style(verbose)), format)
    return 0


@app.command()
@shared
def explain(
    error: Annotated[str, Argument(metavar="ERROR", help="A pasted error, a log file, or - for standard input.")],
    request: Request,
    settings: Settings,
    format: TextOrJson = "text",
    verbose: Verbose = False,
) -> int:
    """Find the cause of an error that a JVM threw.

    Exits 1 if this classpath produces the error, and 0 if it cannot.

    \b
      cpscan explain 'NoClassDefFoundError: org/a/Name' lib
      java -jar app.jar 2>&1 | cpscan explain - app.jar
    """
    found = cpscan.explain(error, request, settings)
    _show(json.document(found) if format == "json" else text.explanations(found, console.style(verbose)), format)
    return 1 if any(explanation.findings for explanation in found) else 0


@app.command()
@shared
def tree(request: Request, settings: Settings, format: TextOrJson = "text", verbose: Verbose = False) -> int:
    """List the loaders and their entries in search order.

    \b
      cpscan tree app.jar
      cpscan tree --command 'java -cp "lib/*" shop.Main'
    """
    classpaths = cpscan.tree(request, settings)
    _show(json.tree(classpaths) if format == "json" else listings.tree(classpaths, console.style(verbose)), format)
    return 0


@app.command()
@shared
def graph(
    request: Request,
    settings: Settings,
    format: Annotated[Literal["dot", "mermaid", "graphml", "json", "text"], Option(help="text is DOT.")] = "dot",
) -> int:
    """Draw the graph of the jars.

    \b
      cpscan graph lib | dot -Tsvg > jars.svg
      cpscan graph --format mermaid
    """
    from cpscan.output import graphs

    writers = {"json": json.document, "mermaid": graphs.mermaid, "graphml": graphs.graphml}
    console.show(writers.get(format, graphs.dot)(cpscan.jar_graphs(request, settings)), for_people=False)
    return 0


app.command()(diff)


@app.command()
def gradle_script() -> int:
    """Print the script that adds a scan to `gradle check`.

    Save it, and apply it in each project that you ship.

    \b
      cpscan gradle-script > gradle/cpscan.gradle
    """
    from cpscan.api.gradle_script import gradle_script

    console.show(gradle_script(), for_people=False)
    return 0


@app.command()
@shared
def rules(
    settings: Settings,
    rule: Annotated[str | None, Argument(metavar="RULE", help="The rule to explain.", autocompletion=rule_ids)] = None,
    format: Annotated[Literal["text", "json", "markdown"], Option(help="The format of the report.")] = "text",
) -> int:
    """List the rules, or explain one.

    \b
      cpscan rules
      cpscan rules missing-member
      cpscan rules --pack strict
    """
    found = cpscan.rules(rule, settings)
    if format == "markdown":
        from cpscan.output import markdown

        _show(markdown.rules(found), format)
    elif format == "json":
        _show(json.document(found), format)
    else:
        _show(listings.rule(found[0], console.style()) if rule else listings.rule_list(found, console.style()), format)
    return 0
