"""One launch, linked: its classes defined and its references resolved."""

from cpscan.analysis.class_table import ClassTable
from cpscan.core.classfile import RELEASE_TO_MAJOR
from cpscan.core.columns import NONE
from cpscan.core.hierarchy import Hierarchy
from cpscan.core.links import Links
from cpscan.core.summary import DAMAGED, MALFORMED
from cpscan.formats.names import package_of
from cpscan.loading.defining import NO_CLASS_DEF, Definer, LoadError, LoadErrorKind


class Linking:
    """`earlier` is a launch with mostly the same entries, whose links are kept where nothing has changed."""

    def __init__(self, table: ClassTable, earlier: "Linking | None" = None) -> None:
        self.table = table
        self.engine = table.engine
        self.summary = table.summary
        self.binding = table.binding
        self._definer = Definer(table.engine)
        self._errors: dict[int, LoadError] = {}
        release = self.engine.jdk.release
        self.hierarchy = Hierarchy(self.binding, release + RELEASE_TO_MAJOR, self._refuses, self._denies)
        self.hierarchy.close()
        same_jdk = earlier is not None and earlier.engine.jdk.release == release
        self.links: Links = Links(self.hierarchy, release, earlier.links if earlier and same_jdk else None)

    def has_loaded_method(self, method: int) -> bool:
        """Whether a method that any launch has met belongs to a class that loads in this one."""
        class_ = self.summary.member_class[method]
        return class_ < len(self.binding.class_entry) and self.hierarchy.loads(class_)

    def _refuses(self, class_: int) -> bool:
        name = self.table.name(class_)
        place = self.table.place_of(class_)
        error = self._definer.error_of(place, name)
        if error is None and self.summary.class_flags[class_] & (MALFORMED | DAMAGED) == MALFORMED:
            message = f"Malformed code or constants in class file {name}"  # the summary reads more than the Definer
            error = LoadError(LoadErrorKind.MALFORMED, "ClassFormatError", message, name, place, name)
        if error and (error.name, error.place) == (name, place):
            self._errors[class_] = error
        return class_ in self._errors

    def _denies(self, reader: int, target: int) -> bool:
        return self.denial(reader, target) is not None

    def denial(self, reader: int, target: int) -> str | None:
        """The JVM's words for why a module boundary keeps one class from another."""
        layer = self.engine.layer
        holder = self.table.place_of(target)
        if layer is None or holder.assumed:
            return None
        return layer.denial(self.table.place_of(reader).module, holder.module, package_of(self.table.name(target)))

    def error_of(self, class_: int) -> LoadError | None:
        """Why the class, or a supertype of it, cannot be defined."""
        failing = self.hierarchy.failing_ancestor[class_]
        if failing == NONE:
            return None
        if failing not in self._errors:
            self._errors[failing] = self._error_of_supertypes(failing)
        return self._errors[failing]

    def _error_of_supertypes(self, class_: int) -> LoadError:
        summary = self.summary
        name = self.table.name(class_)
        place = self.table.place_of(class_)
        for row in range(summary.first_supertype[class_], summary.first_supertype[class_ + 1]):
            if self.binding.type_class[summary.supertypes[row]] < 0:
                missing = summary.type_name(summary.supertypes[row])
                return LoadError(LoadErrorKind.ABSENT, NO_CLASS_DEF, missing, name, place, missing)
        too_deep = f"{name} has too many superclasses"
        error = LoadError(LoadErrorKind.TOO_DEEP, "StackOverflowError", too_deep, name, place, name)
        return self._definer.error_of(place, name) or error
