"""The published jars of one classpath: what each was built against, and which are released together."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from cpscan.inputs.builds.declarations import module_of
from cpscan.inputs.builds.published import Published
from cpscan.inputs.coordinates import coordinate_of
from cpscan.model.coordinate import Coordinate
from cpscan.model.launch import PROVIDED, Launch
from cpscan.model.releases import is_plain, line_of, same_publisher
from cpscan.model.report import Classpath


class Library(NamedTuple):
    path: str
    coordinate: Coordinate

    @property
    def module(self) -> str:
        return self.coordinate.module

    @property
    def version(self) -> str:
        return self.coordinate.version

    def at(self, version: str) -> Coordinate:
        return replace(self.coordinate, version=version)


class Libraries:
    """Only those whose version the user can choose: no own code, no module of the build, nothing provided."""

    def __init__(self, launch: Launch, classpath: Classpath, published: Published) -> None:
        self._launch, self._published = launch, published
        not_theirs = {x.path for loader in launch.loaders for x in loader.path if x.build_output}
        not_theirs |= {x.path for x in launch.compile_only}
        entries = (x for loader in classpath.loaders if loader.name != PROVIDED for x in loader.entries)
        named = ((x.path, coordinate_of(x.coordinate)) for x in entries if not x.own and x.path not in not_theirs)
        self.by_path = {path: Library(path, coordinate) for path, coordinate in named if coordinate}
        self.by_module = {library.module: library for library in reversed(self.by_path.values())}
        self._asks: dict[str, dict[str, str]] = {}
        self._families: dict[str, list[Library]] = {}
        for library in self.by_path.values():
            published.notice(library.coordinate, library.path)

    def asks(self, user: Library) -> dict[str, str]:
        """The version of each of its dependencies that it was built against."""
        if user.module not in self._asks:
            pom = self._published.pom(user.coordinate)
            self._asks[user.module] = self._edges[user.module] | (pom.dependencies() if pom else {})
        return self._asks[user.module]

    def built_against(self, user: Library, holder: Library) -> str | None:
        """By what its own POM says of the holder or its family, else by what its dependencies ask for."""
        relatives = [] if user in self.family(holder) else self.family(holder)
        if version := next(filter(None, (self.asks(user).get(x.module) for x in [holder, *relatives])), None):
            return version
        pom = self._published.pom(user.coordinate)
        if (management := next(pom.managements(holder.module), None) if pom else None) and is_plain(management.version):
            return management.version
        reached = [user]
        for library in reached:
            if version := self.asks(library).get(holder.module):
                return version
            below = (self.by_module.get(module) for module in self._edges[library.module])
            reached += (x for x in below if x and x not in reached)
        return None

    def lost_versions(self, holder: Library, below: Sequence[Library] = ()) -> dict[str, str]:
        """The other versions of it that were asked for, by the module that asked.

        With no build, each jar's POM has to be read. `below` limits that to what these libraries depend on.
        """
        if self._launch.build:
            asked = {user: asks.get(holder.module) for user, asks in self._edges.items()}
        else:
            modules = [x for user in below for x in self.asks(user) if x in self.by_module] if below else self.by_module
            asked = {module: self.asks(self.by_module[module]).get(holder.module) for module in modules}
        return {user: version for user, version in asked.items() if version and version != holder.version}

    def family(self, library: Library) -> list[Library]:
        """It and the jars that are released with it, whatever versions they have here."""
        if library.module not in self._families:
            members = [library]
            strangers = [x for x in self._by_domain[_domain_of(library)] if x.module != library.module]
            for member in members:
                joining = [other for other in strangers if self._are_released_together(member, other)]
                members += joining
                strangers = [other for other in strangers if other not in joining]
            self._families |= dict.fromkeys((member.module for member in members), members)
        return self._families[library.module]

    @cached_property
    def _by_domain(self) -> defaultdict[str, list[Library]]:
        found: defaultdict[str, list[Library]] = defaultdict(list)
        for library in self.by_module.values():
            found[_domain_of(library)].append(library)
        return found

    def _are_released_together(self, one: Library, other: Library) -> bool:
        if not same_publisher(one.module, other.module):
            return False
        # Two unrelated libraries can well both be 1.2 or 3.0.0, but hardly both 6.2.19.
        if one.version == other.version and re.match(r"\d+\.\d+\.[1-9]", one.version):
            return True
        return self._asks_for_its_own_version(one, other) or self._asks_for_its_own_version(other, one)

    def _asks_for_its_own_version(self, user: Library, used: Library) -> bool:
        asked = self.asks(user).get(used.module)
        if asked and user.coordinate.group == used.coordinate.group:
            return line_of(asked) == line_of(user.version)
        return asked == user.version

    @cached_property
    def _edges(self) -> defaultdict[str, dict[str, str]]:
        found: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for edge in self._launch.build.dependencies if self._launch.build else ():
            if target := coordinate_of(edge.target):
                found[module_of(edge.source)][target.module] = edge.requested or target.version
        return found


def _domain_of(library: Library) -> str:
    """Such as `org.eclipse`. No publisher has two."""
    return ".".join(library.coordinate.group.split(".")[:2])
