"""Reads what cpscan's extension wrote from inside Maven."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cpscan.inputs.builds.maven_layout import Layout
from cpscan.inputs.builds.maven_log import MavenReport
from cpscan.inputs.builds.maven_nodes import Module, Node, standard_scope
from cpscan.inputs.builds.pom import Pom
from cpscan.inputs.xml import Xml, parse_xml, text_of
from cpscan.model.coordinate import Coordinate

REPORT_FILE = "report.xml"


@dataclass
class Answer:
    """Modules are keyed by group:artifact."""

    repository: str
    report: MavenReport
    layouts: dict[str, Layout] = field(default_factory=dict)
    aliases: dict[str, list[str]] = field(default_factory=dict)
    chosen: list[str] = field(default_factory=list)


def read_answer(file: str) -> Answer:
    root = _read(file)
    without_pom = {x.get("coordinate", ""): x.get("fault", "") for x in root.findall("without-pom")}
    answer = Answer(os.path.realpath(root.get("repository", "")), MavenReport(without_pom=without_pom, asked=True))
    for element in root.findall("module"):
        pom = Pom(os.path.realpath(element.get("pom", "")), _read(element.get("effective-pom", "")))
        folder = os.path.realpath(element.get("folder", ""))
        answer.layouts[pom.name] = Layout(
            folder, pom, _texts(element, "source"), _texts(element, "test-source"), is_effective=True
        )
        answer.aliases[pom.name] = _texts(element, "alias")
        answer.report.modules[pom.name] = _module(element, pom)
        if element.get("chosen") == "true":
            answer.chosen.append(pom.name)
    return answer


def _read(file: str) -> Xml:
    # A plugin's configuration may hold a prefix whose namespace Maven has dropped.
    return parse_xml(Path(file).read_bytes(), "Maven's answer", recover=True)


def _texts(element: Xml, tag: str) -> list[str]:
    return [text_of(child, ".") for child in element.findall(tag)]


def _module(element: Xml, pom: Pom) -> Module:
    module = Module(pom.name, text_of(pom.root, "version"), text_of(pom.root, "packaging") or "jar")
    if (graph := element.find("graph")) is not None:
        module.tree = list(_descendants(graph, None))
        module.listed = [_node(x, None) for x in element.findall("class-path/dependency")]
    return module


def _descendants(element: Xml, parent: Coordinate | None) -> Iterator[Node]:
    for child in element.findall("dependency"):
        node = _node(child, parent)
        yield node
        yield from _descendants(child, node.coordinate)


def _node(element: Xml, parent: Coordinate | None) -> Node:
    return Node(
        Coordinate(*(element.get(part, "") for part in ("group", "artifact", "version", "classifier"))),
        element.get("extension", ""),
        standard_scope(element.get("scope", "")),
        parent,
        omitted=element.get("omitted") == "true",
        requested=element.get("requested"),
        optional=element.get("optional") == "true",
        file=element.get("file"),
    )
