"""From what Maven reported to launches: scopes, files, siblings and edges."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property

from msgspec.structs import replace

from cpscan.inputs import paths
from cpscan.inputs.builds import outputs
from cpscan.inputs.builds.maven_jdk import declared_release, toolchain_home
from cpscan.inputs.builds.maven_layout import Layout
from cpscan.inputs.builds.maven_log import MavenReport
from cpscan.inputs.builds.maven_nodes import Module, Node, scopes_of
from cpscan.inputs.builds.maven_options import user_file
from cpscan.inputs.builds.maven_repository import find_jar, relocate
from cpscan.inputs.builds.maven_siblings import Sibling, sibling
from cpscan.inputs.builds.pom import Pom
from cpscan.inputs.classpath_file import is_library
from cpscan.inputs.coordinates import from_repository
from cpscan.inputs.launches import flat
from cpscan.inputs.xml import text_of
from cpscan.model.coordinate import Coordinate
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import Build, Dependency, Launch, PathElement
from cpscan.model.request import Request

_JAR_TYPES = ("jar", "test-jar", "bundle", "maven-plugin", "ejb", "ejb-client")
# Maven puts none of these on a class path.
_OTHER_TYPES = ("pom", "war", "ear", "rar", "zip", "tar", "tar.gz", "tgz", "tar.bz2", "xml", "java-source", "javadoc")
_OLD_PLUGIN = (
    "version 2 of Maven's dependency plugin does not print this report in the classpath's order{}; "
    "use the plain `mvn dependency:tree`"
)
_SORTED = "the list is sorted by name, so it does not show the classpath's order; use `mvn dependency:tree`"
_UNMARKED = (
    "build-classpath does not mark scopes: unless it ran with -DincludeScope=runtime, "
    "test and provided jars are among these"
)


class Reactor:
    """A report, and the layouts of those of its modules that are on disk."""

    def __init__(
        self, report: MavenReport, layouts: Mapping[str, Layout], request: Request, repository: str, *folders: str
    ) -> None:
        """The project may be in any of `folders`. Maven's options are read as if it ran in the first."""
        self.report, self.layouts, self.request = report, layouts, request
        self.repository, self.folders = repository, folders
        self.scopes = scopes_of(request)
        self._siblings: dict[Coordinate, Sibling] = {}
        self._unshipped = cache(self._find_unshipped)  # each module that uses a sibling asks again

    def launch(self, name: str) -> Launch:
        module = self.report.modules[name]
        nodes = self._resolved(module)
        shipped = [node for node in nodes or [] if node.scope in self.scopes and node.type not in _OTHER_TYPES]
        self._refuse_missing_poms(x.coordinate for x in module.tree or nodes or [] if self._is_used(x))
        path = self._from_class_path(module) if nodes is None else self._from_nodes(shipped)
        self._refuse_missing_poms(element.coordinate for element in path)
        gaps = [Gap("incomplete-report", _UNMARKED)] if nodes is None and path else []
        gaps += self._build_gaps(module, shipped, path)
        verbose = any(node.omitted or node.requested for node in module.tree or [])
        if module.old_plugin and (module.tree is None or verbose):
            other_jars = ", and may list other jars than Maven uses" if verbose else ""
            gaps.append(Gap("estimated-order", _OLD_PLUGIN.format(other_jars)))
            path = outputs.unordered(path, "the order of an old dependency plugin")
        elif module.tree is None and _is_sorted(module.listed or []):
            gaps.append(Gap("estimated-order", _SORTED))
            path = outputs.unordered(path, "a sorted list")
        elif module.packaging == "war":
            path = outputs.unordered(path, "WEB-INF/lib")
        path = [*self._own(module), *path]
        root = name.rpartition(":")[2]
        siblings = [x.coordinate for x in path if x.build_output and x.coordinate]
        needs = {root: name} | {str(coordinate): coordinate.module for coordinate in siblings}
        unshipped = {node: self._unshipped(owner, sibling=node != root) for node, owner in needs.items()}
        known = {node: [x for x in found if x] for node, found in unshipped.items()}
        pom = self.layouts[name].pom if name in self.layouts else None
        file = pom.path if pom and os.path.exists(pom.path) else None
        is_bare_war = module.packaging == "war" and outputs.tells_nothing_of_its_container(path, unshipped[root])
        edges = tuple(dict.fromkeys(self._edges(module, root)))
        return flat(
            path,
            name=name,
            java_home=toolchain_home(pom, self._toolchains_file) if pom else None,
            declared_release=declared_release(pom) if pom else None,
            compile_only=outputs.with_siblings(root, path, known),
            container_unknown=is_bare_war or any(None in found for found in unshipped.values()),
            build=Build("maven", root, edges, file, is_whole=self.report.asked),
            gaps=tuple(gaps),
        )

    @cached_property
    def _toolchains_file(self) -> str:
        return user_file("-t", "toolchains", self.request, self.folders[0])

    def _is_used(self, node: Node) -> bool:
        return node.scope in self.scopes and not node.omitted

    def _resolved(self, module: Module) -> list[Node] | None:
        return module.listed if self.report.asked else _in_order(module)

    def _compilations(self, module: Module) -> list[outputs.Compilation]:
        """The module's own, in the order of the class path."""
        if module.packaging == "pom" or not (layout := self.layouts.get(module.name)):
            return []
        tests = [layout.compilation(tests=True)] if self.request.scope == "test" else []
        return [*tests, layout.compilation()]

    def _own(self, module: Module) -> list[PathElement]:
        return [
            outputs.output(classes)
            for compilation in self._compilations(module)
            for classes in compilation.outputs
            if os.path.isdir(classes) or (self.report.asked and compilation.has_code)
        ]

    @cached_property
    def _has_own_code(self) -> bool:
        return any(outputs.is_built(layout.classes()) for layout in self.layouts.values())

    def _build_gaps(self, module: Module, shipped: list[Node], path: list[PathElement]) -> list[Gap]:
        """What is not built, or not built anew, of the module and of the siblings on its path."""
        siblings = [found for node in shipped if (found := self._sibling(node))]
        gaps = [x.gap for x in siblings if x.gap]
        needed = [x.compilation for x in siblings if x.compilation]
        needed += [self._compilation_of(x.path) for x in path if x.build_output and not x.node]
        own = self._compilations(module)
        if self.report.asked or self._has_own_code:
            needed = [*own, *needed]
        elif any(x.has_code for x in own):
            # A report names libraries, so it can be judged before anything is compiled.
            message = f"{module.name} is not built, so only its libraries were checked; run `mvn compile`"
            gaps.append(Gap("incomplete-report", message))
        made = [place for compilation in needed for place in compilation.outputs]
        compile_phase = "test-compile" if self.request.scope == "test" else "compile"
        phase = "package" if any(place.endswith(".jar") for place in made) else compile_phase
        return [*gaps, *outputs.compilation_gaps(needed, f"mvn {phase}")]

    def _compilation_of(self, output: str) -> outputs.Compilation:
        """For a sibling that build-classpath names by its file alone."""
        tests = output.endswith(("test-classes", "-tests.jar"))
        owners = (x for x in self.layouts.values() if os.path.dirname(x.classes()) == os.path.dirname(output))
        owner = next(owners, None)
        return owner.compilation(output, tests=tests) if owner else outputs.Compilation([], [output])

    def _from_nodes(self, nodes: list[Node]) -> list[PathElement]:
        found = [(node, self._element(node)) for node in nodes]
        self._refuse_absent(
            [str(node.coordinate) for node, element in found if not element and node.type in _JAR_TYPES]
        )
        return [element for _, element in found if element]

    def _element(self, node: Node) -> PathElement | None:
        if found := self._sibling(node):
            return found.element
        stated = node.file if node.file and node.type in _JAR_TYPES and os.path.exists(node.file) else None
        file = stated or find_jar(self.repository, node.coordinate)
        return PathElement(os.path.realpath(file), node.coordinate, node=str(node.coordinate)) if file else None

    def _sibling(self, node: Node) -> Sibling | None:
        """None for a library, which another version of a module of this build is too."""
        coordinate = node.coordinate
        if not (layout := self.layouts.get(coordinate.module)):
            return None
        module = self.report.modules.get(coordinate.module)
        version = (module and module.version) or layout.pom.fixed_version
        if version not in ("", coordinate.version):
            return None
        if coordinate not in self._siblings:
            found = sibling(node, layout, self.repository, packaged=self.report.packaged)
            if not module and _has_unshipped(layout.pom):
                # The report does not say which jars those are, so as an entry point its code would seem to lack them.
                found = dataclasses.replace(found, element=replace(found.element, own=False))
            self._siblings[coordinate] = found
        return self._siblings[coordinate]

    def _from_class_path(self, module: Module) -> list[PathElement]:
        path, missing = [], []
        for part in filter(is_library, module.class_path or []):
            file = part if os.path.exists(part) else relocate(part, self.repository) or self._in_source_tree(part)
            if not file:
                missing.append(part)
            elif os.path.isdir(file) or not file.endswith(".jar") or "/target/" in file:
                path.append(outputs.output(file))
            else:
                coordinate = from_repository(file) or from_repository(part.replace("\\", "/"))
                path.append(
                    PathElement(paths.real_path(file), coordinate, node=str(coordinate) if coordinate else None)
                )
        self._refuse_absent(missing)
        return path

    def _in_source_tree(self, path: str) -> str | None:
        """A sibling's output that is not built yet, or that another checkout's log names."""
        module, target, rest = path.replace("\\", "/").rpartition("/target/")
        steps = module.split("/")
        moved = [os.path.join(x, *steps[at:]) for x in self.folders for at in range(1, len(steps))]
        return next((f"{x}/target/{rest}" for x in [module, *moved] if os.path.isdir(x)), None) if target else None

    def _find_unshipped(self, name: str, *, sibling: bool) -> list[PathElement | None]:
        """None stands for what is unknown or not on disk. A sibling's optional dependencies do not come with it."""
        module = self.report.modules.get(name)
        if not module or (nodes := self._resolved(module)) is None:
            return [None]
        optional = self._optional(module, nodes) if sibling else []
        wanted = (x for x in nodes if x.scope in ("provided", "system") or x in optional)
        return [self._element(node) for node in wanted if node.type in _JAR_TYPES]

    def _optional(self, module: Module, nodes: list[Node]) -> list[Node]:
        """Maven does not mark a jar that comes with both an optional dependency and a provided one."""
        marked = [x for x in nodes if x.optional]
        if not marked or not module.tree:
            return marked
        from cpscan.inputs.builds.consumers import passed_on

        direct = (x for x in module.tree if not x.parent)
        kept_back = {str(x.coordinate) for x in direct if x.optional or x.scope in ("provided", "system", "test")}
        passed = passed_on(Build("maven", module.name, tuple(self._edges(module, module.name))), kept_back)
        return [x for x in nodes if x.optional or (x.scope != "test" and str(x.coordinate) not in passed)]

    def _edges(self, module: Module, root: str) -> Iterator[Dependency]:
        winners = {(x.coordinate.module, x.coordinate.classifier): x for x in module.tree or [] if not x.omitted}
        shipped = {x.coordinate for x in winners.values() if x.scope in self.scopes}
        for node in module.tree or []:
            winner = winners.get((node.coordinate.module, node.coordinate.classifier))
            if not winner or (node.omitted and node.parent and node.parent not in shipped):
                continue
            asked = node.requested or node.coordinate.version
            lost = asked if asked != winner.coordinate.version else None
            jar = find_jar(self.repository, replace(node.coordinate, version=lost)) if lost else None
            in_scope = node.parent is None or node.parent in shipped
            yield Dependency(str(node.parent or root), str(winner.coordinate), lost, jar, in_scope)

    def _refuse_absent(self, missing: list[str]) -> None:
        if missing:
            raise outputs.not_on_disk(
                missing,
                f"the local repository {self.repository}",
                "A report downloads no jars: run `mvn dependency:resolve` (in a reactor, `mvn install`), "
                "name the repository with --maven-repo, or run `cpscan scan` in the project's folder",
            )

    def _refuse_missing_poms(self, coordinates: Iterable[Coordinate | None]) -> None:
        for coordinate in coordinates:
            if coordinate and (what := self.report.without_pom.get(f"{coordinate.module}:{coordinate.version}")):
                raise InputError(
                    f"the POM of {coordinate} is {what}, so Maven does not know what it depends on. "
                    "Make it available to the build, and run `mvn -U dependency:resolve`"
                )


def _has_unshipped(pom: Pom) -> bool:
    """Whether a module compiles against dependencies that do not come with it."""
    sections = ("dependencies", "dependencyManagement/dependencies")
    declared = (element for ancestor in pom.lineage() for _, element in ancestor.dependencies(*sections))
    return any(text_of(x, "scope") in ("provided", "system") or text_of(x, "optional") == "true" for x in declared)


def _in_order(module: Module) -> list[Node] | None:
    """The dependencies in the classpath's order. A list has their files, but a POM's settings may filter or sort it."""
    in_tree = None if module.tree is None else [node for node in module.tree if not node.omitted]
    if module.listed is None or in_tree is None:
        return module.listed if in_tree is None else in_tree
    if module.old_plugin or _is_sorted(module.listed) or len(module.listed) < len(in_tree):
        listed = {node.coordinate: node for node in module.listed}
        return [listed.get(node.coordinate, node) for node in in_tree]
    return module.listed


def _is_sorted(nodes: list[Node]) -> bool:
    """As -Dsort leaves a list, and as chance rarely does."""
    names = [(node.coordinate.group, node.coordinate.artifact) for node in nodes]
    return len(names) > 4 and names == sorted(names)
