"""The classpath that a running Gradle build hands over, as JSON. The recipes of docs/ci.md write it."""

import os
import re
from collections.abc import Iterator

import msgspec

from cpscan.inputs.builds import outputs
from cpscan.inputs.builds.gradle_cache import GradleCache, library, may_hold_classes
from cpscan.inputs.builds.gradle_log import ROOT, SIBLING, Edge
from cpscan.inputs.builds.gradle_modules import build_of, dependencies
from cpscan.inputs.builds.maven_repository import local_repository
from cpscan.inputs.coordinates import coordinate_of, from_repository
from cpscan.inputs.launches import flat
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import Element, Launch
from cpscan.model.request import Request

_SIGN = re.compile(r'\s*\{\s*"gradleProject"')
_SHADOW_UNREAD = (
    "the build hands over its classpath, and not how Shadow merges it; run `cpscan scan` in the project too"
)
_UNIQUE_SNAPSHOT = re.compile(r"(?<=-SNAPSHOT):\d{8}\.\d{6}-\d+$")


class _Handover(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    """A component is named as Gradle displays it: `group:name:version` or `project :path`."""

    gradle_project: str
    build_file: str
    java_home: str
    plugins: list[str]  # those of the ids that the recipe asks about which the project applies
    output: list[str]
    runtime_classpath: list[str]
    compile_classpath: list[str]
    components: dict[str, str]  # of each file that a dependency brings
    dependencies: list[tuple[str, str, str]]  # the component that asks, what it asks for, and the one that it gets


def is_handover(text: str) -> bool:
    return bool(_SIGN.match(text))


def read_handover(text: str, request: Request) -> Launch:
    try:
        build = msgspec.json.decode(text, type=_Handover)
    except msgspec.MsgspecError as error:
        raise InputError(f"this is not what the recipe for Gradle's `check` task writes: {error}") from None
    folder = os.path.dirname(build.build_file)
    root = os.path.basename(folder) if build.gradle_project == ":" else build.gradle_project
    path = list(_elements(build))
    compiled_against = [Element(os.path.realpath(x), from_repository(x)) for x in build.compile_classpath]
    cache = GradleCache(local_repository(request, folder))
    file = build.build_file if os.path.exists(build.build_file) else None
    return flat(
        outputs.unordered(path, "WEB-INF/lib" if "war" in build.plugins else None),
        name=build.gradle_project,
        java_home=build.java_home,
        compile_only=outputs.with_siblings(root, path, {root: [x for x in compiled_against if _is_needed(x, path)]}),
        build=build_of(file, folder, root, dependencies(_edges(build), root, cache)),
        gaps=(Gap("merged-jar", _SHADOW_UNREAD),) if "com.gradleup.shadow" in build.plugins else (),
    )


def _elements(build: _Handover) -> Iterator[Element]:
    """Sibling projects count as libraries: what they compile against is not known here, and each has its own check."""
    for file in build.runtime_classpath:
        if file in build.output:
            # Gradle lists a folder for each language, and makes only those that it has files for.
            if os.path.exists(file):
                yield outputs.output(file)
        elif may_hold_classes(file):
            yield library(file, _node(build.components.get(file, "")))


def _is_needed(compiled_against: Element, path: list[Element]) -> bool:
    return may_hold_classes(compiled_against.path) and all(x.path != compiled_against.path for x in path)


def _edges(build: _Handover) -> Iterator[Edge]:
    own_node = SIBLING + build.gradle_project
    for asking, requested, selected in build.dependencies:
        source, target = (ROOT if node == own_node else node or "" for node in map(_node, (asking, selected)))
        module, _, version = requested.rpartition(":")
        yield Edge(source, target, version if target.startswith(f"{module}:") else None)


def _node(component: str) -> str | None:
    """None for a file dependency."""
    if component.startswith("root project"):
        return f"{SIBLING}:"
    if component.startswith(SIBLING):
        return component.replace("'", "")
    node = _UNIQUE_SNAPSHOT.sub("", component)
    return node if coordinate_of(node) else None
