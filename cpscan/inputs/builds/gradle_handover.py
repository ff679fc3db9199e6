"""The script for Gradle's `check` task, and the JSON that it hands over from the running build."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from cpscan.inputs.builds.gradle_cache import GradleCache, library
from cpscan.inputs.builds.gradle_log import SIBLING
from cpscan.inputs.builds.gradle_outputs import BuildOutputs
from cpscan.inputs.builds.gradle_project import as_shipped, launches_of
from cpscan.inputs.builds.gradle_report import File, Project
from cpscan.inputs.builds.maven_repository import local_repository
from cpscan.inputs.context import Context
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch, PathElement

_SIGN = re.compile(r'\s*\{\s*"cpscanScript"\s*:\s*"(\w*)"')
_HEADING = "// Written by `cpscan gradle-script`. Write it again instead of editing it.\n"
_INIT_SCRIPT_ONLY = "// The rest is for the init script only."
_WRITE_IT_AGAIN = "run `cpscan gradle-script > gradle/cpscan.gradle`"


class _Handover(msgspec.Struct, rename="camel"):
    java_home: str  # of the JVM that runs Gradle
    project: Project
    suppliers: list[Project]


def script() -> str:
    template = _template()
    return _HEADING + template.replace("@DIGEST@", _digest(template))


def _template() -> str:
    """The init script's classes, so that a project is described in one way, and then the tasks for `check`."""
    folder = Path(__file__).parent
    init_script = (folder / "report.init.gradle").read_text("utf-8")
    classes = init_script[init_script.index("import ") : init_script.index(_INIT_SCRIPT_ONLY)]
    return classes + (folder / "check.gradle").read_text("utf-8")


def _digest(template: str) -> str:
    return hashlib.sha256(template.encode()).hexdigest()[:16]


def is_handover(text: str) -> bool:
    return bool(_SIGN.match(text))


def read_handover(text: str, context: Context) -> list[Launch]:
    build = _decoded(text)
    project = build.project
    if not project.classpaths:
        raise InputError(f"{project.path} has no runtimeClasspath; apply cpscan's script in the projects that you ship")
    if project.release is None:  # with no toolchain, Gradle compiles and runs with its own JVM
        project = replace(project, java_home=build.java_home)
    made = _DescribedOutputs([project, *build.suppliers])
    cache = GradleCache(local_repository(context.request, project.folder))
    launches = launches_of(project, project.folder, made, cache)
    return [_up_to_date(as_shipped(launch, project, made, context)) for launch in launches]


def _decoded(text: str) -> _Handover:
    # Another version's script may leave out something that decides the verdict.
    if not (sign := _SIGN.match(text)) or sign[1] != _digest(_template()):
        raise InputError(f"the build's script is from another version of cpscan; {_WRITE_IT_AGAIN}")
    try:
        return msgspec.json.decode(text, type=_Handover)
    except msgspec.MsgspecError as error:
        raise InputError(f"this is not what cpscan's Gradle script writes: {error}; {_WRITE_IT_AGAIN}") from None


def _up_to_date(launch: Launch) -> Launch:
    """Gradle has just built everything. It goes by content, so a source may be newer than its class."""
    return replace(launch, gaps=tuple(gap for gap in launch.gaps if gap.kind != "stale-classes"))


class _DescribedOutputs(BuildOutputs):
    """A project of an included build counts as a library, since what it compiles against is not handed over."""

    def __init__(self, projects: list[Project]) -> None:
        super().__init__(projects)
        self._described = {None, *(SIBLING + project.path for project in projects)}

    def elements(self, files: Iterable[File]) -> list[PathElement]:
        found = super().elements(files)
        return [library(x.path, x.node) if x.own and x.node not in self._described else x for x in found]
