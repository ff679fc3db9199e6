"""The jar graph as DOT, Mermaid or GraphML."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cpscan.model.report import JarEdge, JarGraph
from cpscan.output.display import inert, short_names
from cpscan.output.style import page


class _Node(NamedTuple):
    id: str
    label: str
    path: str
    coordinate: str


class _Drawing:
    """The graphs with ids of our own, so that no name from a jar becomes syntax. A cluster is a loader."""

    def __init__(self, graphs: Sequence[JarGraph]) -> None:
        self.clusters: list[tuple[str, list[_Node]]] = []
        self.edges: list[tuple[str, str, JarEdge]] = []
        total = 0
        for graph in graphs:
            classpath = graph.classpath
            linked = {path for edge in graph.edges for path in (edge.source, edge.target)}
            names = short_names(entry.path for loader in classpath.loaders for entry in loader.entries)
            ids: dict[str, str] = {}
            for loader in classpath.loaders:
                nodes = []
                for entry in loader.entries:
                    if entry.path not in ids and (entry.path in linked or not entry.jdk):
                        ids[entry.path] = f"n{(total := total + 1)}"
                        texts = names[entry.path], entry.path, entry.coordinate or ""
                        nodes.append(_Node(ids[entry.path], *map(inert, texts)))
                if nodes:
                    title = f"{classpath.name}: {loader.name}" if len(graphs) > 1 else loader.name
                    self.clusters.append((inert(title), nodes))
            self.edges += [
                (ids[e.source], ids[e.target], e) for e in graph.edges if e.source in ids and e.target in ids
            ]


def _label(edge: JarEdge) -> str:
    return f"hides {edge.classes}" if edge.kind == "shadows" else "Class-Path"


def dot(graphs: Sequence[JarGraph]) -> str:
    def quoted(text: str) -> str:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("&", "&amp;") + '"'

    drawing = _Drawing(graphs)
    lines = ["digraph classpath {", "  rankdir=LR;", "  node [shape=box];"]
    for number, (title, nodes) in enumerate(drawing.clusters):
        lines += [f"  subgraph cluster_{number} {{", f"    label={quoted(title)};"]
        lines += [*(f"    {node.id} [label={quoted(node.label)}];" for node in nodes), "  }"]
    for source, target, edge in drawing.edges:
        look = "color=red, fontcolor=red" if edge.kind == "shadows" else "style=dashed"
        attributes = "" if edge.kind == "references" else f" [label={quoted(_label(edge))}, {look}]"
        lines.append(f"  {source} -> {target}{attributes};")
    return page([*lines, "}"])


def mermaid(graphs: Sequence[JarGraph]) -> str:
    def quoted(text: str) -> str:
        return '"' + re.sub(r"[^\w .:/-]|(?<=fa):", lambda match: f"#{ord(match[0])};", text) + '"'

    def lines(drawing: _Drawing) -> Iterator[str]:
        yield "flowchart LR"
        for number, (title, nodes) in enumerate(drawing.clusters):
            yield f"  subgraph loader{number}[{quoted(title)}]"
            yield from (f"    {node.id}[{quoted(node.label)}]" for node in nodes)
            yield "  end"
        for source, target, edge in drawing.edges:
            arrow = "==>" if edge.kind == "shadows" else "-.->"
            yield f"  {source} {'-->' if edge.kind == 'references' else f'{arrow}|{_label(edge)}|'} {target}"

    return page(lines(_Drawing(graphs)))


def graphml(graphs: Sequence[JarGraph]) -> str:
    import networkx

    drawing = _Drawing(graphs)
    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    for title, nodes in drawing.clusters:
        for node in nodes:
            graph.add_node(node.id, label=node.label, path=node.path, coordinate=node.coordinate, loader=title)
    for number, (source, target, edge) in enumerate(drawing.edges):
        graph.add_edge(source, target, f"e{number}", kind=edge.kind, classes=edge.classes)
    return page(['<?xml version="1.0" encoding="UTF-8"?>', *networkx.generate_graphml(graph)])
