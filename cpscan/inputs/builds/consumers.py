"""What a consumer of a Maven module gets with it."""

from collections.abc import Collection

import networkx as nx

from cpscan.model.launch import Build


def passed_on(build: Build, kept_back: Collection[str]) -> set[str]:
    """`kept_back` are direct dependencies, such as optional ones. One still comes if another dependency needs it."""
    edges = ((x.source, x.target) for x in build.dependencies if x.source != build.root or x.target not in kept_back)
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_node(build.root)
    graph.add_edges_from(edges)
    return nx.descendants(graph, build.root)
