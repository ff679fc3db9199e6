"""What Maven's reports hold, and each way in which they write a tree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec

from cpscan.inputs.builds.branches import cut_short, read_branches
from cpscan.inputs.xml import parse_xml
from cpscan.model.coordinate import Coordinate
from cpscan.model.errors import InputError
from cpscan.model.request import Request

ROOT = re.compile(r"([\w.-]+):([\w.-]+):([a-z][\w.-]*):([^\s:\"]+)")
_NODE = re.compile(
    r"(?P<omitted>\()?([\w.-]+):([\w.-]+):([\w.-]+)(?::([^\s:]*))??:([^\s:]+):([A-Za-z][\w,-]*+)"
    r"(?::(?P<file>(?:[A-Za-z]:)?[/\\].*?(?= \(optional\)| -- module|$)))?(?P<notes>(?:[ );].*)?)"
)
_TGF = re.compile(r"(?m)^((?:-?\d++ \(?(?:[\w.-]++:){3}.*+\n)++)(#?)((?:\n-?\d++ -?\d++.*+)*+)")
_IMPLIED_CLASSIFIER = {"test-jar": "tests", "ejb-client": "client"}
# The scopes of the dependencies on each class path.
_SCOPES = {
    "runtime": ("compile", "runtime"),
    "compile": ("compile", "provided", "system"),
    "test": ("compile", "runtime", "provided", "system", "test"),
}
_MAVEN_4_SCOPES = {"compile-only": "provided", "test-only": "test", "test-runtime": "test"}


@dataclass(frozen=True)
class Node:
    coordinate: Coordinate
    type: str
    scope: str
    parent: Coordinate | None = None  # None under the root, and in a list
    omitted: bool = False  # a verbose tree's duplicate, cycle or loser
    requested: str | None = None  # the version before management
    optional: bool = False
    file: str | None = None


@dataclass
class Module:
    """All that a report says of one module. A `name` is group:artifact."""

    name: str
    version: str = ""
    packaging: str = "jar"
    pom: str | None = None  # relative to the reactor's root
    tree: list[Node] | None = None
    listed: list[Node] | None = None
    class_path: list[str] | None = None
    old_plugin: bool = False  # 2.x, which scrambles some reports


def scopes_of(request: Request) -> tuple[str, ...]:
    if request.scope not in _SCOPES:
        raise InputError(f"Maven has no scope {request.scope!r}; choose from: {', '.join(_SCOPES)}")
    return _SCOPES[request.scope]


def standard_scope(scope: str) -> str:
    """A POM may give any word as a scope. Maven's filters let one through that they do not know."""
    return scope if scope in _SCOPES["test"] else _MAVEN_4_SCOPES.get(scope, "compile")


def read_node(label: str, parent: Coordinate | None = None) -> Node | None:
    if not (found := _NODE.fullmatch(label)):
        return None
    group, artifact, kind, classifier, version, scope = found.group(2, 3, 4, 5, 6, 7)
    if any(whole.startswith(scope) and whole != scope for whole in _SCOPES["test"]):
        return None  # the line is cut within its scope
    managed = re.search(r"version managed from ([^\s;)]+)", found["notes"])
    return Node(
        Coordinate(group, artifact, version, classifier or _IMPLIED_CLASSIFIER.get(kind, "")),
        kind,
        standard_scope(scope),
        parent,
        omitted=bool(found["omitted"]),
        requested=managed[1] if managed else None,
        optional="(optional)" in found["notes"],
        file=found["file"],
    )


def whole_node(label: str, parent: Coordinate | None = None) -> Node:
    if not (node := read_node(label, parent)):
        raise cut_short(f"{label[:80]!r} is not a whole dependency")
    return node


def _module(root: str, labels: Sequence[tuple[str, int | None]]) -> Module:
    """`labels` are in pre-order, each with its parent's place among them."""
    if not (named := ROOT.fullmatch(root)):
        raise InputError(f"{root[:80]!r} is not the root of a dependency tree")
    nodes: list[Node] = []
    for label, parent in labels:
        nodes.append(whole_node(label, None if parent is None else nodes[parent].coordinate))
    return Module(f"{named[1]}:{named[2]}", named[4], named[3], tree=nodes)


def from_text(root: str, lines: list[str]) -> Module:
    return _module(root, [(branch.label, branch.parent) for branch in read_branches(lines)])


def _from_graph(root: str, labels: dict[str, str], edges: list[tuple[str, str]]) -> Module:
    children: dict[str, list[str]] = {}
    for source, target in edges:
        children.setdefault(source, []).append(target)
    ordered: list[tuple[str, int | None]] = []
    waiting: list[tuple[str, int | None]] = [(child, None) for child in reversed(children.pop(root, []))]
    reached = {root}
    while waiting:
        node, parent = waiting.pop()
        reached.add(node)
        ordered.append((labels.get(node, node), parent))
        waiting += [(child, len(ordered) - 1) for child in reversed(children.pop(node, []))]
    if children or labels.keys() - reached:
        raise cut_short("some dependencies are not joined to the root")
    return _module(labels.get(root, root), ordered)


def from_dot(text: str) -> Iterator[Module]:
    for root, body, end in re.findall(r'digraph "([^"\n]+)" \{([^}]*)(\}?)', text):
        if not end:
            raise cut_short("the graph has no closing brace")
        yield _from_graph(root, {}, re.findall(r'"([^"\n]+)" -> "([^"\n]+)"', body))


def from_tgf(text: str) -> Iterator[Module]:
    for nodes, mark, edges in _TGF.findall(text):
        if not mark:
            raise cut_short("the graph has no edges")
        labels = dict(re.findall(r"(?m)^(\S+) (.*)", nodes))
        yield _from_graph(next(iter(labels)), labels, re.findall(r"\n(\S+) (\S+)", edges))


def from_graphml(text: str) -> Iterator[Module]:
    for piece in re.split(r"(?=<graphml\b)", text)[1:]:
        document, end, _ = piece.partition("</graphml>")
        if not end:
            raise cut_short("the graph has no closing tag")
        graph = parse_xml((document + end).encode(errors="replace"), "the GraphML")
        labels = {node.get("id", ""): node.findtext(".//NodeLabel") or "" for node in graph.iter("node")}
        edges = [(edge.get("source", ""), edge.get("target", "")) for edge in graph.iter("edge")]
        yield _from_graph(next(iter(labels), ""), labels, edges)


class _Json(msgspec.Struct, rename="camel"):
    group_id: str
    artifact_id: str
    version: str
    type: str = "jar"
    scope: str = ""
    classifier: str = ""
    optional: str | bool = False
    children: list["_Json"] = []


def from_json(text: str) -> Iterator[Module]:
    import json

    end = 0
    for start in re.finditer(r'\{\s*"(?:groupId|artifactId|children)"', text):
        if start.start() < end:
            continue
        try:
            document, end = json.JSONDecoder().raw_decode(text, start.start())
            root = msgspec.convert(document, _Json)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise cut_short(f"its JSON is not a whole tree ({error})") from None
        labels, edges, nodes = {"0": f"{root.group_id}:{root.artifact_id}:{root.type}:{root.version}"}, [], [root]
        for at, parent in enumerate(nodes):
            for x in parent.children:
                parts = filter(None, [x.group_id, x.artifact_id, x.type, x.classifier, x.version, x.scope])
                labels[str(len(nodes))] = ":".join(parts) + (" (optional)" if x.optional in ("true", True) else "")
                edges.append((str(at), str(len(nodes))))
                nodes.append(x)
        # Unlike the other forms, this one does not mark the entries that -Dverbose adds.
        module = _from_graph("0", labels, edges)
        named = [(x.coordinate.module, x.coordinate.classifier, x.type) for x in module.tree or []]
        if len(set(named)) < len(named):
            raise InputError("a verbose tree in JSON does not say which versions won; leave out -Dverbose")
        yield module
