"""Who brought a jar in, and the fix in the build's own language."""

import os
from functools import cached_property

from msgspec.structs import replace

from cpscan.fixes.removals import Carrier, Removal, removal_steps
from cpscan.graph import dependencies
from cpscan.inputs.builds import snippets
from cpscan.inputs.builds.declarations import BuildFiles
from cpscan.inputs.builds.gradle_layout import language_of
from cpscan.inputs.launches import loader_of
from cpscan.model.coordinate import Coordinate
from cpscan.model.finding import DependencyPath, Finding, Remedy
from cpscan.model.launch import Build, Dependency, Launch, Location
from cpscan.model.plan import Step

_MOST_JARS = 4
_Fix = tuple[str, str | None]  # the sentence and the snippet


class Advisor:
    """One launch's findings share what is read of its build files."""

    def __init__(self, launch: Launch) -> None:
        self.build = BuildAdvisor(launch, launch.build) if launch.build else None

    @property
    def whole_graph(self) -> Build | None:
        return self.build.files.whole_graph if self.build else None

    def advise(self, finding: Finding) -> Finding:
        """The finding with its dependency paths, its line in the build, and any unchecked remedy as a change there."""
        build = self.build
        if build is None:
            return finding
        remedy = finding.remedies[0] if finding.remedies else None
        named = dict.fromkeys([*finding.entries, *([remedy.entry] if remedy else [])])
        nodes = {path: node for path in named if (node := build.node_of(path))}
        via = [path for node in list(nodes.values())[:_MOST_JARS] for path in _telling(build.paths_to(node))]

        def is_less_to_blame(path: str) -> tuple[bool, bool, bool]:
            return remedy is None or path != remedy.entry, build.is_own(path), not build.states_version(nodes[path])

        to_change_first = sorted(nodes, key=is_less_to_blame)
        location = next(filter(None, (build.location(nodes[path]) for path in to_change_first)), finding.location)
        in_the_build = build.fix(remedy) if remedy and not finding.recheck else None
        fix, snippet = in_the_build or (finding.fix, finding.snippet)
        details = tuple(dict.fromkeys([*finding.details, *(("via", str(path)) for path in via)]))
        finding = replace(finding, details=details, dependency_paths=tuple(via))
        return replace(finding, location=location, fix=fix, snippet=snippet)


class BuildAdvisor:
    """A fix goes into the module that declares the dependency, so that one change mends all that use it."""

    def __init__(self, launch: Launch, build: Build) -> None:
        path = loader_of(launch).path
        self.build, self.files = build, BuildFiles(build, path)
        self._elements = {element.path: element for element in path}

    @cached_property
    def _siblings(self) -> set[str]:
        """One that only the tests use is on no path here, and can still bring a jar that is."""
        on_the_path = {x.node for x in self._elements.values() if x.node and self.is_own(x.path)}
        out_of_scope = {edge.source for edge in self.build.dependencies if not edge.in_scope}
        return on_the_path.union(filter(self.files.is_module, out_of_scope))

    def node_of(self, path: str) -> str | None:
        return self._elements[path].node if path in self._elements else None

    def is_own(self, path: str) -> bool:
        return self._elements[path].own or self._elements[path].build_output

    def paths_to(self, node: str) -> list[DependencyPath]:
        """A plain report shows one way to each jar. If that is through a test library, the POMs show another."""
        if not self.build.dependencies:
            return []
        paths = dependencies.dependency_paths(self.build, node)
        return paths or dependencies.dependency_paths(self.files.whole_graph, node)

    def states_version(self, node: str) -> bool:
        """Whether the user chose the version of a dependency that brings it, and did not leave that to a BOM."""
        found = (self.files.find(edge.source, edge.target) for edge in self.declarations(node))
        return any("version" in dict(declaration.settings) for declaration in found if declaration)

    def location(self, node: str) -> Location | None:
        found = (self.files.find(edge.source, edge.target) for edge in self.declarations(node))
        return next((declaration.location for declaration in found if declaration), None)

    def fix(self, remedy: Remedy) -> _Fix | None:
        """For a removal or a move. The editors of the build say how to set a version."""
        element = self._elements.get(remedy.entry) if remedy.action != "use-version" else None
        if not element or element.own or element.build_output or not element.node or not element.coordinate:
            return None
        if remedy.action == "remove":
            return _as_one_fix(element.coordinate, removal_steps(self.removals(element.coordinate, element.node)))
        maven = self.build.language == "maven"
        declared = self.files.find(self.build.root, element.node)
        snippet = snippets.maven_dependency(element.coordinate, declared)
        return (
            f"declare {element.coordinate.module} first among the dependencies in {self._shown(self.build.file)}",
            snippet if maven else snippets.gradle_dependency(element.coordinate),
        )

    def declarations(self, node: str) -> list[Dependency]:
        return dependencies.declarations_behind(self.files.whole_graph, node, self._siblings)

    def removals(self, jar: Coordinate, node: str) -> list[Removal]:
        return [Removal(jar, self._carrier(edge), is_direct=edge.target == node) for edge in self.declarations(node)]

    def _carrier(self, edge: Dependency) -> Carrier:
        declared, file = self.files.find(edge.source, edge.target), self.files.file_of(edge.source)
        is_maven = self.build.language == "maven"
        if declared and is_maven:
            file = declared.location.path  # it may be a parent's
        is_known = file or edge.source == self.build.root
        return Carrier(
            file=self._shown(file) if is_known else f"the build of {dependencies.short_name(edge.source)}",
            node=edge.target,
            name=dependencies.short_name(edge.target).partition(":")[0],
            declared=declared,
            language="maven" if is_maven else language_of(file),
        )

    def _shown(self, file: str | None) -> str:
        if not file:
            return "pom.xml" if self.build.language == "maven" else "the build script"
        return file.removeprefix(os.getcwd() + os.sep)


def _telling(paths: list[DependencyPath]) -> list[DependencyPath]:
    """The shortest, and two that asked for another version."""
    return [*paths[:1], *[path for path in paths[1:] if path.lost_to][:2]]


def _as_one_fix(jar: Coordinate, steps: list[Step]) -> _Fix:
    if not steps:
        return f"exclude {jar.module} from the dependency that brings it, which `mvn dependency:tree` shows", None
    snippet = "\n".join(dict.fromkeys(step.snippet for step in steps if step.snippet))
    return ", and ".join(step.text for step in steps), snippet or None
