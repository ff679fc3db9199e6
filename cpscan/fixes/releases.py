"""Searches a library's releases for those that could mend a finding."""

from collections.abc import Iterator

from cpscan.fixes.bisecting import first_serving
from cpscan.fixes.libraries import Library
from cpscan.fixes.outcomes import Trouble
from cpscan.fixes.trials import ModelTrials
from cpscan.model.releases import alternatives, is_newer, line_of


class ReleaseFinder:
    def __init__(self, trouble: Trouble, model: ModelTrials) -> None:
        self._trouble, self._model = trouble, model
        self._repositories, self._published = model.repositories, model.repositories.published

    def linking(self, library: Library, *, newer: bool) -> Iterator[str]:
        """The nearest release with which the broken references are gone, and then two beyond it."""
        versions = self._releases(library, newer=newer)
        found = first_serving(
            versions,
            lambda batch: self._repositories.fetch_jars(map(library.at, batch)),
            lambda version: self._mends(library, version, newer=newer),
        )
        if found is not None:
            yield from self._usable(library, _near(versions[found:]))

    def made_for(self, user: Library, holder: Library) -> Iterator[str]:
        """The latest release of `user` that asks for no later line of the holder than this one. It takes only POMs."""
        versions = self._releases(user, newer=False)
        family = [member.module for member in [holder, *self._trouble.scanned.libraries.family(holder)]]

        def asks_for_no_later(version: str) -> bool:
            pom = self._published.pom(user.at(version))
            asks = pom.dependencies() if pom else {}
            asked = next(filter(None, map(asks.get, family)), None)
            # If it is too old to use the holder at all, the release that is wanted lies before it.
            return not asked or line_of(asked) <= line_of(holder.version)

        if any(module in self._trouble.scanned.libraries.asks(user) for module in family):
            fetch = self._repositories.fetch_poms
            found = first_serving(versions, lambda batch: fetch(map(user.at, batch)), asks_for_no_later)
            yield from versions[found : found + 1] if found is not None else ()

    def _releases(self, library: Library, *, newer: bool) -> list[str]:
        """From near to far."""
        listed = alternatives(library.version, self._repositories.versions([library.module])[library.module])
        wanted = [version for version in listed if is_newer(version, library.version) == newer]
        if newer:
            return wanted
        # To go back by more than one major version is no fix that anyone would take.
        majors = sorted({line_of(version)[0] for version in [*wanted, library.version]})[-2:]
        return [version for version in reversed(wanted) if line_of(version)[0] in majors]

    def _mends(self, library: Library, version: str, *, newer: bool) -> bool:
        if self._needs_newer_java(library, version):
            return newer  # so that the search turns to older releases
        finding = self._trouble.finding
        if not (probed := self._model.probe(self._trouble.scanned, library.path, library.at(version))):
            return False
        # However lesser the finding: with one jar of a family swapped, the way to the reference may be cut.
        jars = {*finding.entries, self._published.jar(library.at(version))}
        related = [x for x in probed.classpath.findings if not jars.isdisjoint(x.entries)]
        broken = {name for x in related for name in (*x.members, *x.lesser_members)}
        return broken.isdisjoint([*finding.members, *finding.classes])

    def _usable(self, library: Library, versions: list[str]) -> Iterator[str]:
        for version in versions:
            self._repositories.fetch_jars([library.at(version)])
            if not self._needs_newer_java(library, version):
                yield version

    def _needs_newer_java(self, library: Library, version: str) -> bool:
        jar = self._published.jar(library.at(version))
        return bool(jar and self._model.needs_newer_java(self._trouble.scanned, jar, library.path))


def _near(versions: list[str]) -> list[str]:
    """The first, the last of its line, and the first of the next line."""
    line = [version for version in versions if line_of(version) == line_of(versions[0])]
    return list(dict.fromkeys([versions[0], line[-1], *versions[len(line) : len(line) + 1]]))
