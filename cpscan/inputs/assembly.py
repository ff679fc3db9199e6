"""Puts a request's inputs and options together."""

import os
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from cpscan.formats.archive import Archives
from cpscan.formats.names import binary_name
from cpscan.inputs import paths, recognition, running
from cpscan.inputs.context import Context
from cpscan.inputs.coordinate_input import named_by_input
from cpscan.inputs.deployed import uber_jar
from cpscan.inputs.deployed.web_xml import with_web_classes
from cpscan.inputs.launches import amend, flat, loader_of, unmatched_wildcards, with_gaps
from cpscan.inputs.loaded import read_loaded
from cpscan.inputs.text import STDIN
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import PROVIDED, Launch, LoaderSpec, PathElement
from cpscan.model.request import Request


def describe(request: Request, archives: Archives, release_of: Callable[[str], int]) -> list[Launch]:
    """One launch for each build module or deployed application; any other inputs form one together."""
    if [*request.inputs, *request.provided, request.loaders, request.loaded].count(STDIN) > 1:
        raise InputError("standard input can be read only once")
    context = Context(request, archives, release_of)
    launches = [uber_jar.with_merge(with_web_classes(launch), context) for launch in _combine(_read_all(context))]
    if request.provided:
        platform, gaps = _provided(context)
        launches = [with_gaps(_under(platform, launch), *gaps) for launch in launches]
    if request.loaded is not None:
        loaded = read_loaded(request.loaded)
        launches = [replace(launch, loaded=loaded) for launch in launches]
    return [_with_jdk(_with_options(launch, request), context) for launch in launches]


def _read_all(context: Context) -> list[list[Launch]]:
    request = context.request
    if sum(option is not None for option in (request.command, request.pid, request.class_path)) > 1:
        raise InputError("--command, --pid and --class-path each give the class path; use one of them")
    groups = []
    if request.command is not None:
        groups.append(running.read_command(request.command, context))
    if request.pid is not None:
        groups.append(running.read_process(request.pid, context))
    if request.class_path is not None:
        path = paths.class_path(request.class_path)
        groups.append([flat(path, gaps=unmatched_wildcards(path))])
    sole = not groups and len(request.inputs) == 1
    groups += _read_inputs(request.inputs, context, sole=sole)
    if groups:
        return groups
    if recognition.is_project("."):
        return [recognition.read_input(".", context, sole=True)]
    if os.environ.get("CLASSPATH") or request.loaders:
        variable = os.environ.get("CLASSPATH")
        return [[flat(paths.class_path(variable) if variable else [])]]
    raise InputError(
        "nothing to scan: there is no Maven or Gradle project here, and CLASSPATH is not set. "
        "Name a jar, a folder or a build report, or `-` for standard input"
    )


def _read_inputs(inputs: Sequence[str], context: Context, *, sole: bool) -> Iterator[list[Launch]]:
    """All coordinates make one classpath, which takes the place of the first."""
    coordinates = {given: coordinate for given in inputs if (coordinate := named_by_input(given))}
    for given in dict.fromkeys(inputs):
        if given not in coordinates:
            yield recognition.read_input(given, context, sole=sole)
        elif given == next(iter(coordinates)):
            from cpscan.inputs.builds.maven_coordinates import resolve

            yield [resolve(list(coordinates.values()), context.request)]


def _combine(groups: list[list[Launch]]) -> list[Launch]:
    """Applications with loaders of their own, and the modules of a build, stay apart; the rest joins each, in order."""
    if len(groups) == 1:
        return groups[0]
    hosts = [group for group in groups if len(group) > 1 or len(group[0].loaders) > 1]
    if not hosts:
        chief = next((group for group in groups if loader_of(group[0]).main or group[0].build), None)
        hosts = [chief or groups[0]]
    guests = [group for group in groups if not any(group is host for host in hosts)]
    return [
        _join(launch, [launch if x is host else x[0] for x in groups if x is host or any(x is y for y in guests)])
        for host in hosts
        for launch in host
    ]


def _join(host: Launch, parts: list[Launch]) -> Launch:
    path = tuple(element for part in parts for element in loader_of(part).path)
    return replace(
        with_gaps(amend(host, path=path), *(gap for part in parts for gap in part.gaps)),
        compile_only=tuple(element for part in parts for element in part.compile_only),
        misplaced=tuple(jar for part in parts for jar in part.misplaced),
        starts=tuple(start for part in parts for start in part.starts),
        declared_release=next(filter(None, (part.declared_release for part in [host, *parts])), None),
    )


def _provided(context: Context) -> tuple[LoaderSpec, list[Gap]]:
    """A container gives what its applications share."""
    context = Context(replace(context.request, project=None, scope="runtime"), context.archives, context.release_of)
    path: dict[str, PathElement] = {}
    gaps: list[Gap] = []
    for launches in _read_inputs(context.request.provided, context, sole=False):
        for launch in launches:
            # A platform's own applications are no part of what it supplies.
            gaps += (gap for gap in launch.gaps if gap.is_blocking and gap.kind != "archive-passed-over")
            for loader in launch.loaders:
                if loader.delegation != "webapp":
                    path |= {x.path: replace(x, own=False, node=None) for x in loader.path if x.path not in path}
    if not path:
        raise InputError(f"--provided {' '.join(context.request.provided)} holds no jar and no class")
    return LoaderSpec(PROVIDED, "platform", tuple(path.values())), gaps


def _under(platform: LoaderSpec, launch: Launch) -> Launch:
    launch = amend(launch, "app", parent=platform.name)
    return replace(launch, loaders=(platform, *launch.loaders), compile_only=(), container_unknown=False)


def _with_options(launch: Launch, request: Request) -> Launch:
    if request.main:
        named = map(binary_name, request.main)
        launch = amend(launch, main=tuple(dict.fromkeys([*loader_of(launch).main, *named])))
    if request.loaders:
        from cpscan.inputs.loaders_file import read_loaders

        custom = read_loaders(request.loaders, [loader.name for loader in launch.loaders])
        launch = replace(launch, loaders=(*launch.loaders, *custom))
        launch = with_gaps(launch, *unmatched_wildcards(element for loader in custom for element in loader.path))
    return launch


def _with_jdk(launch: Launch, context: Context) -> Launch:
    """Until now `java_home` was the JDK that the input names, which need not be there."""
    request, named = context.request, launch.java_home
    home, release = context.target(named, launch.release)
    if named and home != paths.real_path(named) and not (request.java_home or request.release):
        launch = with_gaps(
            launch, Gap("no-jdk", f"the input names the JDK {named}, which is not here; use --java-home or --release")
        )
    return replace(launch, java_home=home, release=release)
