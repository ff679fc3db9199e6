"""A Gradle project folder: Gradle itself is asked for the files, their order and the graph."""

import os
import tempfile
from pathlib import Path

import msgspec
from msgspec.structs import replace

from cpscan.inputs.builds import gradle_layout, outputs
from cpscan.inputs.builds.gradle_cache import GradleCache
from cpscan.inputs.builds.gradle_log import Edge, failure_in
from cpscan.inputs.builds.gradle_modules import aliases_of, configuration_of, dependencies, library
from cpscan.inputs.builds.maven_repository import local_repository
from cpscan.inputs.builds.tool import last_lines, run_tool
from cpscan.inputs.context import Context
from cpscan.inputs.coordinates import coordinate_of
from cpscan.inputs.launches import choose, flat
from cpscan.model.errors import InputError
from cpscan.model.launch import Build, Element, Launch

_SCRIPT = os.path.join(os.path.dirname(__file__), "report.init.gradle")
_NO_NEW_JDK = "-Porg.gradle.java.installations.auto-download=false"


class _File(msgspec.Struct):
    node: str | None
    file: str


class _Project(msgspec.Struct, rename="camel"):
    """What the init script writes."""

    path: str
    name: str
    folder: str
    file: str
    configurations: list[str]
    failure: str | None = None
    files: list[_File] = []
    compiled: list[_File] = []
    edges: list[Edge] = []
    output: list[str] = []
    coordinate: str = ""
    war: bool = False
    java_home: str | None = None
    release: int | None = None

    @property
    def node(self) -> str:
        return f"project {self.path}"


def read_project(folder: str, context: Context) -> list[Launch]:
    request = context.request
    configuration = configuration_of(request)
    projects = _ask(folder, configuration, request.build_args)
    usable = {project.path: project for project in projects if configuration in project.configurations}
    if not usable:
        names = ", ".join(dict.fromkeys(name for project in projects for name in project.configurations))
        raise InputError(f"no project in {folder} has a {configuration}; --scope can choose from: {names or 'none'}")
    cache = GradleCache(local_repository(request, folder))
    siblings = {project.node: project for project in projects}
    chosen = choose({path: aliases_of(path, project.name) for path, project in usable.items()}, request.project)
    return [_launch(usable[path], siblings, cache) for path in chosen]


def _ask(folder: str, configuration: str, extra: tuple[str, ...]) -> list[_Project]:
    with tempfile.TemporaryDirectory(prefix="cpscan-") as scratch:
        options = [f"-Dcpscan.folder={scratch}", f"-Dcpscan.configuration={configuration}", _NO_NEW_JDK]
        arguments = ["-q", "-I", _SCRIPT, *options, "cpscanReport", *extra]
        status, log = run_tool("gradle", "gradlew", arguments, folder, gradle_layout.root_of(folder))
        if status:
            raise InputError(f"Gradle failed in {folder}: {failure_in(log) or last_lines(log)}")
        projects = [msgspec.json.decode(file.read_bytes(), type=_Project) for file in Path(scratch).iterdir()]
    return sorted(projects, key=lambda project: project.path)


def _launch(project: _Project, siblings: dict[str, _Project], cache: GradleCache) -> Launch:
    if project.failure:
        raise InputError(
            f"Gradle cannot resolve the classpath of {project.path}: {' '.join(project.failure.split())[:600]}"
        )
    own = [folder for folder in project.output if os.path.exists(folder)]
    if not own and os.path.isdir(os.path.join(project.folder, "src")):
        own = project.output[:1]
    path = outputs.unordered(_elements(project.files, siblings), "WEB-INF/lib" if project.war else None)
    path = [*map(outputs.output, own), *path]
    root = project.name if project.path == ":" else project.path
    needs = {
        node: _compile_only(owner, siblings)
        for node, owner in (siblings | {root: project}).items()
        if node == root or any(file.node == node for file in project.files)
    }
    file = project.file if os.path.exists(project.file) else None
    return flat(
        path,
        name=project.path,
        java_home=project.java_home,
        release=project.release,
        compile_only=outputs.with_siblings(root, path, needs),
        build=Build(gradle_layout.language_of(file), root, dependencies(project.edges, root, cache), file),
        gaps=tuple(outputs.unbuilt(path, "gradle classes")),
    )


def _compile_only(project: _Project, siblings: dict[str, _Project]) -> list[Element]:
    shipped = set(map(outputs.library_of, _elements(project.files, siblings)))
    return [x for x in _elements(project.compiled, siblings) if outputs.library_of(x) not in shipped]


def _elements(files: list[_File], siblings: dict[str, _Project]) -> list[Element]:
    found = []
    for item in files:
        if not (item.node or "").startswith("project "):
            found.append(library(item.file, item.node))
            continue
        source_set = "testFixtures" if item.file.endswith("-test-fixtures.jar") else "main"
        folders = gradle_layout.output_folders(os.path.dirname(os.path.dirname(item.file)), source_set)
        sibling = siblings.get(item.node or "")
        coordinate = coordinate_of(sibling.coordinate) if sibling else None
        if coordinate and source_set != "main":
            coordinate = replace(coordinate, classifier="test-fixtures")
        chosen = outputs.jar_or_folders(item.file, folders) if item.file.endswith(".jar") else [item.file]
        found += [outputs.output(path, item.node, coordinate) for path in chosen]
    return found
