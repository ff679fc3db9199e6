"""A path's elements into the entries that are searched, in order, as URLClassPath does it."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property

from cpscan.formats.archive import Archives
from cpscan.formats.module_info import ModuleDescriptor
from cpscan.inputs.coordinates import identify
from cpscan.loading.entries import Entry, FolderEntry, JarEntry
from cpscan.loading.jar_facts import JarFacts, resolve_url
from cpscan.model.coordinate import Coordinate
from cpscan.model.errors import FormatError
from cpscan.model.launch import NESTED, Element

ABSENT = "it does not exist"


class Place:
    """An entry at its place in one loader's search order."""

    def __init__(self, element: Element, entry: Entry, facts: JarFacts | None = None) -> None:
        self.element, self.entry, self.facts, self.path = element, entry, facts, entry.path
        self.loader = ""
        self.named_by: Place | None = None
        self.serves: Callable[[str], bool] | None = None  # set where an index hides the other names
        self.module: ModuleDescriptor | None = None
        self.jdk = False
        self.assumed = False  # it only satisfies references

    @cached_property
    def coordinate(self) -> Coordinate | None:
        if self.element.coordinate or self.jdk or not isinstance(self.entry, JarEntry):
            return self.element.coordinate
        return identify(self.path, self.entry.archive) if self.entry.size else None

    def is_released_with(self, other: "Place") -> bool:
        one, two = self.coordinate, other.coordinate
        return self is other or bool(one and two and one.version == two.version and one.group == two.group)

    def malformed_for(self, package: str) -> str | None:
        """Why its manifest cannot be read, if defining a class of this package needs it."""
        return self.facts.malformed if package and self.facts and not self.module and not self.jdk else None

    @property
    def name(self) -> str:
        return short_name(self.path)


class Skipped:
    """An element that the JVM passes over in silence."""

    def __init__(self, element: Element, problem: str, named_by: Place | None = None) -> None:
        self.element, self.path, self.problem, self.named_by = element, element.path, problem, named_by
        self.name = short_name(self.path)
        self.listed = True  # the path itself has it, and not only a manifest


def short_name(path: str) -> str:
    """A jar's file name; for a folder, enough of its path to tell one module's `classes` from another's."""
    if path.startswith("jrt:") or "." in os.path.basename(path):
        return path if path.startswith("jrt:") else os.path.basename(path)
    parts = path.split("/")
    build = [n for n, part in enumerate(parts) if part in ("target", "build", "WEB-INF", "BOOT-INF")]
    return "/".join(parts[max(1, build[-1] - 1) :] if build and len(parts) - build[-1] < 5 else parts[-1:])


class Scanner:
    """Opens each entry once, however many loaders and modules share it."""

    def __init__(self, archives: Archives) -> None:
        self._archives = archives
        self._entries: dict[tuple[str, int | None], Entry] = {}
        self._facts: dict[tuple[str, int], JarFacts] = {}

    def open(self, element: Element, release: int, *, plain: bool = False) -> Place | Skipped:
        """`plain` reads a jar as the VM reads its boot path: with no regard to the manifest."""
        path = element.path
        try:
            if os.path.isdir(path):
                folder = self._entries.setdefault((path, None), FolderEntry(path))
                return Place(element, folder)
            if folder_in_archive := self._nested_folder(path):
                return Place(element, folder_in_archive)
            archive = self._archives.open(path)
            if not plain and (path, release) not in self._facts:
                self._facts[path, release] = JarFacts(archive, release)
            facts = None if plain else self._facts[path, release]
            versions = release if facts and facts.multi_release else None
            return Place(
                element, self._entries.setdefault((path, versions), JarEntry(archive, path, "", versions)), facts
            )
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return Skipped(element, ABSENT)
        except OSError as error:
            return Skipped(element, f"it cannot be read ({error.strerror})")
        except FormatError as error:
            return Skipped(element, str(error))

    def _nested_folder(self, path: str) -> Entry | None:
        outer, _, name = path.rpartition(NESTED)
        if not outer or os.path.exists(path):
            return None
        archive, prefix = self._archives.open(outer), name.rstrip("/") + "/"
        if name in archive.rows or not any(member.startswith(prefix) for member in archive.names):
            return None
        return self._entries.setdefault((path, None), JarEntry(archive, path, prefix))

    def search_path(self, elements: Iterable[Element], release: int, *, follow: bool = True) -> list[Place | Skipped]:
        """Each jar is followed at once by what its manifest or index names, depth first."""
        found: list[Place | Skipped] = []
        seen: set[str] = set()
        # A URL is a path that ends in a slash if, and only if, it is read as a folder.
        pending: list[tuple[str, Element, Place | None, set[str] | None]] = [
            (x.path.rstrip("/") + "/" if os.path.isdir(x.path) else x.path, x, None, None) for x in [*elements][::-1]
        ]
        listed = {element.path: element for _, element, _, _ in pending}
        while pending:
            url, element, named_by, packages = pending.pop()
            if url in seen:
                continue
            seen.add(url)
            place = self._open_url(url, element, release) if named_by else self.open(element, release)
            place.named_by = named_by
            found.append(place)
            if isinstance(place, Skipped):
                place.listed = element.path in listed
                continue
            if packages is not None:
                place.serves = _in_packages(packages)
            if not (follow and place.facts):
                continue
            index = place.facts.index
            for name in reversed(place.facts.class_path if index is None else index):
                if NESTED not in url and (target := resolve_url(url, name)):
                    real = os.path.realpath(target) if "\0" not in target else target
                    # A jar is pulled forward to where the order is as sure as that of the jar that names it.
                    known = listed.get(real) or Element(real)
                    named = Element(real, known.coordinate, known.own, unordered=element.unordered, node=known.node)
                    pending.append((target, named, place, None if index is None else index[name]))
        return found

    def _open_url(self, url: str, element: Element, release: int) -> Place | Skipped:
        if os.path.exists(element.path) and os.path.isdir(element.path) != url.endswith("/"):
            wrong = "a file, named with a final slash" if url.endswith("/") else "a folder, named without a final slash"
            return Skipped(element, f"it is {wrong}")
        return self.open(element, release)


def _in_packages(packages: set[str]) -> Callable[[str], bool]:
    # An index lists a file at the root by its own name; `serves` is asked about the unnamed package as "/".
    return lambda name: (name.rpartition("/")[0] or name) in packages or name == "/"
