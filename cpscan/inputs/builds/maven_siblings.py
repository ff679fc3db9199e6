"""What stands on a class path for another module of the same Maven build."""

import os
from dataclasses import dataclass

from msgspec.structs import replace

from cpscan.inputs.builds import outputs
from cpscan.inputs.builds.maven_layout import Layout
from cpscan.inputs.builds.maven_nodes import Node
from cpscan.inputs.builds.maven_repository import find_jar
from cpscan.model.gap import Gap
from cpscan.model.launch import PathElement


@dataclass(frozen=True)
class Sibling:
    element: PathElement
    compilation: outputs.Compilation | None = None  # what must be built and up to date for the element to be right
    gap: Gap | None = None


def sibling(node: Node, layout: Layout, repository: str, *, packaged: bool) -> Sibling:
    """Its class folder, or its jar where packaging changes the classes. `packaged`: the report's run built the jars."""
    coordinate = node.coordinate
    tests = coordinate.classifier == "tests"
    classes = node.file if node.file and os.path.isdir(node.file) else layout.classes(tests=tests)
    jar = node.file if node.file and os.path.isfile(node.file) else layout.jar(coordinate)
    needs_jar = not tests and (bool(coordinate.classifier) or layout.is_repackaged)

    def found(path: str, gap: Gap | None = None) -> Sibling:
        element = outputs.output(path, str(coordinate), coordinate)
        # The libraries that a jar bundles are no entry points. The module's own scan covers its own classes.
        if os.path.isfile(path) and (needs_jar or outputs.has_other_classes(path, classes)):
            element = replace(element, own=False)
        return Sibling(element, None if gap else layout.compilation(path, tests=tests), gap)

    def installed(path: str) -> Sibling:
        message = f"{coordinate} is a module of this build, but its installed jar was read, which may be out of date"
        return found(path, Gap("installed-sibling", f"{message}; run `mvn package`", (os.path.realpath(path),)))

    if os.path.realpath(jar).startswith(repository + os.sep):
        return installed(jar)
    has_classes = outputs.is_built(classes) and not needs_jar
    if os.path.isfile(jar) and (
        packaged or jar == node.file or not has_classes or outputs.packaging_changed(classes, jar)
    ):
        return found(jar)
    if has_classes:
        return found(classes)
    if in_repository := find_jar(repository, coordinate):
        return installed(in_repository)
    if needs_jar:
        message = f"the project is not built: another module needs the jar {jar}; run `mvn package -DskipTests`"
        return found(jar, Gap("not-built", message, (jar,)))
    return found(classes)
