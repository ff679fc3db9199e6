"""What a change does to a classpath, once a build tool has had its say."""

from collections.abc import Collection

from cpscan.analysis.edits import loader_with
from cpscan.graph import dependencies
from cpscan.inputs.builds.declarations import module_of
from cpscan.model.edit import Edit, MoveBefore, Remove
from cpscan.model.launch import PROVIDED, Build, Launch, LoaderSpec, PathElement
from cpscan.model.plan import Change


def rearrangement(
    change: Change, launch: Launch, whole_graph: Build | None, named_by_manifests: Collection[str] = ()
) -> tuple[Edit, ...]:
    """The edits for a removal or a move. There are none if it cannot be carried out."""
    loader = loader_with(launch, change.entry)
    if loader is None:
        removable = (*named_by_manifests, *launch.vm.boot_prepend, *launch.vm.boot_append)
        return (Remove(change.entry),) if change.action == "remove" and change.entry in removable else ()
    if loader.name == PROVIDED:
        return ()
    element = next(element for element in loader.path if element.path == change.entry)
    if change.action == "remove":
        return _removal(element, loader, whole_graph)
    return _move(element, change.new, loader, launch.build)


def _removal(element: PathElement, loader: LoaderSpec, graph: Build | None) -> tuple[Edit, ...]:
    if element.own or element.build_output:
        return ()
    gone: set[str] = set()
    if graph and element.node:
        # An exclusion takes every classifier of the artifact.
        excluded = {x.node for x in loader.path if x.node and module_of(x.node) == module_of(element.node)}
        gone = dependencies.brought_only_by(graph, excluded)
    return tuple(dict.fromkeys(Remove(x.path) for x in loader.path if x.path == element.path or x.node in gone))


def _move(element: PathElement, rival: str, loader: LoaderSpec, build: Build | None) -> tuple[Edit, ...]:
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
