"""Fixes in a build's own language."""

from collections.abc import Iterable
from html import escape

from cpscan.inputs.builds.declarations import Declaration
from cpscan.model.coordinate import Coordinate


def maven_dependency(
    coordinate: Coordinate, declared: Declaration | None = None, *, exclude: Iterable[str] = (), version: str = ""
) -> str:
    """The declaration as it stands, if there is one, with these exclusions or this version."""
    fresh = zip(
        ("groupId", "artifactId", "version", "classifier"),
        (coordinate.group, coordinate.artifact, coordinate.version, coordinate.classifier),
    )
    settings = dict(declared.settings if declared else fresh) | ({"version": version} if version else {})
    modules = dict.fromkeys([*(declared.exclusions if declared else ()), *exclude])
    exclusions = list(map(maven_exclusion, modules))
    return _tag("dependency", [*_leaves(settings.items()), *([_tag("exclusions", exclusions)] if exclusions else [])])


def maven_exclusion(module: str) -> str:
    return _tag("exclusion", _leaves(zip(("groupId", "artifactId"), module.split(":"))))


def maven_import(bom: Coordinate) -> str:
    names = {"groupId": bom.group, "artifactId": bom.artifact, "version": bom.version}
    return _tag("dependency", _leaves((names | {"type": "pom", "scope": "import"}).items()))


def maven_managed(dependency: str) -> str:
    return _tag("dependencyManagement", [_tag("dependencies", [dependency])])


def gradle_exclude(coordinate: Coordinate, language: str) -> str:
    sign = " =" if language == "kotlin" else ":"
    arguments = f"group{sign} {_string(coordinate.group)}, module{sign} {_string(coordinate.artifact)}"
    return _block("configurations.configureEach", f"exclude({arguments})")


def gradle_constraints(notations: Iterable[str]) -> str:
    lines = "\n".join(f"implementation({_string(notation)})" for notation in notations)
    return _block("dependencies", _block("constraints", lines))


def gradle_forced(notations: Iterable[str]) -> str:
    lines = "\n".join(f"resolutionStrategy.force({_string(notation)})" for notation in notations)
    return _block("configurations.configureEach", lines)


def gradle_managed(notations: Iterable[str]) -> str:
    """For Spring's dependency management plugin, which overrules Gradle's own means."""
    lines = "\n".join(f"dependency({_string(notation)})" for notation in notations)
    return _block("dependencyManagement", _block("dependencies", lines))


def gradle_dependency(coordinate: Coordinate) -> str:
    return _block("dependencies", f"implementation({_string(str(coordinate))})")


def _indented(text: str, blanks: int) -> str:
    return "\n".join(" " * blanks + line for line in text.split("\n"))


def _leaves(pairs: Iterable[tuple[str, str]]) -> list[str]:
    return [f"<{tag}>{escape(value)}</{tag}>" for tag, value in pairs if value]


def _tag(name: str, children: list[str]) -> str:
    return "\n".join([f"<{name}>", *(_indented(child, 2) for child in children), f"</{name}>"])


def _block(head: str, body: str) -> str:
    return f"{head} {{\n{_indented(body, 4)}\n}}"


def _string(text: str) -> str:
    """A name from a report must stay a string in the script that it is pasted into."""
    return '"' + "".join(f"\\{sign}" if sign in '\\"$' else sign for sign in text) + '"'
