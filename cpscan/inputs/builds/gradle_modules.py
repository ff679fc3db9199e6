"""From the text of a Gradle report to launches."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from cpscan.inputs.builds import gradle_layout, outputs
from cpscan.inputs.builds.gradle_cache import GradleCache, library
from cpscan.inputs.builds.gradle_log import ROOT, SIBLING, Edge, Project, classpath_order, is_estimate
from cpscan.inputs.builds.maven_repository import local_repository
from cpscan.inputs.coordinates import coordinate_of
from cpscan.inputs.launches import choose, flat
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import Build, Dependency, Launch, PathElement
from cpscan.model.request import Request

CONFIGURATIONS = {"runtime": "runtimeClasspath", "compile": "compileClasspath", "test": "testRuntimeClasspath"}
_HIDDEN = (
    "Gradle's text shows no file dependencies, classifiers or variants; "
    "for the exact classpath, run `cpscan scan` in the project's folder"
)
_ESTIMATED = "the order is an estimate, since Gradle's text does not show all that decides it"


def configuration_of(request: Request) -> str:
    return CONFIGURATIONS.get(request.scope, request.scope)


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


def build_of(file: str | None, folder: str | None, root: str, edges: tuple[Dependency, ...]) -> Build:
    """`file` is a project's build script, and `folder` lies in the build."""
    top = gradle_layout.root_of(folder) if folder else None
    title = gradle_layout.stated_title(top) if top else None
    return Build(gradle_layout.language_of(file), root, edges, file, title, top)


def unmatched(path: str) -> Launch:
    """Stands for a project that has code for the JVM, and no classpath that cpscan knows."""
    message = (
        f"{path} has JVM code, but neither the Java plugin's main source set nor a Kotlin JVM target, so it was not "
        "read; choose another project with --project, or scan its class folders and jars by name"
    )
    return flat([], name=path, gaps=(Gap("unmatched-module", message),))


class GradleBuild:
    def __init__(self, projects: list[Project], folders: Sequence[str], request: Request) -> None:
        self.projects, self.request = {project.path: project for project in projects}, request
        self.configuration = configuration_of(request)
        self.layout = gradle_layout.Layout(folders, "".join(project.title for project in projects))
        self.cache = GradleCache(local_repository(request, folders[0]))

    def launches(self) -> list[Launch]:
        sections = {path: name for path, x in self.projects.items() if (name := x.section_for(self.configuration))}
        if not sections:
            names = ", ".join(dict.fromkeys(name for x in self.projects.values() for name in x.sections))
            hint = (
                f"--scope can choose from: {names}" if names else "run `gradle :PROJECT:dependencies` for a subproject"
            )
            raise InputError(f"the report has no {self.configuration}; {hint}")
        aliases = {
            path: aliases_of(path, project.title)
            for path, project in self.projects.items()
            if path in sections or (self.request.scope == "runtime" and project.runs_on_a_jvm())
        }
        return [
            self._launch(self.projects[path], sections[path]) if path in sections else unmatched(path)
            for path in choose(aliases, self.request.project)
        ]

    def _launch(self, project: Project, section: str) -> Launch:
        edges = project.edges(section)
        found = {node: self._elements(node) for node in classpath_order(edges)}
        if missing := [node for node, elements in found.items() if elements is None]:
            raise outputs.not_on_disk(
                missing,
                "the working directory's build"
                if missing[0].startswith(SIBLING)
                else f"Gradle's cache in {self.cache.home}",
                "`gradle dependencies` downloads and builds no jars: run `cpscan scan` in the project's folder, which "
                "asks Gradle for them, or run `gradle build` there first",
            )
        path = [element for elements in found.values() for element in elements or []]
        estimated = is_estimate(project.sections[section])
        is_test = section.lower().endswith(("testruntimeclasspath", "testcompileclasspath"))
        own = [self._compilation(project.path, name) for name in (["test", "main"] if is_test else ["main"])]
        path = [
            *(outputs.output(folder) for compilation in own for folder in compilation.outputs if os.path.isdir(folder)),
            *outputs.unordered(path, "an estimated Gradle order" if estimated else None),
        ]
        root = project.title or project.path
        siblings = {node: node.removeprefix(SIBLING) for node in found if node.startswith(SIBLING)}
        owners = {root: project.path} | siblings
        unshipped = {node: self._compile_only(owner) for node, owner in owners.items()}
        needs = {node: [*(unshipped[node] or []), *self._variants(owner)] for node, owner in owners.items()}
        folder = self.layout.folder(project.path)
        build = build_of(gradle_layout.build_file(folder), folder, root, dependencies(edges, root, self.cache))
        if not folder and ":" in self.projects:
            build = replace(build, title=self.projects[":"].title or None)
        return flat(
            path,
            name=project.path,
            compile_only=outputs.with_siblings(root, path, needs),
            container_unknown=None in unshipped.values(),
            build=build,
            gaps=(
                Gap("incomplete-report", _HIDDEN),
                *([Gap("estimated-order", _ESTIMATED)] if estimated else []),
                *self._build_gaps(own, siblings.values(), "gradle testClasses" if is_test else "gradle classes"),
            ),
        )

    def _build_gaps(self, own: list[outputs.Compilation], siblings: Iterable[str], command: str) -> list[Gap]:
        needed = [self._compilation(sibling, with_jar=True) for sibling in siblings]
        if self._has_own_code:
            return outputs.compilation_gaps([*own, *needed], command)
        # A report names libraries, so it can be judged before anything is compiled.
        gaps = outputs.compilation_gaps(needed, command)
        if any(compilation.has_code for compilation in own):
            message = f"the project is not built, so only its libraries were checked; run `{command}`"
            gaps.append(Gap("incomplete-report", message))
        return gaps

    @cached_property
    def _has_own_code(self) -> bool:
        return any(outputs.is_built(folder) for path in self.projects for folder in self._compilation(path).outputs)

    def _compilation(self, path: str, source_set: str = "main", *, with_jar: bool = False) -> outputs.Compilation:
        """Empty if the project is not at hand."""
        if not (folder := self.layout.folder(path)):
            return outputs.Compilation([], [])
        target = self.projects[path].jvm_target() if path in self.projects else gradle_layout.built_jvm_target(folder)
        jar = gradle_layout.jar_of(folder) if with_jar else None
        return outputs.Compilation(
            gradle_layout.source_folders(folder, source_set, target),
            [*gradle_layout.output_folders(folder, source_set, target), *filter(None, [jar])],
            gradle_layout.awaits_generator(folder, source_set),
        )

    def _elements(self, node: str) -> list[PathElement] | None:
        if coordinate := coordinate_of(node):
            jars = self.cache.jars(coordinate)
            return None if jars is None else [library(jar, node) for jar in jars]
        path = node.removeprefix(SIBLING)
        if not (folder := self.layout.folder(path)):
            return None
        folders, jar = self._compilation(path).outputs, gradle_layout.jar_of(folder)
        if not jar and not os.path.isdir(f"{folder}/src") and not any(map(os.path.isdir, folders)):
            return []  # a platform
        return [outputs.output(x, node) for x in outputs.jar_or_folders(jar or folders[0], folders)]

    def _variants(self, path: str) -> list[PathElement]:
        """The text does not say which feature variants are meant, so the classes of all may satisfy a reference."""
        if not (folder := self.layout.folder(path)):
            return []
        names = gradle_layout.other_source_sets(folder)
        return [outputs.output(x) for name in names for x in gradle_layout.output_folders(folder, name)]

    def _compile_only(self, path: str) -> list[PathElement] | None:
        """None if the report does not tell, or they are not all on disk."""
        project = self.projects.get(path)
        sections = [project.section_for(x) for x in ("compileClasspath", self.configuration)] if project else []
        if not project or not all(sections):
            return None
        try:
            compiled, shipped = (classpath_order(project.edges(x)) for x in filter(None, sections))
        except InputError:
            return None
        modules = {node.rpartition(":")[0] if coordinate_of(node) else node for node in shipped}
        found = [self._elements(node) for node in compiled if not {node, node.rpartition(":")[0]} & modules]
        return None if None in found else [element for elements in found for element in elements or []]
