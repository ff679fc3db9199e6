"""From what Maven reported to launches: scopes, files, siblings and edges."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from cpscan.inputs import paths
from cpscan.inputs.builds import outputs
from cpscan.inputs.builds.maven_log import MavenReport
from cpscan.inputs.builds.maven_nodes import Module, Node
from cpscan.inputs.builds.maven_repository import find_jar, local_repository, relocate
from cpscan.inputs.builds.pom import Pom, aggregator_of, reactor, read_pom, read_xml
from cpscan.inputs.classpath_file import is_library
from cpscan.inputs.coordinates import from_repository
from cpscan.inputs.launches import UNNAMED, choose, flat
from cpscan.inputs.xml import text_of
from cpscan.model.coordinate import Coordinate
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap
from cpscan.model.launch import Build, Dependency, Element, Launch
from cpscan.model.request import Request

_SCOPES = {
    "runtime": ("compile", "runtime"),
    "compile": ("compile", "provided", "system"),
    "test": ("compile", "runtime", "provided", "system", "test"),
}
_JAR_TYPES = ("jar", "test-jar", "bundle", "maven-plugin", "ejb", "ejb-client")
_OLD_PLUGIN = (
    "version 2 of Maven's dependency plugin does not print this report in the classpath's order{}; "
    "use the plain `mvn dependency:tree`"
)
_UNMARKED = (
    "build-classpath does not mark scopes: unless it ran with -DincludeScope=runtime, "
    "test and provided jars are among these"
)


def scopes_of(request: Request) -> tuple[str, ...]:
    if request.scope not in _SCOPES:
        raise InputError(f"Maven has no scope {request.scope!r}; choose from: {', '.join(_SCOPES)}")
    return _SCOPES[request.scope]


class Reactor:
    """A report, and the source tree that it speaks of if that is in one of `folders`."""

    def __init__(self, report: MavenReport, folders: Sequence[str], request: Request, *, asked: bool = False) -> None:
        """`asked`: cpscan ran Maven itself, so output that is not built yet is listed too."""
        self.report, self.folders, self.request, self.asked = report, folders, request, asked
        self.scopes = scopes_of(request)
        self.repository = local_repository(request, folders[0])

    @staticmethod
    def aliases(name: str, folder: str | None, top: str) -> list[str]:
        """What else -pl would take for a module."""
        artifact = name.rpartition(":")[2]
        return [artifact, f":{artifact}", *([os.path.relpath(folder, top)] if folder else [])]

    def launches(self, wanted: str | None) -> list[Launch]:
        aliases = {name: self.aliases(name, self._folder(name), self.folders[0]) for name in self.report.modules}
        return [self._launch(self.report.modules[name]) for name in choose(aliases, wanted)]

    @cached_property
    def _poms(self) -> dict[str, Pom]:
        """Modules are known by name, so that another project in the working directory is not mistaken for this."""
        tops = [aggregator_of(pom) for folder in self.folders if (pom := read_pom(folder))]
        for poms in ({pom.name: pom for pom in reactor(top)} for top in tops):
            if poms.keys() & self.report.modules.keys():
                return poms
        return {}

    def _folder(self, name: str) -> str | None:
        if name in self._poms:
            return self._poms[name].folder
        if not (module := self.report.modules.get(name)) or name == UNNAMED:
            return None
        relative = os.path.dirname(module.pom) if module.pom else name.rpartition(":")[2]
        places = (os.path.join(folder, relative) for folder in self.folders)
        return next((x for x in places if os.path.isdir(f"{x}/target") and not os.path.exists(f"{x}/pom.xml")), None)

    def _output(self, name: str, setting: str, default: str) -> str:
        if pom := self._poms.get(name):
            return pom.output(setting, "${project.build.directory}" + default)
        return f"{self._folder(name)}/target{default}"

    def _classes(self, name: str, *, tests: bool = False) -> str:
        return self._output(
            name, *(("testOutputDirectory", "/test-classes") if tests else ("outputDirectory", "/classes"))
        )

    def _launch(self, module: Module) -> Launch:
        nodes = _resolved(module)
        self._refuse_missing_poms(node.coordinate for node in nodes or [] if node.scope in self.scopes)
        path = self._from_class_path(module) if nodes is None else self._from_nodes(nodes)
        self._refuse_missing_poms(element.coordinate for element in path)
        gaps = [Gap("incomplete-report", _UNMARKED)] if nodes is None and path else []
        verbose = any(node.omitted or node.requested for node in module.tree or [])
        if module.old_plugin and (module.tree is None or verbose):
            gaps.append(
                Gap(
                    "estimated-order",
                    _OLD_PLUGIN.format(", and may list other jars than Maven uses" if verbose else ""),
                )
            )
            path = outputs.unordered(path, "the order of an old dependency plugin")
        elif module.tree is None and _is_sorted(module.listed or []):
            path = outputs.unordered(path, "a sorted list")
        elif module.packaging == "war":
            path = outputs.unordered(path, "WEB-INF/lib")
        path = [*self._own(module), *path]
        if stand_ins := [str(x.coordinate) for x in path if x.own and x.path.startswith(self.repository + os.sep)]:
            gaps.append(
                Gap(
                    "installed-sibling",
                    f"not built here, so the installed jar was read, which may be stale: {', '.join(stand_ins)}",
                )
            )
        root = module.name.rpartition(":")[2]
        pom = self._poms.get(module.name)
        siblings = [x.coordinate for x in path if x.own and x.coordinate]
        needs = {root: module.name} | {str(coordinate): coordinate.module for coordinate in siblings}
        unshipped = {node: self._unshipped(name, sibling=node != root) for node, name in needs.items()}
        known = {node: [x for x in found if x] for node, found in unshipped.items()}
        return flat(
            path,
            name=module.name,
            java_home=_toolchain(pom) if pom else None,
            compile_only=outputs.with_siblings(root, path, known),
            container_unknown=any(None in found for found in unshipped.values()),
            build=Build("maven", root, tuple(dict.fromkeys(self._edges(module, root))), pom.path if pom else None),
            gaps=(*gaps, *outputs.unbuilt(path, "mvn compile")),
        )

    def _own(self, module: Module) -> list[Element]:
        if module.packaging == "pom" or not (folder := self._folder(module.name)):
            return []
        found = [self._classes(module.name)]
        if self.request.scope == "test":
            found.insert(0, self._classes(module.name, tests=True))
        expected = self.asked and os.path.isdir(os.path.join(folder, "src"))
        return [outputs.output(x) for x in found if os.path.isdir(x) or (expected and x == found[-1])]

    def _from_nodes(self, nodes: list[Node]) -> list[Element]:
        # Each line counts alone: a compile jar can sit under a test parent.
        found = [(x, self._element(x)) for x in nodes if x.scope in self.scopes and x.type not in ("pom", "war")]
        self._refuse_absent(
            [str(node.coordinate) for node, element in found if not element and node.type in _JAR_TYPES]
        )
        return [element for _, element in found if element]

    def _element(self, node: Node) -> Element | None:
        coordinate, label = node.coordinate, str(node.coordinate)
        stated = node.file if node.file and node.type in _JAR_TYPES and os.path.exists(node.file) else None
        installed = stated or find_jar(self.repository, coordinate)
        sibling = self.report.modules.get(coordinate.module)
        pom = self._poms.get(coordinate.module)
        version = (sibling and sibling.version) or (pom and pom.expand("${project.version}"))
        if version not in (None, "", coordinate.version) or not self._folder(coordinate.module):
            return Element(os.path.realpath(installed), coordinate, node=label) if installed else None
        name = "-".join(filter(None, [coordinate.artifact, coordinate.version, coordinate.classifier]))
        jar = os.path.join(self._output(coordinate.module, "directory", ""), f"{name}.jar")
        classes = self._classes(coordinate.module, tests=coordinate.classifier == "tests")
        if self.report.packaged or coordinate.classifier not in ("", "tests"):
            choices = [stated, jar, classes, installed]
        else:
            choices = [stated, classes, jar, installed]
        built = (x for x in choices if x and (os.path.isfile(x) or outputs.is_built(x)))
        return outputs.output(next(built, classes), label, coordinate)

    def _from_class_path(self, module: Module) -> list[Element]:
        path, missing = [], []
        for part in filter(is_library, module.class_path or []):
            file = part if os.path.exists(part) else relocate(part, self.repository) or self._in_source_tree(part)
            if not file:
                missing.append(part)
            elif os.path.isdir(file) or not file.endswith(".jar") or "/target/" in file:
                path.append(outputs.output(file))
            else:
                coordinate = from_repository(file) or from_repository(part.replace("\\", "/"))
                path.append(Element(paths.real_path(file), coordinate, node=str(coordinate) if coordinate else None))
        self._refuse_absent(missing)
        return path

    def _in_source_tree(self, path: str) -> str | None:
        """A sibling's output that is not built yet, or that another checkout's log names."""
        module, target, rest = path.replace("\\", "/").rpartition("/target/")
        steps = module.split("/")
        moved = [os.path.join(x, *steps[at:]) for x in self.folders for at in range(1, len(steps))]
        return next((f"{x}/target/{rest}" for x in [module, *moved] if os.path.isdir(x)), None) if target else None

    def _unshipped(self, name: str, *, sibling: bool) -> list[Element | None]:
        """None stands for what is unknown or not on disk. A sibling's optional dependencies do not come with it."""
        module = self.report.modules.get(name)
        if not module or (nodes := _resolved(module)) is None:
            return [None]
        wanted = (x for x in nodes if x.scope in ("provided", "system") or (sibling and x.optional))
        return [self._element(node) for node in wanted if node.type in _JAR_TYPES]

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
            yield Dependency(str(node.parent or root), str(winner.coordinate), lost, jar)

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


def _resolved(module: Module) -> list[Node] | None:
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


def _toolchain(pom: Pom) -> str | None:
    """The JDK in toolchains.xml that maven-toolchains-plugin or the compiler plugin asks for."""
    wanted = pom.expand(pom.inherited(".//toolchains/jdk/version") or pom.inherited(".//jdkToolchain/version"))
    toolchains = read_xml(os.path.expanduser("~/.m2/toolchains.xml")) if wanted else None
    lowest = wanted.lstrip("[").partition(",")[0].rstrip("]")
    for toolchain in [] if toolchains is None else toolchains.findall("toolchain"):
        if f"{text_of(toolchain, 'provides/version')}.".startswith(f"{lowest}."):
            return text_of(toolchain, "configuration/jdkHome") or None
    return None
