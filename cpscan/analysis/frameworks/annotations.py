"""Which annotations classes and methods have, counting those on their annotations."""

from collections.abc import Iterable, Iterator
from functools import cache

from cpscan.analysis.class_table import ClassTable
from cpscan.core.binding import MISSING
from cpscan.core.classfile import Member
from cpscan.core.summary import ANNOTATED
from cpscan.formats.annotations import read_annotations
from cpscan.formats.names import binary_name, internal_name, package_of
from cpscan.loading.loaders import Loader
from cpscan.model.errors import FormatError

_ANNOTATION = 0x2000  # ACC_ANNOTATION

Elements = dict[str, list[str]]
Annotations = dict[str, Elements]  # by the annotation's binary name


def class_named(value: str) -> str:
    """The internal name in an element, which is a class literal or a string."""
    return value[1:-1] if value.endswith(";") else internal_name(value)


class AnnotationIndex:
    """`anywhere_in` needs only the summary, so it picks the few classes that are then read in full."""

    def __init__(self, table: ClassTable) -> None:
        self._table = table
        self._summary = table.summary
        self._mentioned = cache(self._mentioned_by)
        self._implied = cache(self._implied_by)
        self.anywhere_in = cache(self._anywhere_in)
        self.of_class = cache(self._of_class)
        self.of_methods = cache(self._of_methods)

    def _mentioned_by(self, class_: int) -> list[int]:
        """The annotation types that the class names. The JVM ignores one that is missing."""
        summary = self._summary
        if not summary.class_flags[class_] & ANNOTATED:
            return []
        rows = range(summary.first_mention[class_], summary.first_mention[class_ + 1])
        named = (self._table.binding.type_class[summary.mentions[row]] for row in rows)
        return [x for x in named if x >= 0 and summary.class_flags[x] & _ANNOTATION]

    def _closure(self, annotation: int) -> list[int]:
        found = [annotation]
        for each in found:
            found += (x for x in self._mentioned(each) if x not in found)
        return found

    def _implied_by(self, annotation: int) -> frozenset[str]:
        return frozenset(binary_name(self._table.name(x)) for x in self._closure(annotation))

    def _anywhere_in(self, class_: int) -> frozenset[str]:
        """Those that the class or a member of it may have."""
        return frozenset().union(*map(self._implied, self._mentioned(class_)))

    def _find(self, loader: Loader, name: str) -> int | None:
        class_ = self._table.find(loader, internal_name(name))
        return None if class_ == MISSING else class_

    def implied(self, holder: int, names: Iterable[str]) -> frozenset[str]:
        """These annotations of a class or its member, with all that they are annotated with."""
        found = (self._find(self._table.loader_of(holder), name) for name in names)
        return frozenset().union(*(self._implied(x) for x in found if x is not None))

    def _of_class(self, class_: int) -> Annotations:
        file = self._table.file(class_) if self._summary.class_flags[class_] & ANNOTATED else None
        return self._read(class_, file.attributes) if file else {}

    def _of_methods(self, class_: int) -> list[tuple[int, Member, Annotations]]:
        """Each annotated method, with its number in the summary."""
        file = self._table.file(class_)
        first = self._summary.first_member[class_]
        annotated = (x for x in (file.methods if file else ()) if "RuntimeVisibleAnnotations" in x.attributes)
        return [(first + x.number, x, self._read(class_, x.attributes)) for x in annotated]

    def _read(self, class_: int, attributes: dict[str, bytes]) -> Annotations:
        file = self._table.file(class_)
        assert file
        try:
            return {binary_name(x[1:-1]): elements for x, elements in read_annotations(file, attributes).items()}
        except FormatError:
            return {}

    def nested_in(self, class_: int) -> list[int]:
        """The classes directly inside it that have annotations."""
        name = self._table.name(class_)
        siblings = self._table.place_of(class_).entry.packages.get(package_of(name), ())
        names = (x for x in siblings if x.startswith(name) and x.rpartition("$")[0] == name)
        found = (self._table.find(self._table.loader_of(class_), x) for x in names)
        return [x for x in found if x is not None and x >= 0 and self._summary.class_flags[x] & ANNOTATED]

    def values(self, class_: int, wanted: frozenset[str]) -> Iterator[str]:
        """The `value` of each wanted annotation, on the class or on one of its annotations."""
        direct = (self._find(self._table.loader_of(class_), name) for name in self.of_class(class_))
        indirect = [x for annotation in direct if annotation is not None for x in self._closure(annotation)]
        for holder in dict.fromkeys([class_, *indirect]):
            if wanted & self.anywhere_in(holder):
                for name, elements in self.of_class(holder).items():
                    yield from elements.get("value", ()) if name in wanted else ()
