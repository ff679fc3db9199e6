"""The input of a request that is a Maven or Gradle project, whose files can be edited."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from cpscan.inputs.builds import gradle_layout
from cpscan.inputs.builds.pom import aggregator_of, reactor, read_pom
from cpscan.inputs.recognition import BUILD_FILES, is_project
from cpscan.model.launch import Launch
from cpscan.model.request import Request


@dataclass(frozen=True)
class ProjectInput:
    request: Request
    given: str | None  # as it stands among the inputs; None for the current folder
    folder: str
    tool: Literal["Maven", "Gradle"]
    root: str  # the folder of the whole build
    files: tuple[str, ...]  # those that say what its modules are
    gradle_paths: tuple[str, ...] = ()  # of the projects that are scanned

    def moved(self, path_of: Callable[[str], Path]) -> Request:
        """The same request, about a copy of the project."""
        if self.given is None:
            return replace(self.request, inputs=(str(path_of(self.folder)),))
        copy = str(path_of(os.path.realpath(self.given)))
        return replace(self.request, inputs=tuple(copy if x == self.given else x for x in self.request.inputs))


def project_input(request: Request, launches: Sequence[Launch]) -> ProjectInput | None:
    """None for any other input: jars, a launch line, a saved report."""
    builds = [launch.build for launch in launches if launch.build]
    named = [x for x in request.inputs if is_project(x) or (os.path.basename(x) in BUILD_FILES and os.path.isfile(x))]
    has_other_input = request.inputs or any(x is not None for x in (request.class_path, request.command, request.pid))
    if not builds or len(named) > 1 or (has_other_input and not named):
        return None
    given = next(iter(named), None)
    path = os.path.realpath(given or ".")
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    if builds[0].language == "maven" and (pom := read_pom(folder)):
        top = aggregator_of(pom)
        poms = (ancestor.path for module in [*reactor(top), pom] for ancestor in module.lineage())
        return ProjectInput(request, given, folder, "Maven", top.folder, tuple(dict.fromkeys(poms)))
    root = gradle_layout.root_of(folder)
    scripts = [os.path.join(x, name) for x in (root, folder) for name in BUILD_FILES]
    files = tuple(filter(os.path.isfile, [*scripts, *(build.file for build in builds if build.file)]))
    paths = tuple(dict.fromkeys(launch.name.partition(" (")[0] for launch in launches))
    return ProjectInput(request, given, folder, "Gradle", root, files, paths)
