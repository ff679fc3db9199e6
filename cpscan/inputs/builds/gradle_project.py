"""A Gradle project folder: Gradle itself is asked for the files, their order and the graph."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from cpscan.inputs.builds import gradle_layout, outputs
from cpscan.inputs.builds.gradle_cache import GradleCache
from cpscan.inputs.builds.gradle_log import shortened
from cpscan.inputs.builds.gradle_modules import (
    CONFIGURATIONS,
    aliases_of,
    build_of,
    configuration_of,
    dependencies,
    unmatched,
)
from cpscan.inputs.builds.gradle_outputs import BuildOutputs
from cpscan.inputs.builds.gradle_report import Classpath, File, Project, projects_in, suppliers_of
from cpscan.inputs.builds.maven_repository import local_repository
from cpscan.inputs.context import Context
from cpscan.inputs.launches import choose, flat, loader_of
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch


def read_project(folder: str, context: Context) -> list[Launch]:
    request = context.request
    projects = projects_in(folder, request)
    # A configuration that the user names is meant only for the projects that have it.
    everywhere = request.scope in CONFIGURATIONS
    candidates = {x.path: x for x in projects if x.classpaths or (everywhere and _is_unmatched(x))}
    if not candidates:
        names = ", ".join(dict.fromkeys(name for project in projects for name in project.configurations))
        wanted = configuration_of(request)
        raise InputError(f"no project in {folder} has a {wanted}; --scope can choose from: {names or 'none'}")
    aliases = {path: aliases_of(path, project.name) for path, project in candidates.items()}
    scanned = [candidates[path] for path in choose(aliases, request.project)]
    made = BuildOutputs([*projects, *suppliers_of(scanned, projects, folder, request)])
    cache = GradleCache(local_repository(request, folder))
    return [
        as_shipped(launch, project, made, context)
        for project in scanned
        for launch in launches_of(project, folder, made, cache)
    ]


def as_shipped(launch: Launch, project: Project, made: BuildOutputs, context: Context) -> Launch:
    if not (project.shadow and launch.build and len(project.classpaths) == 1):
        return launch
    from cpscan.inputs.shading import gradle_shadow, merging

    files = {x.file: x for x in project.classpaths[0].files}
    own = [x for x in loader_of(launch).path if x.own and not x.node]
    bundled = [*own, *made.elements(files.get(file) or File(file) for file in project.shadow.bundled)]
    # Shadow may write the application's main class into the manifest only when its task runs.
    shadow = replace(project.shadow, main_class=project.shadow.main_class or project.main_class)
    recipe = gradle_shadow.recipe_of(shadow, list(dict.fromkeys(bundled)), launch.build.language, context.archives)
    return merging.merged(launch, recipe, context)


def _is_unmatched(project: Project) -> bool:
    """Whether it has code for the JVM, and no source set to say where that is compiled to."""
    if any(source_set.name == "main" for source_set in project.source_sets):
        return False
    if project.compiles_for_jvm is None:
        return outputs.has_sources(gradle_layout.source_folders(project.folder))
    return project.compiles_for_jvm


def launches_of(project: Project, folder: str, made: BuildOutputs, cache: GradleCache) -> Iterator[Launch]:
    if _is_unmatched(project) and not any(classpath.has_source_set for classpath in project.classpaths):
        yield unmatched(project.path)
        return
    for classpath in project.classpaths:
        name = f"{project.path} ({classpath.target})" if len(project.classpaths) > 1 else project.path
        yield _launch(name, project, folder, classpath, made, cache)


def _launch(
    name: str, project: Project, folder: str, classpath: Classpath, made: BuildOutputs, cache: GradleCache
) -> Launch:
    if classpath.failure:
        raise InputError(f"Gradle cannot resolve the classpath of {project.path}: {shortened(classpath.failure)}")
    path = outputs.unordered(made.elements(classpath.files), "WEB-INF/lib" if project.war else None)
    root = project.name if project.path == ":" else project.path
    file = project.file if os.path.exists(project.file) else None
    compile_only = made.compile_only(classpath.files)
    return flat(
        path,
        main=[project.main_class] if project.main_class and not classpath.target else [],
        name=name,
        java_home=project.java_home,
        release=project.release,
        declared_release=classpath.declared_release,
        compile_only=outputs.with_siblings(root, path, {root: compile_only}),
        container_unknown=project.war and outputs.tells_nothing_of_its_container(path, compile_only),
        build=build_of(file, folder, root, dependencies(classpath.edges, root, cache)),
        gaps=tuple(made.gaps(classpath.files)),
    )
