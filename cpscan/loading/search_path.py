"""The entries of a search path: those that are searched, and those that are skipped."""

import os
from collections.abc import Callable
from functools import cached_property

from cpscan.formats.module_info import ModuleDescriptor
from cpscan.inputs.coordinates import identify
from cpscan.loading.entries import Entry, JarEntry
from cpscan.loading.jar_facts import JarFacts
from cpscan.model.coordinate import Coordinate
from cpscan.model.entry import LoaderEntry, short_name
from cpscan.model.flaws import SkipKind, SkippedEntry
from cpscan.model.launch import NESTED, PathElement

ABSENT = "it does not exist"


def coordinate_of(entry: Entry) -> Coordinate | None:
    """What a jar's path and content say that it is."""
    return identify(entry.path, entry.archive) if isinstance(entry, JarEntry) and entry.size else None


class PlacedEntry:
    """An entry at its place in one loader's search order."""

    def __init__(self, element: PathElement, entry: Entry, facts: JarFacts | None = None) -> None:
        self.element, self.entry, self.facts, self.path = element, entry, facts, entry.path
        self.loader = ""
        self.named_by: PlacedEntry | None = None
        self.serves: Callable[[str], bool] | None = None  # set where an index hides the other names
        self.module: ModuleDescriptor | None = None
        self.jdk = False
        self.assumed = False  # it only satisfies references
        self.position: int | None = None  # on its loader's path, from 1
        self.java_release = 0
        # The engine replaces it with one that remembers, since the next launch has the same entries.
        self.coordinate_of: Callable[[Entry], Coordinate | None] = coordinate_of

    @cached_property
    def info(self) -> LoaderEntry:
        """As a plain value. Ask only once the engine is built."""
        return LoaderEntry(
            path=self.path,
            name=self.name,
            loader=self.loader,
            position=self.position,
            coordinate=self.coordinate,
            own=self.element.own,
            jdk=self.jdk,
            java_release=self.java_release,
            assumed=self.assumed,
            opaque=self.entry.opaque,
            unordered=self.element.unordered,
            node=self.element.node,
            module=self.module.name if self.module else None,
            class_count=0 if self.jdk else self.entry.class_count,
            size=self.entry.size,
        )

    @property
    def coordinate(self) -> Coordinate | None:
        return self.element.coordinate or (None if self.jdk else self.coordinate_of(self.entry))

    def serves_package(self, package: str) -> bool:
        return self.serves is None or self.serves(f"{package}/")

    def malformed_for(self, package: str) -> str | None:
        """Why its manifest cannot be read, if defining a class of this package needs it."""
        return self.facts.malformed if package and self.facts and not self.module and not self.jdk else None

    @property
    def name(self) -> str:
        return short_name(self.path)


class Skipped:
    """An element that the JVM passes over in silence."""

    def __init__(self, element: PathElement, problem: str) -> None:
        self.element, self.path, self.problem = element, element.path, problem
        self.named_by: PlacedEntry | None = None
        self.name = short_name(self.path)
        self.listed = True  # the path itself has it, and not only a manifest

    @cached_property
    def kind(self) -> SkipKind:
        if self.problem is ABSENT:
            return "absent"
        outermost_file = self.path.partition(NESTED)[0]
        return "malformed" if os.access(outermost_file, os.R_OK) else "unreadable"

    @property
    def info(self) -> SkippedEntry:
        return SkippedEntry(
            path=self.path,
            kind=self.kind,
            problem=self.problem,
            named_by=self.named_by.info if self.named_by else None,
            listed=self.listed,
            build_output=self.element.build_output,
        )
