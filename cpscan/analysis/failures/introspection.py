"""Listing a class's members by reflection, which loads the types in their descriptors and `throws` clauses."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from cpscan.analysis.failures.classes import ClassFailures
from cpscan.analysis.failures.suspect import AtEvent, AtSite, Suspect
from cpscan.analysis.frameworks.container import Container
from cpscan.analysis.linking import Linking
from cpscan.core.binding import MISSING
from cpscan.core.classfile import PUBLIC, ClassFile, u2s
from cpscan.core.jdk_methods import LISTINGS
from cpscan.core.steps import Event, Steps
from cpscan.core.summary import Use
from cpscan.formats.names import binary_name, classes_in
from cpscan.model.errors import FormatError
from cpscan.model.failure import Failure, Stage

_CLASS_IN_A_SIGNATURE = re.compile(r"(?<=[<;(+\-\[*)])L([^<;:]+)")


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
            for failure in self._staged(class_, listing):
                yield Suspect(failure, (AtSite(summary.method_of(site), site),))

    def by_frameworks(self, container: Container) -> Iterator[Suspect]:
        triggers: dict[tuple[int, str], list[AtEvent]] = {}
        for class_, listing, trigger in dict.fromkeys(container.listings):
            triggers.setdefault((class_, listing), []).append(trigger)
        doubtful = {x for x in {class_ for class_, _ in triggers} if self._mentions_a_fault(x)}
        for (class_, listing), events in triggers.items():
            for failure in self._staged(class_, listing) if class_ in doubtful else ():
                yield Suspect(failure, tuple(events))
        for method in sorted(container.generic_methods):
            for failure in self._of_generic_types(method):
                yield Suspect(failure, (AtEvent(Event.ENTER, method),))

    def _mentions_a_fault(self, class_: int) -> bool:
        """The summary spares the reading of most classes."""
        summary = self._summary
        rows = range(summary.first_mention[class_], summary.first_mention[class_ + 1])
        named = (self._linking.binding.type_class[summary.mentions[row]] for row in rows)
        return any(x < 0 or not self._linking.hierarchy.loads(x) for x in named)

    def _of_generic_types(self, method: int) -> Iterator[Failure]:
        class_ = self._summary.member_class[method]
        file = self._table.file(class_)
        member = self._table.member(method)
        try:
            signature = file.utf8(int.from_bytes(member.attributes["Signature"])) if file else ""
        except FormatError:
            return
        names = (x for x in _CLASS_IN_A_SIGNATURE.findall(signature) if x not in classes_in(member.descriptor))
        stage = Stage("listing", f"reading the generic types of {self._table.method_name(method)}")
        for failure in self._of_types(class_, names):
            if failure.stage is None:  # the type itself is missing, and not a supertype of it
                message = f"Type {binary_name(failure.culprit)} not present"
                failure = replace(failure, throws="TypeNotPresentException", message=message)
            yield replace(failure, stage=stage)

    def _staged(self, class_: int, listing: str) -> Iterator[Failure]:
        stage = Stage("listing", f"{binary_name(self._table.name(class_))}.class.{listing}()")
        return (replace(failure, stage=stage) for failure in self.of_listing(class_, listing))

    def of_listing(self, class_: int, listing: str) -> Iterator[Failure]:
        """`listing` is the name of a method such as `getMethods`."""
        file = self._table.file(class_) if self._linking.binding.is_linked(class_) else None
        return self._of_types(class_, _types_listed(file, listing) if file else ())

    def _of_types(self, class_: int, names: Iterable[str]) -> Iterator[Failure]:
        for name in dict.fromkeys(names):
            found = self._table.find(self._table.loader_of(class_), name)
            if found is not None and (found == MISSING or self._linking.error_of(found)):
                yield self._classes.needed_by(class_, name, found)


def _types_listed(file: ClassFile, listing: str) -> Iterator[str]:
    for member in file.fields if "Field" in listing else file.methods:
        is_of_the_kind = (member.name == "<init>") == ("Constructor" in listing)
        if is_of_the_kind and (member.flags & PUBLIC or "Declared" in listing):
            yield from classes_in(member.descriptor)
            yield from map(file.class_name, u2s(member.attributes.get("Exceptions", b""))[1:])
