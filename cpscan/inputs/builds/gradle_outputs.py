"""Matches the files of a Gradle classpath to the source sets that make them."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from cpscan.inputs.builds import generators, outputs
from cpscan.inputs.builds.gradle_cache import library, may_hold_classes
from cpscan.inputs.builds.gradle_log import SIBLING
from cpscan.inputs.builds.gradle_report import File, Project, SourceSet
from cpscan.inputs.coordinates import coordinate_of
from cpscan.model.gap import Gap
from cpscan.model.launch import PathElement


class _Maker(NamedTuple):
    project: Project
    source_set: SourceSet


class BuildOutputs:
    def __init__(self, projects: Iterable[Project]) -> None:
        self._projects = {project.path: project for project in projects}
        self._makers: dict[str, _Maker] = {}
        for project in self._projects.values():
            for source_set in project.source_sets:
                for file in filter(None, [*source_set.folders, source_set.jar]):
                    self._makers.setdefault(file, _Maker(project, source_set))

    def elements(self, files: Iterable[File]) -> list[PathElement]:
        return list(dict.fromkeys(element for file in files for element in self._elements(file)))

    def compile_only(self, files: list[File]) -> list[PathElement]:
        """What the source sets behind these files compile against and do not ship."""
        source_sets = {id(x): x for file in files for x in self._source_sets(file)}
        found = []
        for source_set in source_sets.values():
            shipped = set(map(outputs.library_of, self.elements(source_set.shipped)))
            found += [x for x in self.elements(source_set.compiled_against) if outputs.library_of(x) not in shipped]
        return found

    def gaps(self, files: list[File]) -> list[Gap]:
        """For the build's own code among these files that is not built, or is older than its sources."""
        listed = {file.file for file in files}
        makers = {id(x.source_set): x for file in files if (x := self._makers.get(file.file))}
        compilations = [_compilation(maker, listed) for maker in makers.values()]
        tasks = sorted({_compile_task(maker.source_set) for maker in makers.values()})
        gaps = outputs.compilation_gaps(compilations, " ".join(["gradle", *tasks]))
        # No class folder can stand in for a jar of another task's making, such as a shaded one.
        packed = (x.file for x in files if x.node and x.project and x.file not in self._makers)
        if absent := tuple(file for file in packed if file.endswith(".jar") and not os.path.exists(file)):
            message = (
                f"the project is not built: there is no {absent[0]}; run the task that makes it, or `gradle build`"
            )
            gaps.append(Gap("not-built", message, absent))
        return gaps

    def _source_sets(self, file: File) -> list[SourceSet]:
        if maker := self._makers.get(file.file):
            return [maker.source_set]
        project = self._projects.get(file.project or "") if file.node else None
        return [x for x in project.source_sets if x.name == "main"] if project else []

    def _elements(self, file: File) -> Iterator[PathElement]:
        if maker := self._makers.get(file.file):
            coordinate = coordinate_of(maker.project.coordinate) if file.node else None
            coordinate = coordinate and replace(coordinate, classifier=maker.source_set.classifier)
            yield from (outputs.output(path, file.node, coordinate) for path in _on_disk(file.file, maker.source_set))
        elif not may_hold_classes(file.file):
            return
        elif file.node and file.node.startswith(SIBLING):
            project = self._projects.get(file.project or "")
            yield outputs.output(file.file, file.node, coordinate_of(project.coordinate) if project else None)
        else:
            yield library(file.file, file.node)


def _compilation(maker: _Maker, listed: set[str]) -> outputs.Compilation:
    source_set = maker.source_set
    jars = [source_set.jar] if source_set.jar and source_set.jar in listed else []
    # A generator's plugin adds a source folder below the build folder.
    generated = [folder for folder in source_set.sources if folder.startswith(maker.project.build_folder + os.sep)]
    schemas = os.path.join(maker.project.folder, "src", source_set.name)
    awaited = bool(generated) and generators.has_yet_to_run(schemas, [*generated, *source_set.folders])
    return outputs.Compilation(source_set.sources, [*source_set.class_folders, *jars], awaited)


def _on_disk(file: str, source_set: SourceSet) -> list[str]:
    """Gradle lists a folder for each language and one for resources, but makes only those that it has files for."""
    chosen = outputs.jar_or_folders(file, source_set.folders) if file == source_set.jar else [file]
    awaits_resources = file not in source_set.class_folders and any(map(outputs.is_built, source_set.resources))
    return [path for path in chosen if os.path.exists(path) or awaits_resources]


def _compile_task(source_set: SourceSet) -> str:
    if source_set.target:
        return f"{source_set.target}{source_set.name[0].upper()}{source_set.name[1:]}Classes"
    return "classes" if source_set.name == "main" else f"{source_set.name}Classes"
