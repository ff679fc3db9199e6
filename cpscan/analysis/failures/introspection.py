"""Listing a class's members by reflection, which loads the types in their descriptors and `throws` clauses."""

from collections.abc import Iterator

from msgspec.structs import replace

from cpscan.analysis.failures.classes import ClassFailures
from cpscan.analysis.failures.suspect import AtSite, Suspect
from cpscan.analysis.linking import Linking
from cpscan.core.binding import MISSING
from cpscan.core.classfile import PUBLIC, ClassFile, u2s
from cpscan.core.jdk_methods import LISTINGS
from cpscan.core.steps import Event, Steps
from cpscan.core.summary import Use
from cpscan.formats.names import binary_name, classes_in
from cpscan.model.failure import Failure, Stage


class IntrospectionFailures:
    def __init__(self, linking: Linking, classes: ClassFailures) -> None:
        self._linking = linking
        self._table = linking.table
        self._summary = linking.summary
        self._classes = classes

    def suspects(self, steps: Steps) -> Iterator[Suspect]:
        """Of calls like `Some.class.getDeclaredMethods()`."""
        summary = self._summary
        listings = (x for x in steps.all_of(Event.NAME_CLASS) if summary.use_of(steps.subject[x]) == Use.LISTED)
        for site in dict.fromkeys(steps.site[step] for step in listings):
            class_ = self._linking.binding.owner(summary.site_reference[site])
            listing = LISTINGS[summary.reference_signature[summary.site_reference[site]]]
            stage = Stage("listing", f"{binary_name(self._table.name(class_))}.class.{listing}()")
            for failure in self.of_listing(class_, listing):
                yield Suspect(replace(failure, stage=stage), (AtSite(summary.method_of(site), site),))

    def of_listing(self, class_: int, listing: str) -> Iterator[Failure]:
        """`listing` is the name of a method such as `getMethods`."""
        file = self._table.file(class_) if self._linking.binding.is_linked(class_) else None
        for name in dict.fromkeys(_types_listed(file, listing)) if file else ():
            found = self._table.find(self._table.loader_of(class_), name)
            if found is not None and (found == MISSING or self._linking.error_of(found)):
                yield self._classes.needed_by(class_, name, found)


def _types_listed(file: ClassFile, listing: str) -> Iterator[str]:
    for member in file.fields if "Field" in listing else file.methods:
        is_of_the_kind = (member.name == "<init>") == ("Constructor" in listing)
        if is_of_the_kind and (member.flags & PUBLIC or "Declared" in listing):
            yield from classes_in(member.descriptor)
            yield from map(file.class_name, u2s(member.attributes.get("Exceptions", b""))[1:])
