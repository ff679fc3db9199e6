"""What a remedy does to the classpath, once a build tool has had its say."""

from collections.abc import Collection

from msgspec.structs import replace

from cpscan.analysis.edits import loader_with
from cpscan.graph import dependencies
from cpscan.inputs.builds.declarations import module_of
from cpscan.model.edit import Edit, MoveBefore, Remove, Replace
from cpscan.model.finding import Remedy
from cpscan.model.launch import Build, Element, Launch, LoaderSpec


def edits_for(
    remedy: Remedy, launch: Launch, whole_graph: Build | None, named_by_manifests: Collection[str] = ()
) -> tuple[Edit, ...]:
    """Empty if the remedy cannot be carried out, or if its effect cannot be known."""
    loader = loader_with(launch, remedy.entry)
    if loader is None:
        removable = (*named_by_manifests, *launch.vm.boot_prepend, *launch.vm.boot_append)
        return (Remove(remedy.entry),) if remedy.action == "remove" and remedy.entry in removable else ()
    element = next(element for element in loader.path if element.path == remedy.entry)
    if remedy.action == "remove":
        return _removal(element, loader, whole_graph)
    if remedy.action == "move-first":
        return _move(element, remedy.other, loader, launch.build)
    return _change_of_version(element, remedy.other, launch.build)


def _removal(element: Element, loader: LoaderSpec, graph: Build | None) -> tuple[Edit, ...]:
    if element.own:
        return ()
    gone: set[str] = set()
    if graph and element.node:
        # An exclusion takes every classifier of the artifact.
        excluded = {x.node for x in loader.path if x.node and module_of(x.node) == module_of(element.node)}
        gone = dependencies.brought_only_by(graph, excluded)
    return tuple(dict.fromkeys(Remove(x.path) for x in loader.path if x.path == element.path or x.node in gone))


def _move(element: Element, rival: str, loader: LoaderSpec, build: Build | None) -> tuple[Edit, ...]:
    others = [x for x in loader.path if x.path != element.path]
    ahead = next((x for x in others if x.path == rival), None)
    if not ahead or (element.unordered and "WEB-INF/lib" in element.unordered):
        return ()
    if build and element.node:
        # A build puts its own classes first, and Gradle puts each jar after those that depend on it.
        gradle = build.language != "maven"
        if not ahead.node or (gradle and dependencies.depends_on(build, ahead.node, element.node)):
            return ()
        ahead = next(x for x in others if x.node)
    return (MoveBefore(element.path, ahead.path),)


def _change_of_version(element: Element, version: str, build: Build | None) -> tuple[Edit, ...]:
    lost = dependencies.lost_versions(build, element.node) if build and element.node else []
    jar = next((edge.requested_path for edge in lost if edge.requested == version and edge.requested_path), None)
    if not jar or not element.coordinate:
        return ()
    return (Replace(element.path, jar, replace(element.coordinate, version=version)),)
