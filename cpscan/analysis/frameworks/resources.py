"""The classes that a framework's resources name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cpscan.analysis.frameworks.rules import Resource
from cpscan.formats.names import internal_name
from cpscan.loading.engine import Engine
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.globs import any_of

_XML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_LINE_COMMENT = re.compile(r"(?m)(?:#|^[ \t]*(?:!|//)).*$")
_DOTTED_NAME = re.compile(r"(?<![\w$.])[\w$]+(?:\.[\w$]+)+")


class Named(NamedTuple):
    name: str
    place: PlacedEntry
    resource: str


def named_by(rule: Resource, engine: Engine, loader: Loader, application: list[PlacedEntry]) -> Iterator[Named]:
    """`application` has the entries of the application's own code."""
    places = [place for place in engine.resource_order(loader) if not place.jdk and not place.assumed]
    if rule.copies == "application":
        places = [place for place in places if place in application]
    elif rule.copies == "web-application":
        places = [place for place in places if "/WEB-INF/" in place.path]
    copies = [(place, resource) for path in rule.paths for place in places for resource in _matching(place, path)]
    for place, resource in copies[:1] if rule.copies == "first" else copies:
        text = resource.rpartition("/")[2] if rule.names_in_path else text_of(place, resource)
        for part in re.findall(rule.pattern, text, re.MULTILINE):
            for written in _DOTTED_NAME.findall(part):
                name = _resolved(internal_name(written), engine, loader)
                if not rule.own_classes_only or place in application or place.entry.has_class(name):
                    yield Named(name, place, resource)


def _matching(place: PlacedEntry, path: str) -> list[str]:
    if "*" in path:
        return list(filter(any_of((path,)).match, place.entry.resources))
    return [path] if place.entry.member(path) else []


def text_of(place: PlacedEntry, resource: str) -> str:
    """Without comments, and with continued lines joined."""
    # Only the names matter, and without its zero bytes UTF-16 spells them as UTF-8 does.
    text = place.entry.read_resource(resource).replace(b"\0", b"").decode("utf-8-sig", "ignore")
    text = re.sub(r"\r\n?", "\n", text)
    if resource.endswith(".xml"):
        return _XML_COMMENT.sub("", text)
    return re.sub(r"\\\n[ \t]*", "", _LINE_COMMENT.sub("", text))


def _resolved(name: str, engine: Engine, loader: Loader) -> str:
    """A nested class may be written with a dot, as in source code."""
    if engine.find(loader, name):
        return name
    nested = "$".join(name.rsplit("/", 1))
    return nested if engine.find(loader, nested) else name
