"""What an entry says of a library that it refers to and that is not there."""

import re
from typing import Literal

from cpscan.analysis.linking import Linking
from cpscan.analysis.poms import embedded_elements
from cpscan.core.binding import MISSING
from cpscan.core.summary import Use
from cpscan.core.uses import references_with
from cpscan.formats.module_info import MODULE_INFO, read_module_info
from cpscan.formats.names import binary_name, package_of
from cpscan.inputs.xml import text_of
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.entry import LoaderEntry
from cpscan.model.errors import FormatError

Need = Literal["optional", "required", "unknown"]

_CLAUSE = re.compile(r'(?:[^,"]|"[^"]*")+')
_COMMON_WORDS = frozenset(["org", "com", "net", "io", "java", "javax", "api", "core", "apache", "google", "commons"])


class Needs:
    def __init__(self, linking: Linking) -> None:
        self._linking = linking
        self._probed: dict[LoaderEntry, set[str]] = {}
        self._needs: dict[tuple[LoaderEntry, str], Need] = {}
        self._poms: dict[PlacedEntry, list[tuple[str, str, bool]]] = {}

    def probes(self, entry: LoaderEntry) -> bool:
        """Whether it names in a string any class that is absent."""
        return any("/" in name for name in self._probed_by(entry))

    def probes_for(self, entry: LoaderEntry, name: str) -> bool:
        """Whether it names this very class in a string."""
        return name in self._probed_by(entry)

    def probes_under(self, entry: LoaderEntry, prefix: str) -> bool:
        """Whether it names in a string an absent class of this package, or of one below it."""
        return any(name.startswith(f"{prefix}/") for name in self._probed_by(entry))

    def probes_library_of(self, entry: LoaderEntry, name: str) -> bool:
        """An absent library is known only by the first parts of its packages."""
        parts = package_of(name).split("/")[:3]
        above = ("/".join(parts[:length]) for length in range(1, len(parts)))
        probed = set(map(package_of, self._probed_by(entry)))
        return not probed.isdisjoint(above) or self.probes_under(entry, "/".join(parts))

    def of(self, entry: LoaderEntry, name: str) -> Need:
        """What its manifest, module descriptor and POM declare."""
        package = package_of(name)
        if (entry, package) not in self._needs:
            place = self._linking.engine.place_of(entry)
            optional = _osgi_optional(place, package) or _static(place, package)
            self._needs[entry, package] = "optional" if optional else self._by_pom(place, package)
        return self._needs[entry, package]

    def _probed_by(self, entry: LoaderEntry) -> set[str]:
        """The absent classes that the entry names in strings."""
        if entry not in self._probed:
            links, summary = self._linking.links, self._linking.summary
            shards = self._linking.table.shards.get(self._linking.engine.place_of(entry), ())
            named = (x for shard in shards for x in references_with(links, shard, Use.NAME, Use.FOR_NAME))
            absent = (x for x in named if links.binding.owner(x) == MISSING)
            self._probed[entry] = {summary.type_name(summary.reference_type[x]) for x in absent}
        return self._probed[entry]

    def _by_pom(self, place: PlacedEntry, package: str) -> Need:
        """Nothing links a package to an artifact but likeness of names, so the best match decides."""
        if place not in self._poms:
            self._poms[place] = _dependencies(place)
        words = set(package.split("/")) - _COMMON_WORDS
        scores = [
            (len(words & set(re.split(r"[.-]", f"{group}.{artifact}"))), optional)
            for group, artifact, optional in self._poms[place]
        ]
        score, optional = max(scores, default=(0, False))
        return "unknown" if not score else "optional" if optional else "required"


def _osgi_optional(place: PlacedEntry, package: str) -> bool:
    clauses = _CLAUSE.findall(place.entry.attributes.get("import-package", ""))
    return any("optional" in clause and binary_name(package) in map(str.strip, clause.split(";")) for clause in clauses)


def _static(place: PlacedEntry, package: str) -> bool:
    try:
        data = place.entry.read_resource(MODULE_INFO)
        modules = read_module_info(data).requires_static if data else ()
    except FormatError:
        return False
    return any(f"{binary_name(package)}.".startswith(f"{module}.") for module in modules)


def _dependencies(place: PlacedEntry) -> list[tuple[str, str, bool]]:
    """The group and artifact of each dependency in the jar's own POM, and whether users can do without it."""
    rows = embedded_elements(place, "dependencies/dependency")
    fields = ([text_of(row, tag) for tag in ("groupId", "artifactId", "scope", "optional")] for row in rows)
    return [
        (group, name, optional == "true" or scope in ("provided", "system"))
        for group, name, scope, optional in fields
        if scope != "test"
    ]
