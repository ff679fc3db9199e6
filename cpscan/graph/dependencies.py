"""Questions to a build's dependency graph."""

from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from cpscan.model.finding import DependencyPath
from cpscan.model.launch import Build, Dependency

if TYPE_CHECKING:
    import networkx as nx

_MOST_PATHS = 5


def dependency_paths(build: Build, node: str) -> list[DependencyPath]:
    """The shortest path through each dependent of `node`, shortest first. Versions that lost are never cut."""
    routes = _routes(build)
    incoming = (edge for edge in build.dependencies if edge.target == node and edge.in_scope)
    edges = [edge for edge in incoming if node not in routes.get(edge.source, [node])]
    edges.sort(key=lambda edge: len(routes[edge.source]))
    first_of_version = {edge.requested: edge for edge in reversed(edges)}.values()
    shown = [edge for at, edge in enumerate(edges) if at < _MOST_PATHS or edge in first_of_version]
    return [_path(routes[edge.source], edge) for edge in shown]


def lost_versions(build: Build, node: str) -> list[Dependency]:
    """The edges that asked for another version than `node`."""
    return [edge for edge in build.dependencies if edge.target == node and edge.requested]


def declarations_behind(build: Build, node: str, modules: Collection[str]) -> list[Dependency]:
    """The dependencies that the build's own `modules` declare, and through which `node` arrives."""
    import networkx as nx

    graph = _graph(build)
    if node not in graph:
        return []
    own = {build.root, *modules} - {node}
    outside = nx.restricted_view(graph, own & set(graph), [])
    leading = {node, *nx.ancestors(outside, node)}
    found = {(x.source, x.target): x for x in build.dependencies if x.source in own and x.target in leading}
    return sorted(found.values(), key=lambda edge: edge.target != node)


def brought_only_by(build: Build, nodes: Collection[str]) -> set[str]:
    """These nodes, and all that leaves the graph with them."""
    import networkx as nx

    graph = _graph(build)
    remaining = nx.descendants(graph.subgraph(set(graph) - set(nodes)), build.root)
    return {*nodes, *(nx.descendants(graph, build.root) - remaining)}


def depends_on(build: Build, source: str, target: str) -> bool:
    import networkx as nx

    graph = _graph(build)
    return source in graph and target in graph and nx.has_path(graph, source, target)


def short_name(node: str) -> str:
    """A coordinate without its group; a project by its path."""
    return node.removeprefix("project ") if node.startswith(("project ", ":")) else node.split(":", 1)[-1]


def _path(route: list[str], edge: Dependency) -> DependencyPath:
    if not edge.requested:
        return DependencyPath(tuple(map(short_name, [*route, edge.target])))
    artifact, _, selected = short_name(edge.target).partition(":")
    return DependencyPath((*map(short_name, route), f"{artifact}:{edge.requested}"), selected.partition(":")[0])


@lru_cache(maxsize=8)
def _graph(build: Build) -> "nx.DiGraph[str]":
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_node(build.root)
    graph.add_edges_from((edge.source, edge.target) for edge in build.dependencies)
    return graph


@lru_cache(maxsize=8)
def _routes(build: Build) -> dict[str, list[str]]:
    import networkx as nx

    in_scope = replace(build, dependencies=tuple(edge for edge in build.dependencies if edge.in_scope))
    return dict(nx.single_source_shortest_path(_graph(in_scope), build.root))
