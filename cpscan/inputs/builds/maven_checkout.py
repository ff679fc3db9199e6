"""Finds the source tree that a saved Maven report speaks of. No tool runs for a report, so the POMs are read here."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from cpscan.inputs import paths
from cpscan.inputs.builds.maven_layout import Layout
from cpscan.inputs.builds.maven_log import MavenReport
from cpscan.inputs.builds.maven_nodes import Module
from cpscan.inputs.builds.pom import Pom, aggregator_of, reactor, read_pom, read_xml
from cpscan.inputs.launches import UNNAMED
from cpscan.inputs.xml import parse_xml, text_of
from cpscan.model.gap import Gap

# The recipe for Maven's `verify` phase writes it beside the report.
_EFFECTIVE_POM = "cpscan-effective-pom.xml"


class Checkout:
    """The project of a report, if it is in one of `folders`."""

    def __init__(self, report: MavenReport, folders: Sequence[str]) -> None:
        self.report, self.folders = report, folders

    @cached_property
    def layouts(self) -> dict[str, Layout]:
        bare = {name: layout for name, x in self.report.modules.items() if (layout := self._without_pom(x))}
        effective = {pom.name: Layout(pom.folder, pom, is_effective=True) for pom in self._effective_poms()}
        return bare | {pom.name: Layout(pom.folder, pom) for pom in self._poms} | effective

    def _effective_poms(self) -> Iterator[Pom]:
        """A module's POM with the profiles and properties of the build that wrote the report."""
        root = read_xml(os.path.join(self.folders[-1], _EFFECTIVE_POM))
        file = paths.upwards(self.folders[-1], "pom.xml")
        if root is not None and file and (pom := Pom(os.path.realpath(file), root)).name in self.report.modules:
            for parent in root.findall("parent"):
                root.remove(parent)  # what it gives is merged in already
            yield pom

    def aliases(self, name: str) -> list[str]:
        """What else -pl would take for a module."""
        artifact = name.rpartition(":")[2]
        folder = [os.path.relpath(self.layouts[name].folder, self.folders[0])] if name in self.layouts else []
        return [artifact, f":{artifact}", *folder]

    def unmatched(self, name: str) -> list[Gap]:
        """A gap if the project is here, and yet this module of it was not found."""
        if not self._poms or name in self.layouts or self.report.modules[name].packaging == "pom":
            return []
        message = (
            f"no POM here is named {name}, so the module's classes were not found; "
            "run `cpscan scan` in the project's folder, with the build's options after `--`"
        )
        return [Gap("unmatched-module", message)]

    @cached_property
    def _poms(self) -> list[Pom]:
        """Modules are known by name, so that another project in the working directory is not mistaken for this."""
        for top in (aggregator_of(pom) for folder in self.folders if (pom := read_pom(folder))):
            poms = reactor(top)
            names = {pom.name for pom in poms}
            if names & self.report.modules.keys() or any(map(self._may_be_renamed, poms)):
                return poms
        return []

    def _may_be_renamed(self, pom: Pom) -> bool:
        """A profile or an option may give a property in the artifact's name any value."""
        fixed_parts = re.split(r"\$\{[^}]*\}", text_of(pom.root, "artifactId"))
        if len(fixed_parts) == 1:
            return False
        start = f"{pom.name.partition(':')[0]}:{fixed_parts[0]}"
        return any(name.startswith(start) and name.endswith(fixed_parts[-1]) for name in self.report.modules)

    def _without_pom(self, module: Module) -> Layout | None:
        """Output that was kept without the sources, as between two jobs of CI."""
        if module.name == UNNAMED:
            return None
        relative = os.path.dirname(module.pom) if module.pom else module.name.rpartition(":")[2]
        for folder in (os.path.join(top, relative) for top in self.folders):
            if os.path.isdir(f"{folder}/target") and not os.path.exists(f"{folder}/pom.xml"):
                return Layout(folder, Pom(f"{folder}/pom.xml", parse_xml(b"<project/>", "an empty POM")))
        return None
