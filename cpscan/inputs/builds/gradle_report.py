"""Runs report.init.gradle in a Gradle build, and reads what it writes."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from cpscan.inputs.builds import gradle_layout
from cpscan.inputs.builds.gradle_log import SIBLING, Edge, failure_in
from cpscan.inputs.builds.tool import last_lines, run_tool
from cpscan.model.errors import InputError
from cpscan.model.merge import Relocation
from cpscan.model.request import Request

_SCRIPT = os.path.join(os.path.dirname(__file__), "report.init.gradle")
_TASK = "cpscanReport"
LEAVE_NO_TRACE = (
    "-Dorg.gradle.java.installations.auto-download=false",
    # Gradle 8 heeds that only as a project property. This makes it one without -P, which Gradle 9.1 deprecates for it.
    "-Dorg.gradle.project.org.gradle.java.installations.auto-download=false",
    "-Dorg.gradle.problems.report=false",  # it would replace the report in build/reports
)


class File(msgspec.Struct):
    """One entry of a classpath."""

    file: str
    node: str | None = None  # None for a file dependency or a source set's output
    near: str | None = None  # for a folder with no node, the project that it lies in

    @property
    def project(self) -> str | None:
        """The path of the project that may have made it."""
        return self.node.removeprefix(SIBLING) if self.node and self.node.startswith(SIBLING) else self.near


class SourceSet(msgspec.Struct, rename="camel"):
    name: str
    target: str  # of Kotlin Multiplatform, or empty
    sources: list[str]
    resources: list[str]
    class_folders: list[str]
    resource_folder: str | None
    jar: str | None = None
    classifier: str = ""
    compiled_against: list[File] = []
    shipped: list[File] = []

    @property
    def folders(self) -> list[str]:
        return [*self.class_folders, *filter(None, [self.resource_folder])]


class Classpath(msgspec.Struct, rename="camel"):
    failure: str | None = None
    has_source_set: bool = False
    target: str = ""
    files: list[File] = []
    edges: list[Edge] = []
    declared_release: int | None = None


class Shadow(msgspec.Struct, rename="camel"):
    """The `shadowJar` task."""

    jar: str
    bundled: list[str]  # the files of the dependencies, in the order that they are copied in
    includes: tuple[str, ...]
    excludes: tuple[str, ...]
    relocations: list[Relocation]
    relocation_prefix: str | None  # if every package of the dependencies is relocated
    transformers: list[tuple[str, str]]  # each one's class, and its `resource`
    duplicates: str  # the DuplicatesStrategy
    has_copy_actions: bool  # `filesMatching` or `eachFile`
    writes_duplicates: bool  # Shadow 9 does; earlier versions keep the first copy whatever the strategy
    minimizes: bool
    multi_release: bool
    main_class: str | None


class Project(msgspec.Struct, rename="camel"):
    path: str  # that of an included build's project starts with the build's name
    name: str
    folder: str
    build_folder: str
    file: str
    coordinate: str
    configurations: list[str]
    compiles_for_jvm: bool | None  # None if the build does not tell
    war: bool
    java_home: str | None
    release: int | None
    source_sets: list[SourceSet]
    classpaths: list[Classpath]  # those of the scope: one for each JVM target
    main_class: str | None = None  # the application plugin's, if the scope is `runtime`
    shadow: Shadow | None = None  # if the scope is `runtime`


def projects_in(folder: str, request: Request) -> list[Project]:
    """The project of this folder, and those below it."""
    return _run(folder, [_TASK], request)


def suppliers_of(scanned: list[Project], known: list[Project], folder: str, request: Request) -> list[Project]:
    """The other projects that the scanned ones use: those of included builds, and those beside the folder."""
    used = {path for project in scanned for file in _files_of(project) if (path := file.project)}
    unknown = sorted(used - {project.path for project in known})
    return _run(folder, [f"{path.rstrip(':')}:{_TASK}" for path in unknown], request) if unknown else []


def _files_of(project: Project) -> Iterator[File]:
    for classpath in project.classpaths:
        yield from classpath.files
    for source_set in project.source_sets:
        yield from source_set.compiled_against


def _run(folder: str, tasks: list[str], request: Request) -> list[Project]:
    with tempfile.TemporaryDirectory(prefix="cpscan-") as scratch:
        options = [f"-Dcpscan.folder={scratch}", f"-Dcpscan.scope={request.scope}", *LEAVE_NO_TRACE]
        arguments = ["-q", "-I", _SCRIPT, *options, *tasks, *request.build_args]
        root = gradle_layout.root_of(folder)
        status, log = run_tool("gradle", "gradlew", arguments, folder, root, shown=request.build_args)
        if status:
            raise InputError(f"Gradle failed in {folder}: {failure_in(log) or last_lines(log)}")
        projects = [msgspec.json.decode(file.read_bytes(), type=Project) for file in Path(scratch).iterdir()]
    return sorted(projects, key=lambda project: project.path)
