"""Fixes in a build's own language."""

from collections.abc import Iterable
from html import escape

from cpscan.inputs.builds.declarations import Declaration
from cpscan.model.coordinate import Coordinate


def maven_dependency(
    coordinate: Coordinate, declared: Declaration | None = None, *, exclude: str | None = None, version: str = ""
) -> str:
    """The declaration as it stands, if there is one, with this exclusion or version."""
    fresh = zip(
        ("groupId", "artifactId", "version", "classifier"),
        (coordinate.group, coordinate.artifact, coordinate.version, coordinate.classifier),
    )
    settings = dict(declared.settings if declared else fresh) | ({"version": version} if version else {})
    modules = dict.fromkeys([*(declared.exclusions if declared else ()), *filter(None, [exclude])])
    exclusions = [_tag("exclusion", _leaves(zip(("groupId", "artifactId"), name.split(":")))) for name in modules]
    return _tag("dependency", [*_leaves(settings.items()), *([_tag("exclusions", exclusions)] if exclusions else [])])


def maven_managed(coordinate: Coordinate, version: str) -> str:
    return _tag("dependencyManagement", [_tag("dependencies", [maven_dependency(coordinate, version=version)])])


def gradle_exclude(coordinate: Coordinate, language: str) -> str:
    sign = " =" if language == "kotlin" else ":"
    arguments = f"group{sign} {_string(coordinate.group)}, module{sign} {_string(coordinate.artifact)}"
    return _block("configurations.configureEach", f"exclude({arguments})")


def gradle_strictly(coordinate: Coordinate, version: str, *, direct: bool) -> str:
    """Only a strict version can bring a higher one down."""
    line = _block(f"implementation({_string(coordinate.module)})", f"version {{ strictly({_string(version)}) }}")
    return _block("dependencies", line if direct else _block("constraints", line))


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
