"""Who made a skew, in which a jar runs with another version of a library than the one that it was built against."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from cpscan.analysis.poms import Poms
from cpscan.formats.names import package_of
from cpscan.inputs.builds.published import EffectivePom
from cpscan.loading.engine import Engine
from cpscan.model.coordinate import Coordinate
from cpscan.model.entry import LoaderEntry
from cpscan.model.version import maven_order

_RENAMED = {"javax": "jakarta", "jakarta": "javax"}


class Skew:
    def __init__(self, engine: Engine, poms: Poms) -> None:
        self._engine = engine
        self._poms = poms
        self._expected: dict[tuple[LoaderEntry, LoaderEntry], str | None] = {}
        self._shipped: dict[tuple[LoaderEntry, LoaderEntry], bool] = {}
        self._blamed: dict[tuple[LoaderEntry, str], LoaderEntry | None] = {}

    def expected_version(self, user: LoaderEntry, library: LoaderEntry) -> str | None:
        """The version of `library` that goes with `user`, if anything tells."""
        if (user, library) not in self._expected:
            self._expected[user, library] = next(self._expected_versions(user, library), None)
        return self._expected[user, library]

    def is_out_of_step(self, user: LoaderEntry, library: LoaderEntry) -> bool:
        expected = self.expected_version(user, library)
        return bool(expected and library.coordinate and expected != library.coordinate.version)

    def is_in_step(self, user: LoaderEntry, library: LoaderEntry) -> bool:
        return bool(library.coordinate and self.expected_version(user, library) == library.coordinate.version)

    def _expected_versions(self, user: LoaderEntry, library: LoaderEntry) -> Iterator[str]:
        """The best evidence first: the user's own POM, those of the rest of its release, those of its users."""
        own, wanted = user.coordinate, library.coordinate
        if own is None or wanted is None or user.own or library.jdk:
            return
        yield from self._asked_by([user], wanted)
        yield from self._asked_by(self._rest_of_release(user), wanted)
        if self._is_one_family(user, library):
            yield own.version
        yield from self._chosen_beside(user, wanted)

    def _chosen_beside(self, user: LoaderEntry, wanted: Coordinate) -> Iterator[str]:
        """A jar that depends on both may have put the library in place of the one that the user's POM names."""
        own = user.coordinate
        for declared in self._declarations:
            if own and declared.get(own.module) == own.version and wanted.module in declared:
                yield declared[wanted.module]

    @cached_property
    def _declarations(self) -> list[dict[str, str]]:
        return [pom.dependencies() for pom in map(self._pom_of, self._entries) if pom]

    def _rest_of_release(self, entry: LoaderEntry) -> list[LoaderEntry]:
        return [x for x in self._entries if x != entry and x.is_released_with(entry)]

    def _is_one_family(self, user: LoaderEntry, library: LoaderEntry) -> bool:
        """As jetty-server and jetty-util are: named alike, in a group that is seen to release its parts together."""
        one, other = user.coordinate, library.coordinate
        if not (one and other and one.group) or (one.group, _words_of(one)[0]) != (other.group, _words_of(other)[0]):
            return False
        return bool(self._rest_of_release(user) or self._rest_of_release(library))

    def _asked_by(self, askers: list[LoaderEntry], wanted: Coordinate) -> Iterator[str]:
        declared = [pom.dependencies() for pom in map(self._pom_of, askers) if pom]
        yield from (versions[wanted.module] for versions in declared if wanted.module in versions)
        # A library often comes with another part of itself, as netty-common does with netty-handler.
        for module, version in (x for versions in declared for x in versions.items()):
            group, _, artifact = module.partition(":")
            part = self._poms.published.pom(Coordinate(group, artifact, version)) if group == wanted.group else None
            if part and (asked := part.dependencies().get(wanted.module)):
                yield asked

    def is_shipped_together(self, user: LoaderEntry, library: LoaderEntry) -> bool:
        """Whether the user's publisher, or that of a jar which depends on the user, chose these two versions."""
        if (user, library) not in self._shipped:
            poms = filter(None, map(self._pom_of, self._entries))
            is_chosen = self.is_in_step(user, library) or any(_chooses(pom, user, library) for pom in poms)
            self._shipped[user, library] = is_chosen
        return self._shipped[user, library]

    def version_that_fits(self, user: LoaderEntry, library: LoaderEntry) -> str | None:
        """Where the user is the one that is out of step with the rest: the version of it that goes with `library`."""
        if user.coordinate is None or library.coordinate is None:
            return None
        if self._is_one_family(user, library):
            is_outnumbered = len(self._rest_of_release(user)) < len(self._rest_of_release(library))
            expects_its_own = self.expected_version(user, library) == user.coordinate.version
            return library.coordinate.version if is_outnumbered and expects_its_own else None
        for asker in self._entries:
            pom = self._pom_of(asker)
            asked = pom.dependencies().get(user.coordinate.module) if pom else None
            if asked and asked != user.coordinate.version and self.is_in_step(asker, library):
                return asked
        return None

    def blamed_for(self, user: LoaderEntry, missing: str) -> LoaderEntry | None:
        """The library that is here in a version without the class's whole package. None: it is simply absent."""
        key = user, package_of(missing)
        if key not in self._blamed:
            self._blamed[key] = self._renamed(*key) or self._lacking(*key)
        return self._blamed[key]

    def lacks_renamed_api(self, user: LoaderEntry, library: LoaderEntry, missing: str) -> bool:
        """Whether the user needs this very artifact, from the other side of its move from `javax` to `jakarta`.

        The move itself shows that the versions differ, so a POM need only name the artifact.
        """
        if self._renamed(user, package_of(missing)) != library:
            return False
        pom = self._pom_of(user)
        is_declared = bool(pom and library.coordinate and library.coordinate.module in pom.modules)
        return is_declared or self.is_out_of_step(user, library)

    def _renamed(self, user: LoaderEntry, package: str) -> LoaderEntry | None:
        """An artifact that moved from `javax` to `jakarta` has the package under its other name."""
        root, _, rest = package.partition("/")
        if root not in _RENAMED:
            return None
        for entry in self._with_package.get(f"{_RENAMED[root]}/{rest}", ()):
            api = f"{root}.{rest.partition('/')[0]}"
            is_named_for_it = entry.coordinate is not None and entry.coordinate.artifact.startswith(api)
            if self.is_out_of_step(user, entry) or (is_named_for_it and not self.is_in_step(user, entry)):
                return entry
        return None

    def _lacking(self, user: LoaderEntry, package: str) -> LoaderEntry | None:
        """Of the libraries whose packages are nearest, one that is in a version which may well lack a package."""
        stem = self.absent_stem(package)
        parent = package_of(stem)
        if self._names_an_absent_artifact(user, stem):
            return None
        # A prefix is its publisher's: Hive has classes under `org/apache/hadoop`, and is not why HBase's are absent.
        publishers = {_group_of(entry) for entry in self._with_package.get(parent, [])}
        nearest_first = sorted(self._packages_under(parent), key=lambda x: (x.count("/"), x))
        below = dict.fromkeys(entry for package in nearest_first for entry in self._with_package[package])
        near = [x for x in below if _group_of(x) in publishers or ("/" in parent and _is_named_after(x, parent))]
        return next((x for x in near if not x.is_released_with(user) and self._may_lack_packages(x, user)), None)

    def _names_an_absent_artifact(self, user: LoaderEntry, stem: str) -> bool:
        """As `com/codahale/metrics/health` names metrics-healthchecks, which the user's POM lists beside the core."""
        pom = self._pom_of(user)
        absent = (module for module in (pom.modules if pom else ()) if module not in self._present_modules)
        word = stem.rpartition("/")[2]
        return any(part.startswith(word) for module in absent for part in re.split(r"[-_]", module.partition(":")[2]))

    def absent_stem(self, package: str) -> str:
        """The shortest prefix of the package under which nothing is present, or else the package."""
        parts = package.split("/")
        prefixes = ("/".join(parts[:length]) for length in range(1, len(parts)))
        return next((prefix for prefix in prefixes if not self._packages_under(prefix)), package)

    def _may_lack_packages(self, library: LoaderEntry, user: LoaderEntry) -> bool:
        """A later minor version keeps its public packages. The parts of one family also share internal ones."""
        expected = self.expected_version(user, library)
        if not (expected and library.coordinate and self.is_out_of_step(user, library)):
            return False
        found = library.coordinate.version
        is_older = bool(maven_order(found) < maven_order(expected))
        is_other_major = found.partition(".")[0] != expected.partition(".")[0]
        return is_older or is_other_major or self._is_one_family(user, library)

    def _pom_of(self, entry: LoaderEntry) -> EffectivePom | None:
        return self._poms.of(self._engine.place_of(entry))

    @cached_property
    def _entries(self) -> list[LoaderEntry]:
        """By name, so that the order of the path does not decide which one is blamed."""
        return sorted((place.info for place in self._engine.places if not place.info.own), key=lambda x: x.name)

    @cached_property
    def _with_package(self) -> dict[str, list[LoaderEntry]]:
        found: dict[str, list[LoaderEntry]] = {}
        for entry in self._entries:
            for package in filter(None, self._engine.place_of(entry).entry.package_names):
                found.setdefault(package, []).append(entry)
        return found

    @cached_property
    def _present_modules(self) -> set[str]:
        return {entry.coordinate.module for entry in self._entries if entry.coordinate}

    @cached_property
    def _packages(self) -> list[str]:
        return sorted(self._with_package)

    def _packages_under(self, prefix: str) -> list[str]:
        """Those that are present, at the prefix or below it. `0` is the character after `/`."""
        first, end = (bisect_left(self._packages, prefix + ending) for ending in "/0")
        below = self._packages[first:end]
        return [prefix, *below] if prefix in self._with_package else below


def _group_of(entry: LoaderEntry) -> str | None:
    return entry.coordinate.group if entry.coordinate else None


def _words_of(coordinate: Coordinate) -> list[str]:
    return re.split(r"[-_]", coordinate.artifact)


def _is_named_after(entry: LoaderEntry, package: str) -> bool:
    """As lucene-sandbox is after `org/apache/lucene/sandbox`."""
    return entry.coordinate is not None and _words_of(entry.coordinate)[-1] == package.rpartition("/")[2]


def _chooses(pom: EffectivePom, user: LoaderEntry, library: LoaderEntry) -> bool:
    one, other = user.coordinate, library.coordinate
    declared = pom.dependencies()
    if one is None or other is None or declared.get(one.module) != one.version:
        return False
    managed = (management.version for management in pom.managements(other.module))
    return (declared.get(other.module) or next(managed, None)) == other.version
