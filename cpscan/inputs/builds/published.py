"""The published jars and POMs that are on disk, in Maven repositories and in Gradle's cache."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from cpscan.inputs.builds.gradle_cache import GradleCache
from cpscan.inputs.builds.maven_repository import find_jar
from cpscan.inputs.builds.pom import Pom, read_pom
from cpscan.inputs.xml import Xml, text_of
from cpscan.model.coordinate import Coordinate
from cpscan.model.releases import is_plain

_MOST_LEVELS = 12  # of parents, of BOMs within BOMs, and of properties within properties
_LONGEST_VALUE = 1000
_MANAGED = "dependencyManagement/dependencies"


class Published:
    def __init__(self, maven_repository: str) -> None:
        self._repositories = [maven_repository]
        self._gradle = GradleCache(maven_repository)
        self._pom_files: dict[Coordinate, str | None] = {}
        self._effective: dict[str, EffectivePom] = {}

    def notice(self, coordinate: Coordinate, file: str) -> None:
        """A file in Maven's layout shows a repository. Gradle uses those on disk in place."""
        layout = os.path.join("", *coordinate.group.split("."), coordinate.artifact, coordinate.version)
        repository, found, rest = os.path.dirname(file).rpartition(os.sep + layout)
        if found and not rest and repository not in self._repositories:
            self._repositories.append(repository)

    def jar(self, coordinate: Coordinate) -> str | None:
        suffix = f"-{coordinate.classifier}.jar" if coordinate.classifier else ".jar"
        in_repositories = (find_jar(repository, coordinate) for repository in self._repositories)
        return next(filter(None, in_repositories), None) or self._file(coordinate, suffix)

    def versions(self, module: str) -> list[str]:
        """Those whose jar is here."""
        group, artifact = module.split(":")
        folders = filter(os.path.isdir, self._folders(group, artifact))
        names = {name for folder in folders for name in os.listdir(folder)}
        return [version for version in names if self.jar(Coordinate(group, artifact, version))]

    def pom(self, coordinate: Coordinate) -> "EffectivePom | None":
        """One that is not here is looked for again, since it may have been fetched."""
        if not self._pom_files.get(coordinate):
            self._pom_files[coordinate] = self._file(coordinate, ".pom")
        file = self._pom_files[coordinate]
        return self.effective(file) if file else None

    def effective(self, file: str) -> "EffectivePom | None":
        if file not in self._effective and (pom := read_pom(file)):
            self._effective[file] = EffectivePom(self._lineage(pom), self)
        return self._effective.get(file)

    def _lineage(self, pom: Pom) -> list[Pom]:
        poms = list(pom.lineage())
        while len(poms) < _MOST_LEVELS and (parent := parent_of(poms[-1])):
            file = self._file(parent, ".pom")
            if not (above := read_pom(file) if file else None):
                break
            poms.append(above)
        return poms

    def _folders(self, group: str, artifact: str) -> list[str]:
        in_gradle = os.path.join(self._gradle.home, "caches", "modules-2", "files-2.1", group, artifact)
        return [
            *(os.path.join(repository, *group.split("."), artifact) for repository in self._repositories),
            in_gradle,
        ]

    def _file(self, coordinate: Coordinate, suffix: str) -> str | None:
        if not all(map(is_plain, (coordinate.group, coordinate.artifact, coordinate.version))):
            return None
        name = f"{coordinate.artifact}-{coordinate.version}{suffix}"
        *in_maven, in_gradle = self._folders(coordinate.group, coordinate.artifact)
        files = [os.path.join(folder, coordinate.version, name) for folder in in_maven]
        files += glob.glob(os.path.join(glob.escape(in_gradle), coordinate.version, "*", glob.escape(name)))
        return next(map(os.path.realpath, filter(os.path.isfile, files)), None)


def parent_of(pom: Pom) -> Coordinate | None:
    parts = [text_of(pom.root, f"parent/{tag}") for tag in ("groupId", "artifactId", "version")]
    return Coordinate(*parts) if all(parts) else None


class Management(NamedTuple):
    """One entry of a <dependencyManagement> that gives a module its version."""

    version: str
    owner: Pom  # the POM with the entry, among the project and its parents
    stated: str  # the entry's <version> as it is written
    boms: tuple[Coordinate, ...] = ()  # if the entry imports a BOM: that one, and those that it imports in turn


class EffectivePom:
    """A POM with its parents and BOMs, as far as they are on disk. Profiles are left out."""

    def __init__(self, lineage: list[Pom], published: Published) -> None:
        self.lineage = lineage
        self._published = published

    def expand(self, text: str) -> str:
        for _ in range(_MOST_LEVELS):
            if "${" not in text or len(text) > _LONGEST_VALUE:
                break
            text = re.sub(r"\$\{([^}]+)\}", lambda found: self._properties.get(found[1], found[0]), text)
        return text

    def managements(self, module: str, depth: int = 0) -> Iterator[Management]:
        """The one that Maven follows comes first."""
        for owner, stated in self._managed.get(module, ()):
            yield Management(self.expand(stated), owner, stated)
        for owner, stated, bom in self._imports if depth < _MOST_LEVELS else ():
            imported = self._published.pom(bom)
            if inner := next(imported.managements(module, depth + 1), None) if imported else None:
                yield Management(inner.version, owner, stated, (bom, *inner.boms))

    def dependencies(self, *, passed_on: bool = False) -> dict[str, str]:
        """The version of each module that it was compiled against. `passed_on`: only those that its users get."""
        return {module: version for module, version, is_passed_on in self._declared if is_passed_on or not passed_on}

    @cached_property
    def modules(self) -> list[str]:
        """All that it declares, also where the version is in a parent that is not here."""
        return [module for module, _ in self._entries(reversed(self.lineage), "dependencies")]

    @cached_property
    def _declared(self) -> list[tuple[str, str, bool]]:
        found = []
        for module, element in self._entries(reversed(self.lineage), "dependencies"):
            scope = text_of(element, "scope")
            managed = (management.version for management in self.managements(module))
            version = self.expand(text_of(element, "version")) or next(managed, "")
            version = version.strip("[]") if "," not in version else version  # [1.0] asks for exactly 1.0
            if scope != "test" and is_plain(version):
                is_passed_on = scope in ("", "compile", "runtime") and text_of(element, "optional") != "true"
                found.append((module, version, is_passed_on))
        return found

    def _entries(self, poms: Iterable[Pom], section: str) -> Iterator[tuple[str, Xml]]:
        for pom in poms:
            for element in pom.root.findall(f"{section}/dependency"):
                yield self.expand(f"{text_of(element, 'groupId')}:{text_of(element, 'artifactId')}"), element

    @cached_property
    def _managed(self) -> dict[str, list[tuple[Pom, str]]]:
        found: dict[str, list[tuple[Pom, str]]] = {}
        for pom in self.lineage:
            for module, element in self._entries([pom], _MANAGED):
                if stated := text_of(element, "version"):
                    found.setdefault(module, []).append((pom, stated))
        return found

    @cached_property
    def _imports(self) -> list[tuple[Pom, str, Coordinate]]:
        found = []
        for pom in self.lineage:
            for module, element in self._entries([pom], _MANAGED):
                if text_of(element, "scope") == "import":
                    group, _, artifact = module.partition(":")
                    stated = text_of(element, "version")
                    found.append((pom, stated, Coordinate(group, artifact, self.expand(stated))))
        return found

    @cached_property
    def _properties(self) -> dict[str, str]:
        stated = (x for pom in reversed(self.lineage) for x in pom.root.findall("properties/*"))
        properties = {str(element.tag): text_of(element, ".") for element in stated}
        own = self.lineage[0].root
        for tag in ("groupId", "artifactId", "version"):
            properties[f"project.parent.{tag}"] = text_of(own, f"parent/{tag}")
            properties[f"project.{tag}"] = properties[f"pom.{tag}"] = text_of(own, tag) or text_of(own, f"parent/{tag}")
        return properties
