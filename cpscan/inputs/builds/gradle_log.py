"""The output of `gradle dependencies`, into a graph for each project and configuration."""

import re
from dataclasses import dataclass, field

from cpscan.inputs.builds.branches import BRANCH, cut_short, read_branches
from cpscan.model.errors import InputError
from cpscan.model.secrets import redact

_SIGNS = re.compile(
    r"(?m)^(?:[| ]*+[+\\]--- |> Task :|BUILD (?:FAILED|SUCCESSFUL) in |FAILURE: Build |Root project |Project ':)"
)
_PROJECT = re.compile(r"(?:Root project '?([^']+)'?|Project '?(:[^' ]*)'?)(?: - .*)?")
_SECTION = re.compile(r"([\w-]+)(?: - .*| \(n\))?")
_FOOTER = "A web-based, searchable dependency report"
_LABEL = re.compile(r"(.+?)(?: -> (.+?))?((?: \([*cn]\)| FAILED){0,2})")
_MODULE = re.compile(r"([^\s:/]+:[^\s:/]+)(?::(.+))?")
_SIBLING = re.compile(r"(?:root )?project '?([^']+)'?")
_KOTLIN_TARGET = re.compile(r"(\w+?)(?:Test)?(?:Runtime|Compile)Classpath")
_KOTLIN_FOR_THE_WEB = re.compile(r"org\.jetbrains\.kotlin:kotlin-stdlib-(?:js|wasm)")
ROOT = ""
SIBLING = "project "  # what a project's node starts with


@dataclass(frozen=True)
class Edge:
    """A node is group:name:version or `project :path`; the root is the empty string."""

    source: str
    target: str
    requested: str | None = None  # the version, if another was selected
    constraint: bool = False


@dataclass
class Project:
    path: str
    title: str = ""  # a root project's name
    sections: dict[str, list[str]] = field(default_factory=dict)

    def jvm_target(self) -> str | None:
        """Kotlin Multiplatform puts a target's name before each configuration's: `jvmRuntimeClasspath`."""
        if "runtimeClasspath" in self.sections and "jvmRuntimeClasspath" not in self.sections:
            return None
        for name, lines in self.sections.items():
            target = found[1] if (found := _KOTLIN_TARGET.fullmatch(name)) else None
            is_target = target == "jvm" or f"{target}TestRuntimeClasspath" in self.sections
            if is_target and "Runtime" in name and not any(map(_KOTLIN_FOR_THE_WEB.search, lines)):
                return target
        return None

    def section_for(self, configuration: str) -> str | None:
        """Its name in this project, if the report has it."""
        target = self.jvm_target()
        names = [f"{target}{configuration[:1].upper()}{configuration[1:]}"] if target else []
        return next((name for name in [*names, configuration] if name in self.sections), None)

    def runs_on_a_jvm(self) -> bool:
        runtime = (lines for name, lines in self.sections.items() if name.endswith("RuntimeClasspath"))
        return any(not any(map(_KOTLIN_FOR_THE_WEB.search, lines)) for lines in runtime)

    def edges(self, configuration: str) -> list[Edge]:
        """Refuses a graph that is not whole."""
        edges: list[Edge] = []
        branches = read_branches(self.sections[configuration])
        if failed := list(
            dict.fromkeys(shortened(x.label.removesuffix(" FAILED")) for x in branches if x.label.endswith("FAILED"))
        ):
            raise InputError(
                f"Gradle could not resolve {', '.join(failed[:5])} (FAILED), so the classpath is not whole. For the "
                f"cause, run `gradle dependencyInsight --configuration {configuration} --dependency "
                f"{':'.join(failed[0].split(':')[:2])}`"
            )
        for branch in branches:
            if branch.label.endswith("(n)"):
                raise InputError(f"{configuration} is not resolved (n); choose one that is, such as runtimeClasspath")
            edges.append(_edge(ROOT if branch.parent is None else edges[branch.parent].target, branch.label, self.path))
        return edges


def is_gradle(text: str) -> bool:
    return bool(_SIGNS.search(text))


def failure_in(log: str) -> str:
    found = re.search(r"\* What went wrong:\n(.*?)(?:\n\* Try:|\Z)", log, re.DOTALL)
    return shortened(found[1]) if found else ""


def shortened(text: str, length: int = 600) -> str:
    """Gradle's words, fit to repeat: it prints a repository's URL with the password."""
    return " ".join(redact(text).split())[:length]


def read_gradle(log: str) -> list[Project]:
    _refuse_failure(log)
    projects: dict[str, Project] = {}
    project, section, heading = None, None, None
    for line in map(str.rstrip, log.split("\n")):
        if header := _PROJECT.fullmatch(line):
            path = header[2] or ":"
            project, section, heading = projects.setdefault(path, Project(path, header[1] or "")), None, None
        elif BRANCH.fullmatch(line) or line == "No dependencies":
            if heading:
                project = project or projects.setdefault(":", Project(":"))
                section = project.sections[heading] = []
            if section is None:
                raise cut_short(f"no configuration is named above {shortened(line, 80)!r}")
            section.append(line)
            heading = None
        elif named := _SECTION.fullmatch(line):
            heading = named[1]
    if any(x.title or x.path != ":" for x in projects.values()) and log.count(_FOOTER) < len(projects):
        raise cut_short("a project's report lacks its last line")
    if not projects:
        raise InputError("this output of Gradle holds no dependency report; pipe in `gradle dependencies`")
    return list(projects.values())


def _refuse_failure(log: str) -> None:
    if re.search(r"(?m)^(?:BUILD FAILED|FAILURE: Build )", log):
        cause = failure_in(log) or "BUILD FAILED"
        raise InputError(f"the Gradle build failed, so it gives no classpath. Mend this first: {cause}")
    if re.search(r"(?m)^> Task \S*:dependencyInsight|^ +(?:Selection reasons:|[Vv]ariant \S+(?::| \[)$)", log):
        raise InputError("dependencyInsight shows the paths to one module, not a classpath; use `gradle dependencies`")
    if log.rfind("> Task :") > log.rfind("BUILD SUCCESSFUL"):
        raise cut_short("Gradle's log does not end in BUILD SUCCESSFUL")


def _edge(source: str, label: str, own_path: str) -> Edge:
    parts = _LABEL.fullmatch(label)
    asked, selected, marks = parts.groups() if parts else ("", None, "")
    constraint = "(c)" in marks
    if sibling := _SIBLING.fullmatch(selected or asked):
        return Edge(source, ROOT if sibling[1] == own_path else SIBLING + sibling[1], None, constraint)
    module = _MODULE.fullmatch(asked)
    if selected and (other := _MODULE.fullmatch(selected)) and other[2]:
        return Edge(source, selected, None, constraint)
    if not module or not (selected or module[2]):
        raise cut_short(f"{shortened(label, 80)!r} is not a whole dependency")
    return Edge(source, f"{module[1]}:{selected or module[2]}", module[2] if selected else None, constraint)


def is_estimate(lines: list[str]) -> bool:
    """The text shows neither the children of a version that lost, nor the order of a platform's constraints."""
    return any(" -> " in line or line.endswith("(c)") for line in lines)


def classpath_order(edges: list[Edge]) -> list[str]:
    """Gradle's order: breadth-first, but each node after all that consume it."""
    children: dict[str, list[Edge]] = {}
    for edge in dict.fromkeys(edges):
        children.setdefault(edge.source, []).append(edge)
    found = [ROOT]
    consumers: dict[str, list[str]] = {ROOT: []}
    for node in found:
        for edge in children.get(node, []):
            if edge.target not in consumers:
                found.append(edge.target)
            consumers.setdefault(edge.target, []).append(node)
    order, started = [], set()
    waiting = [(node, False) for node in reversed(found)]
    while waiting:
        node, consumers_placed = waiting.pop()
        if consumers_placed:
            order.append(node)
        elif node not in started:
            started.add(node)
            waiting += [(node, True), *((consumer, False) for consumer in reversed(consumers[node]))]
    depended_on = {edge.target for edge in edges if not edge.constraint} - {ROOT}
    return [node for node in order if node in depended_on]
