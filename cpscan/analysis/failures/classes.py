"""Classes that are missing or cannot be defined."""

from collections.abc import Iterator

from msgspec.structs import replace

from cpscan.analysis.failures.suspect import Suspect
from cpscan.analysis.linking import Linking
from cpscan.core.binding import MISSING
from cpscan.core.classfile import RELEASE_TO_MAJOR
from cpscan.formats.names import binary_name, package_of
from cpscan.loading.defining import NO_CLASS_DEF, NOT_FOUND, LoadError, LoadErrorKind
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.entry import LoaderEntry, order_is_guaranteed
from cpscan.model.failure import Failure, FailureKind, Stage

_KINDS = {
    LoadErrorKind.ABSENT: FailureKind.NO_CLASS,
    LoadErrorKind.TOO_NEW: FailureKind.TOO_NEW,
    LoadErrorKind.PREVIEW: FailureKind.PREVIEW,
    LoadErrorKind.STALE_SIGNATURE: FailureKind.STALE_SIGNATURE,
    LoadErrorKind.NOT_READ: FailureKind.MODULE_ACCESS,
    LoadErrorKind.NOT_EXPORTED: FailureKind.MODULE_ACCESS,
    LoadErrorKind.NOT_PUBLIC: FailureKind.ACCESS,
}


class ClassFailures:
    def __init__(self, linking: Linking) -> None:
        self._linking = linking
        self._table = linking.table
        self._engine = linking.engine
        self._holders: dict[tuple[str, str, PlacedEntry | None], LoaderEntry | None] = {}

    def of_definitions(self) -> Iterator[Suspect]:
        """Each class whose own definition fails, whether or not anything uses it."""
        for class_ in self._linking.hierarchy.failing:
            error = self._linking.error_of(class_)
            # No code can name a file under a folder like BOOT-INF, so it is no fault that it holds another class.
            if error and "-" not in error.name:
                yield Suspect(self.of_error(error))

    def needed_by(self, user: int, name: str, class_: int) -> Failure:
        """`user` needs a class that is missing or does not load."""
        error = None if class_ == MISSING else self._linking.error_of(class_)
        place = self._table.place_of(user)
        if error is None:
            return self.missing(name, place, self._table.name(user))
        failure = replace(self.of_error(error), via=name)
        if error.culprit == error.name:
            return replace(failure, referrer=self._table.name(user), user=place.info)
        return failure

    def missing(self, name: str, user: PlacedEntry | None, referrer: str = "") -> Failure:
        return Failure(
            kind=FailureKind.NO_CLASS,
            throws=NO_CLASS_DEF,
            message=name,
            culprit=name,
            holder=self.holder_of(name, user),
            referrer=referrer,
            user=user.info if user else None,
        )

    def of_error(self, error: LoadError) -> Failure:
        place = error.place
        assert place
        is_own_fault = error.culprit == error.name
        holder = place if is_own_fault else self._engine.find(self._engine.loaders[place.loader], error.culprit)
        return Failure(
            kind=_KINDS.get(error.kind, FailureKind.INVALID_CLASS if is_own_fault else FailureKind.BAD_SUPERTYPE),
            throws=NO_CLASS_DEF if error.throws == NOT_FOUND else error.throws,
            message=error.message,
            culprit=error.culprit,
            holder=holder.info if holder else self.holder_of(error.culprit, place),
            referrer=error.name,
            user=place.info,
            stage=Stage("loading", binary_name(error.name)),
            needed_release=error.version[0] - RELEASE_TO_MAJOR if error.version else None,
        )

    def holder_of(self, name: str, user: PlacedEntry | None) -> LoaderEntry | None:
        """The entry in which a missing class would be expected: one that has its package."""
        key = user.loader if user else self._engine.launch.application, package_of(name), user
        if key not in self._holders:
            self._holders[key] = self._holder_of_package(*key)
        return self._holders[key]

    def _holder_of_package(self, loader: str, package: str, user: PlacedEntry | None) -> LoaderEntry | None:
        engine = self._engine
        suppliers = engine.suppliers(engine.loaders[loader], package) or [
            place for place in engine.loaders["boot"].assumed if package in place.entry.packages
        ]
        # A package that a product shares among its parts, optional ones too, says nothing about their versions.
        if not package or (user and any(place.info.is_released_with(user.info) for place in suppliers)):
            return None
        entries = [place.info for place in suppliers if place.jdk or _is_at_home(place, package)]
        rivals = [entry for entry in entries if entry is entries[0] or not order_is_guaranteed(entries[0], entry)]
        return min(rivals, key=lambda entry: entry.name, default=None)


def _is_at_home(place: PlacedEntry, package: str) -> bool:
    """Some jars carry a marker class or two in another library's package, which does not make them that library."""
    packages = place.entry.packages
    if len(packages.get(package, ())) > 2:
        return True
    root = package.split("/")[:2]
    under_root = sum(len(rows) for name, rows in packages.items() if name.split("/")[:2] == root)
    return 100 * under_root > place.entry.class_count
