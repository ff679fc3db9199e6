"""What an entry says of a library that it refers to and that is not there."""

import re
from typing import Literal

from cpscan.analysis.declared import Declared, Dependency
from cpscan.analysis.linking import Linking
from cpscan.analysis.namesakes import best_match, likeness, stem_of
from cpscan.analysis.poms import Poms
from cpscan.core.binding import MISSING
from cpscan.core.summary import Use
from cpscan.core.uses import references_with, sites_on
from cpscan.formats.module_info import MODULE_INFO, read_module_info
from cpscan.formats.names import binary_name, is_under, package_of
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.entry import LoaderEntry
from cpscan.model.errors import FormatError

# excluded: the jar requires it, and the publisher of another jar leaves it out.
Need = Literal["optional", "required", "excluded", "unknown"]

_CLAUSE = re.compile(r'(?:[^,"]|"[^"]*")+')


class Needs:
    def __init__(self, linking: Linking, poms: Poms) -> None:
        self._linking = linking
        self._named: dict[LoaderEntry, dict[int, int]] = {}
        self._probed: dict[LoaderEntry, set[str]] = {}
        self._probed_libraries: dict[tuple[LoaderEntry, str], bool] = {}
        self._needs: dict[tuple[LoaderEntry, str], Need] = {}
        self._merged: dict[tuple[str, str], bool] = {}
        self._declared = Declared(linking.engine, poms)

    def probes(self, entry: LoaderEntry, but_for: str = "") -> bool:
        """Whether it names in a string any class that is absent."""
        return any("/" in name and name != but_for for name in self._probed_by(entry))

    def probes_for(self, entry: LoaderEntry, name: str) -> bool:
        """Whether it names this very class in a string."""
        return name in self._probed_by(entry)

    def probes_under(self, entry: LoaderEntry, prefix: str) -> bool:
        """Whether it names in a string an absent class of this package, or of one below it."""
        return any(name.startswith(f"{prefix}/") for name in self._probed_by(entry))

    def probes_library_of(self, entry: LoaderEntry, name: str) -> bool:
        """An absent library is known only by the first parts of its packages."""
        parts = package_of(name).split("/")[:3]
        library = "/".join(parts)
        if (entry, library) not in self._probed_libraries:
            above = {"/".join(parts[:length]) for length in range(1, len(parts))}
            probes_above = not above.isdisjoint(map(package_of, self._probed_by(entry)))
            self._probed_libraries[entry, library] = probes_above or self.probes_under(entry, library)
        return self._probed_libraries[entry, library]

    def loads_by_name_only(self, entry: LoaderEntry, name: str) -> bool:
        """Whether it names this class of its own, or the one around it, in a string, and no other code uses that."""
        table, summary = self._linking.table, self._linking.summary
        outer = name.partition("$")[0]
        class_ = table.class_in(self._linking.engine.place_of(entry), outer)
        if class_ is None or class_ not in self._named_by(entry).values():
            return False
        sites = sites_on(self._linking.links, {class_})
        users = {summary.class_of_site(x) for x in sites if summary.use_of(summary.site_reference[x]) < Use.NAME}
        return all(table.name(user).partition("$")[0] == outer for user in users)

    def of(self, entry: LoaderEntry, name: str) -> Need:
        """What its manifest, module descriptor and POM declare."""
        package = package_of(name)
        if (entry, package) not in self._needs:
            is_optional = self.imports_optionally(entry, package)
            self._needs[entry, package] = "optional" if is_optional else self._by_pom(entry, package)
        return self._needs[entry, package]

    def imports_optionally(self, entry: LoaderEntry, package: str) -> bool:
        """What its manifest and module descriptor declare. Unlike a POM, they speak of the JDK's packages too."""
        place = self._linking.engine.place_of(entry)
        return _osgi_optional(place, package) or _static(place, package)

    def _probed_by(self, entry: LoaderEntry) -> set[str]:
        """The absent classes that the entry names in strings."""
        if entry not in self._probed:
            absent = (type_ for type_, class_ in self._named_by(entry).items() if class_ == MISSING)
            self._probed[entry] = set(map(self._linking.summary.type_name, absent))
        return self._probed[entry]

    def _named_by(self, entry: LoaderEntry) -> dict[int, int]:
        """The types that the entry names in strings, each with its class."""
        if entry not in self._named:
            links = self._linking.links
            shards = self._linking.table.shards.get(self._linking.engine.place_of(entry), ())
            named = (x for shard in shards for x in references_with(links, shard, Use.NAME, Use.FOR_NAME))
            self._named[entry] = {links.summary.reference_type[x]: links.binding.owner(x) for x in named}
        return self._named[entry]

    def _by_pom(self, entry: LoaderEntry, package: str) -> Need:
        """Code often uses a library that it gets only through another, so those count if its own POM has no match."""
        match = best_match(package, self._declared.by(entry))
        if match is None or match.state == "present":
            match = best_match(package, [*self._declared.by(entry), *self._declared.lacking_below(entry)])
        match = match or self._part_of_itself(entry, package)
        if match is None or match.state == "present":
            return "unknown"
        if match.state == "optional":
            return "optional"
        if self._is_here_by_another_name(match.module, package):
            return "unknown"
        return "excluded" if self._declared.is_kept_from(entry, match.module) else "required"

    def _part_of_itself(self, entry: LoaderEntry, package: str) -> Dependency | None:
        """A package just below one of the jar's own is its publisher's, as Guava has one in failureaccess."""
        if entry.coordinate is None or package_of(package) not in self._linking.engine.place_of(entry).entry.packages:
            return None
        lacking = (x for x in self._declared.by(entry) if x.state == "lacking")
        return next((x for x in lacking if x.module.startswith(f"{entry.coordinate.group}:")), None)

    def _is_here_by_another_name(self, module: str, package: str) -> bool:
        """It may have been merged into another jar, or be in one that does not tell its coordinate.

        Then that jar has a package which begins as this one does, and is more like the module than like the jar.
        """
        stem = stem_of(package, module) or package
        if (module, stem) not in self._merged:
            self._merged[module, stem] = any(
                likeness(other, module) > likeness(other, place.coordinate.module if place.coordinate else "")
                for place in self._linking.engine.places
                for other in place.entry.package_names
                if is_under(other, stem)
            )
        return self._merged[module, stem]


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
