"""Where a build's files declare a dependency."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from msgspec.structs import replace

from cpscan.inputs.builds import gradle_layout
from cpscan.inputs.builds.pom import Pom, aggregator_of, reactor, read_pom
from cpscan.inputs.text import read_text
from cpscan.inputs.xml import text_of
from cpscan.model.launch import Build, Dependency, Location, PathElement

_SECTIONS = ("dependencies", "profiles/profile/dependencies")


@dataclass(frozen=True)
class Declaration:
    location: Location
    # What a POM's <dependency> says now, so that a replacement loses nothing.
    settings: tuple[tuple[str, str], ...] = ()
    exclusions: tuple[str, ...] = ()


def module_of(node: str) -> str:
    return ":".join(node.split(":")[:2])


class BuildFiles:
    """The files of one module's build. Each is read when it is first needed."""

    def __init__(self, build: Build, path: Sequence[PathElement]) -> None:
        self.build, self._path = build, path
        self._read_pom = cache(read_pom)

    def file_of(self, owner: str) -> str | None:
        """`owner` is the root node or a sibling's."""
        file = self.build.file
        if owner == self.build.root or not file:
            return file
        if self.build.language == "maven":
            return self._reactor[module_of(owner)].path if module_of(owner) in self._reactor else None
        layout = gradle_layout.Layout([os.path.dirname(file)], "")
        return gradle_layout.build_file(layout.folder(owner.removeprefix("project ")))

    def is_module(self, node: str) -> bool:
        """Whether it is surely a module of this Maven build, and not another release of one."""
        pom = self._reactor.get(module_of(node))
        return pom is not None and node == f"{pom.name}:{pom.fixed_version}"

    def find(self, owner: str, node: str) -> Declaration | None:
        if not (file := self.file_of(owner)):
            return None
        if self.build.language == "maven":
            return next(_in_poms(self._read_pom(file), module_of(node)), None)
        return next((Declaration(location) for location in _in_gradle(file, node)), None)

    @cached_property
    def whole_graph(self) -> Build:
        """With the edges that only the POMs show: Maven's plain reports name one dependent of each jar, or none."""
        if self.build.language != "maven" or self.build.is_whole:
            return self.build
        nodes = {module_of(element.node): element.node for element in self._path if element.node}
        poms = {self.build.root: self._pom} | {x.node: self._pom_of(x) for x in self._path if x.node}
        known = {(edge.source, edge.target) for edge in self.build.dependencies}
        implied = (
            (source, nodes[module])
            for source, pom in poms.items()
            for module in (_passed_on(pom, own=source == self.build.root) if pom else ())
            if module in nodes
        )
        added = (Dependency(*pair) for pair in implied if pair not in known)
        return replace(self.build, dependencies=(*self.build.dependencies, *added))

    @cached_property
    def _pom(self) -> Pom | None:
        return self._read_pom(self.build.file) if self.build.file and self.build.language == "maven" else None

    @cached_property
    def _reactor(self) -> dict[str, Pom]:
        return {pom.name: pom for pom in reactor(aggregator_of(self._pom))} if self._pom else {}

    def _pom_of(self, element: PathElement) -> Pom | None:
        if not (coordinate := element.coordinate):
            return None
        beside = os.path.join(os.path.dirname(element.path), f"{coordinate.artifact}-{coordinate.version}.pom")
        return self._reactor.get(coordinate.module) if element.build_output else read_pom(beside)


def _passed_on(pom: Pom, *, own: bool) -> Iterator[str]:
    for ancestor in pom.lineage():
        for module, element in ancestor.dependencies("dependencies"):
            transitive = text_of(element, "optional") != "true"
            if text_of(element, "scope") in ("", "compile", "runtime") and (own or transitive):
                yield module


def _in_poms(pom: Pom | None, module: str) -> Iterator[Declaration]:
    for ancestor in pom.lineage() if pom else ():
        for name, element in ancestor.dependencies(*_SECTIONS):
            if name == module:
                tags = ("groupId", "artifactId", "version", "type", "classifier", "scope", "optional")
                excluded = element.findall("exclusions/exclusion")
                line = getattr(element.find("artifactId"), "sourceline", 1)
                yield Declaration(
                    Location(ancestor.path, line),
                    tuple((tag, value) for tag in tags if (value := text_of(element, tag))),
                    tuple(f"{text_of(x, 'groupId')}:{text_of(x, 'artifactId')}" for x in excluded),
                )


def _in_gradle(file: str, node: str) -> Iterator[Location]:
    """In the project's own script, else in the version catalog, else in the root's script."""
    if node.startswith("project "):
        pattern = rf"""project\(.*["']{re.escape(node.removeprefix("project "))}["']"""
    else:
        group, artifact = map(re.escape, node.split(":")[:2])
        pattern = rf"""["']{group}:{artifact}[:"'@]|["']{group}["'].*["']{artifact}["']"""
    root = gradle_layout.root_of(os.path.dirname(file))
    for path in filter(None, [file, f"{root}/gradle/libs.versions.toml", gradle_layout.build_file(root)]):
        for number, line in enumerate(read_text(path).split("\n") if os.path.isfile(path) else [], 1):
            if re.search(pattern, line) and not line.lstrip().startswith(("//", "#", "*", "exclude")):
                yield Location(path, number)
