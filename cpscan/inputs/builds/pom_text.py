"""A POM's elements with their places in its text, which no XML library keeps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cpscan.inputs.builds.build_text import BuildText

_MARKUP = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?\]\]>|<[?!].*?>|<(?P<closes>/?)(?P<tag>[^\s/>]+)(?:"[^"]*"|'[^']*'|[^>"'])*>""",
    re.DOTALL,
)
_VALUE = re.compile(r"(?:\s|<!--.*?-->)*(?:<!\[CDATA\[\s*)?([^<\s]*?)(?=\s|<|\]\]>)", re.DOTALL)


@dataclass(eq=False)
class Node:
    """An element. It runs from `start` to `end`, and its content from `inner_start` to `inner_end`."""

    file: "PomText"
    tag: str
    start: int
    inner_start: int
    inner_end: int
    end: int
    children: list["Node"] = field(default_factory=list)

    def find_all(self, path: str) -> Iterator["Node"]:
        tag, _, rest = path.partition("/")
        for child in self.children:
            if child.tag == tag:
                yield from child.find_all(rest) if rest else [child]

    def find(self, path: str) -> "Node | None":
        return next(self.find_all(path), None)

    @property
    def value(self) -> str:
        return self.file.text[slice(*self._value_span())]

    def value_of(self, tag: str) -> str:
        child = self.find(tag)
        return child.value if child else ""

    def set_value(self, value: str) -> None:
        self.file.replace(*self._value_span(), value)

    def delete(self) -> None:
        self.file.delete(self.start, self.end)

    def _value_span(self) -> tuple[int, int]:
        found = _VALUE.match(self.file.text, self.inner_start, self.end)
        return found.span(1) if found else (self.inner_start, self.inner_start)


class PomText(BuildText):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.root = self._parse()
        self._additions: dict[tuple[Node, tuple[str, ...], bool], list[str]] = {}

    def add(self, parent: Node, path: str, xml: str, *, first: bool = False) -> None:
        """Puts `xml`, which is indented by two blanks, under `path`. What is missing of that path is made."""
        missing = path.split("/")
        while missing and (child := parent.find(missing[0])):
            parent, missing = child, missing[1:]
        additions = self._additions.setdefault((parent, tuple(missing), first and not missing), [])
        if xml not in additions:
            additions.append(xml)

    def _parse(self) -> Node:
        document = Node(self, "", 0, 0, len(self.text), len(self.text))
        open_elements = [document]
        for markup in _MARKUP.finditer(self.text):
            if markup["closes"] and len(open_elements) > 1:
                closed = open_elements.pop()
                closed.inner_end, closed.end = markup.span()
            elif markup["tag"]:
                node = Node(self, markup["tag"], markup.start(), markup.end(), markup.end(), markup.end())
                open_elements[-1].children.append(node)
                if not markup[0].endswith("/>"):
                    open_elements.append(node)
        return document.find("project") or document

    def _pending(self) -> list[tuple[int, int, str]]:
        insertions = []
        for (parent, missing, first), additions in self._additions.items():
            xml = "\n".join(additions)
            for tag in reversed(missing):
                xml = "\n".join([f"<{tag}>", *(f"  {line}" for line in xml.split("\n")), f"</{tag}>"])
            insertions.append(self._insertion(parent, xml, first))
        return [*insertions, *super()._pending()]

    def _insertion(self, parent: Node, xml: str, first: bool) -> tuple[int, int, str]:
        outer = self.indentation_at(parent.start) or ""
        if not parent.children:
            inner = self._laid_out(xml, outer + self._unit)
            if parent.inner_start == parent.end:  # <dependencies/>
                return parent.start, parent.end, f"<{parent.tag}>{inner}\n{outer}</{parent.tag}>"
            closes_on_its_own_line = self.indentation_at(parent.inner_end) is not None
            return parent.inner_start, parent.inner_start, inner if closes_on_its_own_line else f"{inner}\n{outer}"
        neighbour = parent.children[0 if first else -1]
        if parent is self.root and (dependencies := parent.find("dependencies")):
            neighbour, first = dependencies, True  # the usual place of properties and of management
        indentation = self.indentation_at(neighbour.start)
        if neighbour.tag == "dependency" and self.line_end not in self.text[neighbour.start : neighbour.end]:
            xml = re.sub(r"\n(?!<dependency>) *", "", xml)  # one to a line, as its neighbours are
        laid_out = self._laid_out(xml, outer + self._unit if indentation is None else indentation)
        position = self._before(neighbour, parent) if first else self._after(neighbour)
        return position, position, laid_out

    def _before(self, node: Node, parent: Node) -> int:
        """Ahead of the comments that introduce it."""
        at = parent.children.index(node)
        return self._after(parent.children[at - 1]) if at else parent.inner_start

    def _after(self, node: Node) -> int:
        """Past a comment on the same line."""
        comment = re.compile(r"[ \t]*<!--.*?-->").match(self.text, node.end)
        return comment.end() if comment else node.end

    def _laid_out(self, xml: str, indentation: str) -> str:
        lines = (re.sub(r"^(?:  )+", lambda x: self._unit * (len(x[0]) // 2), line) for line in xml.split("\n"))
        return "".join(f"\n{indentation}{line}" for line in lines)

    @property
    def _unit(self) -> str:
        return next(filter(None, (self.indentation_at(child.start) for child in self.root.children)), "  ")
