"""What can be read from POMs without Maven: a reactor's layout, and declared dependencies."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from cpscan.inputs import paths
from cpscan.inputs.xml import Xml, parse_xml, text_of
from cpscan.model.errors import InputError

_MOST_PARENTS = 20


@dataclass(frozen=True)
class Pom:
    path: str
    root: Xml

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)

    @property
    def name(self) -> str:
        return self.expand(f"{self._own('groupId')}:{text_of(self.root, 'artifactId')}")

    @property
    def fixed_version(self) -> str:
        """Empty if a property gives it, as with `${revision}`, which the command line may set."""
        version = self._own("version")
        return "" if "${" in version else version

    def lineage(self) -> Iterator["Pom"]:
        """This POM, then those of its parents that lie in the same source tree."""
        pom: Pom | None = self
        for _ in range(_MOST_PARENTS):
            if pom is None:
                return
            yield pom
            pom = pom._parent

    @cached_property
    def _parent(self) -> "Pom | None":
        if self.root.find("parent") is None:
            return None
        pom = read_pom(os.path.join(self.folder, text_of(self.root, "parent/relativePath") or ".."))
        wanted = text_of(self.root, "parent/artifactId")  # Maven 4 lets it be left out
        return pom if pom and wanted in ("", text_of(pom.root, "artifactId")) else None

    def inherited(self, path: str) -> str:
        return next(filter(None, (text_of(pom.root, path) for pom in self.lineage())), "")

    def expand(self, text: str, depth: int = 4) -> str:
        def value(found: re.Match[str]) -> str:
            name = found[1].removeprefix("project.")
            if name in ("groupId", "artifactId", "version"):
                return self._own(name)
            known = {"basedir": self.folder, "build.directory": self.inherited("build/directory") or "target"}
            return known.get(name) or self.inherited(f"properties/{found[1]}") or found[0]

        expanded = re.sub(r"\$\{([A-Za-z_][\w.-]*)\}", value, text)
        return self.expand(expanded, depth - 1) if depth and expanded != text and len(expanded) < 1000 else expanded

    def plugins(self, artifact: str) -> list[Xml]:
        """Each declaration of a plugin that the build uses, here and in the parents."""
        declared = (plugin for pom in self.lineage() for plugin in pom.root.findall("build/plugins/plugin"))
        return [plugin for plugin in declared if text_of(plugin, "artifactId") == artifact]

    def modules(self) -> list["Pom"]:
        """Those of profiles too, since the command line may turn any on."""
        lists = ("modules/module", "subprojects/subproject")
        places = (owner + name for owner in ("", "profiles/profile/") for name in lists)
        named = [text_of(x, ".") for place in places for x in self.root.findall(place)]
        if not named and self._discovers_modules():
            named = [os.path.join(name, "pom.xml") for name in sorted(paths.listing(self.folder))]
        return [pom for name in named if (pom := read_pom(os.path.join(self.folder, self.expand(name))))]

    def _discovers_modules(self) -> bool:
        """Maven 4 takes each folder with a POM, if an aggregator of the new model names none."""
        is_new_model = text_of(self.root, "modelVersion") != "4.0.0"
        return is_new_model and text_of(self.root, "packaging") == "pom"

    def dependencies(self, *sections: str) -> Iterator[tuple[str, Xml]]:
        """Each declaration under these paths, with its group:artifact."""
        for section in sections:
            for element in self.root.findall(f"{section}/dependency"):
                yield self.expand(f"{text_of(element, 'groupId')}:{text_of(element, 'artifactId')}"), element

    def _own(self, tag: str) -> str:
        stated = (text_of(pom.root, path) for pom in self.lineage() for path in (tag, f"parent/{tag}"))
        return next(filter(None, stated), "")


def read_xml(path: str) -> "Xml | None":
    """None if it cannot be read. Maven forgives more than XML does, and is the one to say what is wrong."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return parse_xml(file.read(), path, recover=True)
    except (OSError, InputError):
        pass
    return None


def read_pom(path: str) -> Pom | None:
    path = os.path.realpath(os.path.join(path, "pom.xml") if os.path.isdir(path) else path)
    root = read_xml(path)
    return None if root is None else Pom(path, root)


def reactor(top: Pom) -> list[Pom]:
    found = {top.path: top}
    waiting = [top]
    while waiting:
        new = {pom.path: pom for pom in waiting.pop().modules() if pom.path not in found}
        found |= new
        waiting += new.values()
    return list(found.values())


def aggregator_of(pom: Pom) -> Pom:
    """The outermost POM above this one whose reactor holds it."""
    top, folder = pom, pom.folder
    while folder != (folder := os.path.dirname(folder)):
        above = read_pom(os.path.join(folder, "pom.xml"))
        if above and any(module.path == top.path for module in above.modules()):
            top = above
    return top
