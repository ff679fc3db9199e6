"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

import cpscan
from cpscan.model.request import Request
from cpscan.model.verdict import FailOn, Settings

Verbose = Annotated[bool, Option("--verbose", "-v", help="Show info findings, and cut no list short.")]


def _text(flag: str, metavar: str, help: str, *aliases: str, **more: Any) -> Any:
    return Option(flag, *aliases, metavar=metavar, help=help, show_default=False, **more)


def rule_ids() -> list[str]:
    """For the shell's completion."""
    return [rule.id for rule in cpscan.rules(settings=Settings(no_config=True))]


def request(
    inputs: Annotated[
        list[str] | None,
        Argument(
            metavar="INPUT",
            help="Jars, class folders, a folder of jars, a classpath, a WAR, EAR or Spring Boot jar, a Tomcat base, "
            "a container image, a Maven or Gradle project, coordinates (group:artifact:version), a saved build report, "
            "or - for standard input. By default, the project in this folder, else CLASSPATH.",
            show_default=False,
        ),
    ] = None,
    class_path: Annotated[str | None, _text("--class-path", "PATH", "As java reads it.", "-cp", "--classpath")] = None,
    command: Annotated[str | None, _text("--command", "LINE", "A whole launch line: 'java ...'.")] = None,
    pid: Annotated[int | None, _text("--pid", "N", "A running JVM.")] = None,
    java_home: Annotated[
        str | None, _text("--java-home", "DIR", "The target JDK. By default the launch's own, JAVA_HOME, then PATH.")
    ] = None,
    release: Annotated[int | None, _text("--release", "N", "The target Java release, if it is not installed.")] = None,
    loaders: Annotated[str | None, _text("--loaders", "FILE", "Custom loaders, in TOML.")] = None,
    main: Annotated[list[str] | None, _text("--main", "CLASS", "One more entry point. Repeatable.")] = None,
    loaded: Annotated[
        str | None, _text("--loaded", "FILE", "The classes that a real run loaded: the output of -verbose:class.")
    ] = None,
    provided: Annotated[
        list[str] | None, _text("--provided", "INPUT", "What the platform supplies, as a parent loader. Repeatable.")
    ] = None,
    project: Annotated[str | None, _text("--project", "NAME", "One module of a build.")] = None,
    scope: Annotated[
        str, _text("--scope", "NAME", "runtime (the default), compile, test or a Gradle configuration.")
    ] = "runtime",
    maven_repo: Annotated[str | None, _text("--maven-repo", "DIR", "The local Maven repository.")] = None,
    build_arg: Annotated[
        list[str] | None, _text("--build-arg", "ARG", "An argument for Maven or Gradle, as is all that follows --.")
    ] = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Neither read nor write the index cache.")] = False,
) -> Request:
    return Request(
        inputs=tuple(inputs or ()),
        class_path=class_path,
        command=command,
        pid=pid,
        java_home=java_home,
        release=release,
        loaders=loaders,
        main=tuple(main or ()),
        loaded=loaded,
        provided=tuple(provided or ()),
        project=project,
        scope=scope,
        maven_repo=maven_repo,
        build_args=tuple(build_arg or ()),
        cache=not no_cache,
    )


def settings(
    config: Annotated[str | None, _text("--config", "FILE", "The policy. By default the nearest cpscan.toml.")] = None,
    no_config: Annotated[bool, Option("--no-config", help="Read no cpscan.toml.")] = False,
    pack: Annotated[
        list[str] | None, _text("--pack", "NAME", "Add a rule pack: strict, crashes or a .toml file. Repeatable.")
    ] = None,
) -> Settings:
    return Settings(config=config, no_config=no_config, packs=tuple(pack or ()))


def gate(
    rule: Annotated[
        list[str] | None, _text("--rule", "ID", "Run only this rule. Repeatable.", autocompletion=rule_ids)
    ] = None,
    fail_on: Annotated[
        FailOn | None, Option(help="The lowest severity that fails. By default, error.", show_default=False)
    ] = None,
) -> dict[str, Any]:
    """The part of the settings that only a verdict needs."""
    rules = tuple(name.strip() for names in rule or () for name in names.split(","))
    return {"rules": rules, "fail_on": fail_on}


def shared(command: Callable[..., int]) -> Callable[..., int]:
    """Typer has no groups of options: swap a parameter named after a function above for that function's own."""
    own = inspect.signature(command).parameters
    groups = [
        (group, inspect.signature(group).parameters) for group in (request, settings, gate) if group.__name__ in own
    ]

    @functools.wraps(command)
    def wrapper(**values: Any) -> int:
        for group, names in groups:
            values[group.__name__] = group(**{name: values.pop(name) for name in names})
        return command(**values)

    grouped = {group.__name__: names.values() for group, names in groups}
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for name in own for p in grouped.get(name, [own[name]])]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper
