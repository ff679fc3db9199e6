"""Searches a library's releases for those that could mend a finding."""

from collections.abc import Iterator

from msgspec.structs import replace

from cpscan.fixes.bisecting import POMS_AT_ONCE, first_serving
from cpscan.fixes.libraries import Library
from cpscan.fixes.outcomes import Scanned, Trouble
from cpscan.fixes.trials import ModelTrials
from cpscan.inputs.launches import amend, loader_of
from cpscan.model.finding import Finding
from cpscan.model.launch import Launch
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
            found = first_serving(versions, lambda batch: fetch(map(user.at, batch)), asks_for_no_later, POMS_AT_ONCE)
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
        if not (jar := self._published.jar(library.at(version))):
            return False
        return not self._is_broken(self._model.probe(self._to_probe(library), (library.path, library.at(version))), jar)

    def _to_probe(self, library: Library) -> Launch:
        """The finding's own jars link much faster than the whole classpath. Some faults do not show among so few."""
        whole = self._trouble.scanned.launch
        parties = {library.path, *self._trouble.finding.entries}
        path = loader_of(whole).path
        few = replace(
            amend(whole, path=tuple(x for x in path if x.path in parties)),
            compile_only=(*(x for x in path if x.path not in parties), *whole.compile_only),
        )
        return few if self._is_broken(self._model.probe(few), library.path) else whole

    def _is_broken(self, probed: Scanned, swapped: str) -> bool:
        """However lesser the finding: with one jar of a family swapped, the way to the reference may be cut."""
        finding = self._trouble.finding
        related = [x for x in probed.classpath.findings if not {*finding.entries, swapped}.isdisjoint(x.entries)]
        # The finding of an optional library has no members.
        broken = {name for x in related for name in (*(x.members or _absent(x)), *x.lesser_members)}
        return not broken.isdisjoint([*finding.members, *finding.classes])

    def _usable(self, library: Library, versions: list[str]) -> Iterator[str]:
        for position, version in enumerate(versions):
            # The search has fetched the first. If that one fails, the others come together.
            self._repositories.fetch_jars(map(library.at, versions if position else ()))
            if not self._needs_newer_java(library, version):
                yield version

    def _needs_newer_java(self, library: Library, version: str) -> bool:
        jar = self._published.jar(library.at(version))
        return bool(jar and self._model.needs_newer_java(self._trouble.scanned, jar, library.path))


def _absent(finding: Finding) -> tuple[str, ...]:
    return finding.classes if finding.rule == "missing-class" else ()


def _near(versions: list[str]) -> list[str]:
    """The first, the last of its line, and the first of the next line."""
    line = [version for version in versions if line_of(version) == line_of(versions[0])]
    return list(dict.fromkeys([versions[0], line[-1], *versions[len(line) : len(line) + 1]]))
