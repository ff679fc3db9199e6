"""The names in an archive or a folder, sorted into classes, packages and the rest."""

from collections.abc import Iterable
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

CLASS_SUFFIX: Final = ".class"
VERSIONS: Final = "META-INF/versions/"
_NOT_CLASSES: Final[tuple[str, ...]] = ("/", VERSIONS, "module-info")


@final
class Listing:
    """Names, each with the row that says where its bytes are. Of two that are equal, the last wins.

    A class file's name is kept without `.class`, so that the same string serves as the name of the class.
    """

    def __init__(self) -> None:
        self._stems: list[str] = []
        self._is_class_file = vec[bool]()
        self._rows = vec[i64]()

    def add(self, name: str, row: i64) -> None:
        self.add_stem(name.removesuffix(CLASS_SUFFIX), name.endswith(CLASS_SUFFIX), row)

    def add_stem(self, stem: str, is_class_file: bool, row: i64) -> None:
        self._stems.append(stem)
        self._is_class_file = append(self._is_class_file, is_class_file)
        self._rows = append(self._rows, row)

    def name(self, position: i64) -> str:
        stem = self._stems[position]
        return stem + CLASS_SUFFIX if self._is_class_file[position] else stem

    def names(self) -> list[str]:
        return [self.name(position) for position in range(len(self._stems))]

    def files(self) -> list[str]:
        """Each name once, without the folders."""
        return [name for name in dict.fromkeys(self.names()) if name and not name.endswith("/")]

    def rows(self) -> list[int]:
        return [int(row) for row in self._rows]

    def under(self, folder: str) -> "Listing":
        """A new listing of the names in a folder, relative to it. The folder is empty or ends in a slash."""
        listing = Listing()
        for position in range(len(self._stems)):
            stem = self._stems[position]
            if stem.startswith(folder):
                listing.add_stem(stem.removeprefix(folder), self._is_class_file[position], self._rows[position])
        return listing

    def other_rows(self) -> dict[str, int]:
        """The row of each name that does not end in `.class`."""
        rows: dict[str, int] = {}
        for position in range(len(self._stems)):
            if not self._is_class_file[position]:
                rows[self._stems[position]] = int(self._rows[position])
        return rows

    def package_names(self) -> list[str]:
        """The keys of `classes().packages`, at a fraction of the cost."""
        packages: dict[str, None] = {}
        package = "."  # no package has this name
        for position in range(len(self._stems)):
            stem = self._stems[position]
            if self._is_class_file[position] and not _is_in(stem, package) and _is_class_name(stem):
                package = _package_of(stem)
                packages[package] = None
        return list(packages)

    def classes(self) -> "Classes":
        classes = Classes()
        for position in range(len(self._stems)):
            if self._is_class_file[position]:
                classes.add(self._stems[position], self._rows[position])
        return classes


def listing_of(names: Iterable[str]) -> Listing:
    listing = Listing()
    for row, name in enumerate(names):
        listing.add(name, row)
    return listing


@final
class Classes:
    """The class files of a listing, each once."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.packages: dict[str, dict[str, int]] = {}  # for each class, its position in `names`
        self.rows = vec[i64]()
        self._stray_rows: dict[str, int] = {}  # of the class files that no loader asks for by a class's name
        # Classes mostly come package by package, so the last package is kept at hand.
        self._package = "."
        self._positions: dict[str, int] = {}

    def add(self, name: str, row: i64) -> None:
        if not _is_class_name(name):
            self._stray_rows[name] = int(row)
            return
        if not _is_in(name, self._package):
            self._package = _package_of(name)
            self._positions = self.packages.setdefault(self._package, {})
        position = self._positions.setdefault(name, len(self.names))
        if position < len(self.names):
            self.rows[position] = row
        else:
            self.names.append(name)
            self.rows = append(self.rows, row)

    def row_of(self, name: str) -> int | None:
        """The row of the file `name.class`."""
        positions = self.packages.get(_package_of(name))
        if positions is not None and name in positions:
            return int(self.rows[positions[name]])
        return self._stray_rows.get(name)

    def rows_of(self, names: Iterable[str]) -> list[int]:
        """Raises KeyError for a name that is absent."""
        rows: list[int] = []
        position: i64 = 0
        for name in names:
            # Callers mostly ask for a run of `self.names`, which needs no look-up.
            if position >= len(self.names) or self.names[position] is not name:
                if name in self._stray_rows:
                    rows.append(self._stray_rows[name])
                    continue
                position = self.packages[_package_of(name)][name]
            rows.append(int(self.rows[position]))
            position += 1
        return rows


def _is_class_name(name: str) -> bool:
    return name.find(".") < 0 and not name.startswith(_NOT_CLASSES)


def _package_of(name: str) -> str:
    return name[: max(name.rfind("/"), 0)]


def _is_in(name: str, package: str) -> bool:
    """Makes no string, as `_package_of` does. Never true of the unnamed package."""
    return name.rfind("/") == len(package) and name.startswith(package)
