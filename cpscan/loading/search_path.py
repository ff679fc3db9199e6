"""The entries of a search path: those that are searched, and those that are skipped."""

import os
from collections.abc import Callable
from functools import cached_property

from cpscan.formats.module_info import ModuleDescriptor
from cpscan.inputs.coordinates import identify
from cpscan.loading.entries import Entry, JarEntry
from cpscan.loading.jar_facts import JarFacts
from cpscan.model.coordinate import Coordinate
from cpscan.model.launch import Element

ABSENT = "it does not exist"


class Place:
    """An entry at its place in one loader's search order."""

    def __init__(self, element: Element, entry: Entry, facts: JarFacts | None = None) -> None:
        self.element, self.entry, self.facts, self.path = element, entry, facts, entry.path
        self.loader = ""
        self.named_by: Place | None = None
        self.serves: Callable[[str], bool] | None = None  # set where an index hides the other names
        self.module: ModuleDescriptor | None = None
        self.jdk = False
        self.assumed = False  # it only satisfies references

    @cached_property
    def coordinate(self) -> Coordinate | None:
        if self.element.coordinate or self.jdk or not isinstance(self.entry, JarEntry):
            return self.element.coordinate
        return identify(self.path, self.entry.archive) if self.entry.size else None

    def is_released_with(self, other: "Place") -> bool:
        one, two = self.coordinate, other.coordinate
        return self is other or bool(one and two and one.version == two.version and one.group == two.group)

    def malformed_for(self, package: str) -> str | None:
        """Why its manifest cannot be read, if defining a class of this package needs it."""
        return self.facts.malformed if package and self.facts and not self.module and not self.jdk else None

    @property
    def name(self) -> str:
        return short_name(self.path)


class Skipped:
    """An element that the JVM passes over in silence."""

    def __init__(self, element: Element, problem: str, named_by: Place | None = None) -> None:
        self.element, self.path, self.problem, self.named_by = element, element.path, problem, named_by
        self.name = short_name(self.path)
        self.listed = True  # the path itself has it, and not only a manifest


def short_name(path: str) -> str:
    """A jar's file name; for a folder, enough of its path to tell one module's `classes` from another's."""
    if path.startswith("jrt:") or "." in os.path.basename(path):
        return path if path.startswith("jrt:") else os.path.basename(path)
    parts = path.split("/")
    build = [n for n, part in enumerate(parts) if part in ("target", "build", "WEB-INF", "BOOT-INF")]
    return "/".join(parts[max(1, build[-1] - 1) :] if build and len(parts) - build[-1] < 5 else parts[-1:])
