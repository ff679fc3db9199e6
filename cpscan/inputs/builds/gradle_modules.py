"""From the text of a Gradle report to launches."""

import os
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from cpscan.inputs.builds import gradle_layout, outputs
from cpscan.inputs.builds.gradle_cache import GradleCache
from cpscan.inputs.builds.gradle_log import ROOT, Edge, Project, classpath_order, is_estimate
from cpscan.inputs.builds.maven_repository import local_repository
from cpscan.inputs.coordinates import coordinate_of, from_repository
from cpscan.inputs.launches import choose, flat
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import Build, Dependency, Element, Launch
from cpscan.model.request import Request

_CONFIGURATIONS = {"runtime": "runtimeClasspath", "compile": "compileClasspath", "test": "testRuntimeClasspath"}
_SIBLING = "project "
_HIDDEN = (
    "Gradle's text shows no file dependencies, classifiers or variants; "
    "for the exact classpath, run `cpscan scan` in the project's folder"
)
_ESTIMATED = "the order is an estimate, since Gradle's text does not show all that decides it"


def configuration_of(request: Request) -> str:
    return _CONFIGURATIONS.get(request.scope, request.scope)


def aliases_of(path: str, name: str) -> list[str]:
    return [path.lstrip(":"), path.lstrip(":").replace(":", "/"), name or path.rpartition(":")[2]]


def dependencies(edges: Iterable[Edge], root: str, cache: GradleCache) -> tuple[Dependency, ...]:
    found = []
    for edge in dict.fromkeys(edge for edge in edges if not edge.constraint and edge.target != ROOT):
        selected = coordinate_of(edge.target)
        # A range or a rich version is met by the one selected; it has not lost.
        plain = edge.requested and not any(sign in edge.requested for sign in "[](){+ ")
        lost = edge.requested if plain and selected and edge.requested != selected.version else None
        jars = cache.jars(replace(selected, version=lost)) if selected and lost else None
        found.append(Dependency(edge.source or root, edge.target, lost, jars[0] if jars else None))
    return tuple(found)


def library(file: str, node: str | None) -> Element:
    coordinate, cached = coordinate_of(node), from_repository(file)
    if coordinate and cached and cached.version == coordinate.version:
        coordinate = replace(coordinate, classifier=cached.classifier)
    return Element(os.path.realpath(file), coordinate, node=node)


class GradleBuild:
    def __init__(self, projects: list[Project], folders: Sequence[str], request: Request) -> None:
        self.projects, self.request = {project.path: project for project in projects}, request
        self.configuration = configuration_of(request)
        self.layout = gradle_layout.Layout(folders, "".join(project.title for project in projects))
        self.cache = GradleCache(local_repository(request, folders[0]))

    def launches(self) -> list[Launch]:
        usable = {path: x for path, x in self.projects.items() if self.configuration in x.sections}
        if not usable:
            names = ", ".join(dict.fromkeys(name for x in self.projects.values() for name in x.sections))
            hint = (
                f"--scope can choose from: {names}" if names else "run `gradle :PROJECT:dependencies` for a subproject"
            )
            raise InputError(f"the report has no {self.configuration}; {hint}")
        aliases = {path: aliases_of(path, project.title) for path, project in usable.items()}
        return [self._launch(usable[path]) for path in choose(aliases, self.request.project)]

    def _launch(self, project: Project) -> Launch:
        edges = project.edges(self.configuration)
        found = {node: self._elements(node) for node in classpath_order(edges)}
        if missing := [node for node, elements in found.items() if elements is None]:
            raise outputs.not_on_disk(
                missing,
                "the working directory's build"
                if missing[0].startswith(_SIBLING)
                else f"Gradle's cache in {self.cache.home}",
                "`gradle dependencies` downloads and builds no jars: run `cpscan scan` in the project's folder, which "
                "asks Gradle for them, or run `gradle build` there first",
            )
        path = [element for elements in found.values() for element in elements or []]
        estimated = is_estimate(project.sections[self.configuration])
        path = [*self._own(project), *outputs.unordered(path, "an estimated Gradle order" if estimated else None)]
        root = project.title or project.path
        owners = {root: project.path} | {x: x.removeprefix(_SIBLING) for x in found if x.startswith(_SIBLING)}
        unshipped = {node: self._compile_only(owner) for node, owner in owners.items()}
        file = gradle_layout.build_file(self.layout.folder(project.path))
        return flat(
            path,
            name=project.path,
            compile_only=outputs.with_siblings(root, path, {node: x or [] for node, x in unshipped.items()}),
            container_unknown=None in unshipped.values(),
            build=Build(gradle_layout.language_of(file), root, dependencies(edges, root, self.cache), file),
            gaps=(
                Gap("incomplete-report", _HIDDEN),
                *([Gap("estimated-order", _ESTIMATED)] if estimated else []),
                *outputs.unbuilt(path, "gradle classes"),
            ),
        )

    def _own(self, project: Project) -> list[Element]:
        if not (folder := self.layout.folder(project.path)):
            return []
        source_sets = ["test", "main"] if self.configuration.startswith("test") else ["main"]
        found = (x for name in source_sets for x in gradle_layout.output_folders(f"{folder}/build", name))
        return [outputs.output(x) for x in found if os.path.isdir(x)]

    def _elements(self, node: str) -> list[Element] | None:
        if coordinate := coordinate_of(node):
            jars = self.cache.jars(coordinate)
            return None if jars is None else [library(jar, node) for jar in jars]
        if not (folder := self.layout.folder(node.removeprefix(_SIBLING))):
            return None
        folders = gradle_layout.output_folders(f"{folder}/build")
        jar = gradle_layout.jar_of(f"{folder}/build")
        if not jar and not os.path.isdir(f"{folder}/src") and not any(map(os.path.isdir, folders)):
            return []  # a platform
        return [outputs.output(path, node) for path in outputs.jar_or_folders(jar or folders[0], folders)]

    def _compile_only(self, path: str) -> list[Element] | None:
        """None if the report does not tell, or they are not all on disk."""
        project = self.projects.get(path)
        if not project or "compileClasspath" not in project.sections:
            return None
        try:
            compiled, shipped = (classpath_order(project.edges(x)) for x in ("compileClasspath", self.configuration))
        except (InputError, KeyError):
            return None
        modules = {node.rpartition(":")[0] if coordinate_of(node) else node for node in shipped}
        found = [self._elements(node) for node in compiled if not {node, node.rpartition(":")[0]} & modules]
        return None if None in found else [element for elements in found for element in elements or []]
