"""A path's elements into the entries that are searched, in order, as URLClassPath does it."""

from collections.abc import Callable, Iterable

from cpscan.formats import files
from cpscan.formats.archive import Archives, split_nested
from cpscan.formats.archive_tree import ArchiveTree, KnownDigests
from cpscan.loading.entries import Entry, FolderEntry, JarEntry, SupersededJar
from cpscan.loading.jar_facts import JarFacts, resolve_url
from cpscan.loading.search_path import ABSENT, PlacedEntry, Skipped
from cpscan.model.errors import FormatError
from cpscan.model.launch import NESTED, PathElement


class Scanner:
    """Opens each entry once, however many loaders and modules share it."""

    def __init__(self, archives: Archives, known: KnownDigests | None = None) -> None:
        self._archives, self._known = archives, known
        self._entries: dict[tuple[str, int | None], Entry] = {}
        self._facts: dict[tuple[str, int], JarFacts] = {}

    def open(self, element: PathElement, release: int, *, plain: bool = False) -> PlacedEntry | Skipped:
        """`plain` reads a jar as the VM reads its boot path: with no regard to the manifest."""
        path = element.path
        try:
            if files.is_folder(path):
                folder = self._entries.setdefault((path, None), FolderEntry(path))
                return PlacedEntry(element, folder)
            if folder_in_archive := self._nested_folder(path):
                return PlacedEntry(element, folder_in_archive)
            archive = self._archives.open(path)
            # The VM reads its boot path, and Spring Boot its libraries, without ZipFile.
            if not plain and f"{NESTED}BOOT-INF/" not in files.as_seen(path) and (refusal := archive.refusal(release)):
                return Skipped(element, refusal)
            if not plain and (path, release) not in self._facts:
                self._facts[path, release] = JarFacts(archive, release)
            facts = None if plain else self._facts[path, release]
            versions = release if facts and facts.multi_release else None
            jar = JarEntry(archive, path, "", versions, self._known)
            if superseded := self._superseded(jar, element.rewritten_in):
                return PlacedEntry(element, SupersededJar(jar, superseded), facts)
            return PlacedEntry(element, self._entries.setdefault((path, versions), jar), facts)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return Skipped(element, ABSENT)
        except OSError as error:
            return Skipped(element, f"it cannot be read ({error.strerror})")
        except FormatError as error:
            return Skipped(element, str(error))

    def _superseded(self, jar: JarEntry, rewritten_in: str | None) -> frozenset[str]:
        """The jar's class files that another has new versions of. If that one does not open, it is itself reported."""
        try:
            names = self._archives.open(rewritten_in).names if rewritten_in else []
        except (OSError, FormatError):
            return frozenset()
        return frozenset(name for name in names if name.endswith(".class") and jar.member(name))

    def _nested_folder(self, path: str) -> Entry | None:
        outer, name = split_nested(path)
        if not outer or files.exists(path):
            return None
        archive, prefix = self._archives.open(outer), name.rstrip("/") + "/"
        if name in archive.rows or not ArchiveTree(archive).has(prefix):
            return None
        return self._entries.setdefault((path, None), JarEntry(archive, path, prefix, known=self._known))

    def search_path(
        self, elements: Iterable[PathElement], release: int, *, follow: bool = True
    ) -> list[PlacedEntry | Skipped]:
        """Each jar is followed at once by what its manifest or index names, depth first."""
        found: list[PlacedEntry | Skipped] = []
        seen: set[str] = set()
        # A URL is a path that ends in a slash if, and only if, it is read as a folder.
        pending: list[tuple[str, PathElement, PlacedEntry | None, set[str] | None]] = [
            (x.path.rstrip("/") + "/" if files.is_folder(x.path) else x.path, x, None, None) for x in [*elements][::-1]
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
                if NESTED not in files.as_seen(url) and (target := resolve_url(url, name)):
                    real = files.real_path(target) if "\0" not in target else target
                    # A jar is pulled forward to where the order is as sure as that of the jar that names it.
                    known = listed.get(real) or PathElement(real)
                    named = PathElement(real, known.coordinate, known.own, unordered=element.unordered, node=known.node)
                    pending.append((target, named, place, None if index is None else index[name]))
        return found

    def _open_url(self, url: str, element: PathElement, release: int) -> PlacedEntry | Skipped:
        if files.exists(element.path) and files.is_folder(element.path) != url.endswith("/"):
            wrong = "a file, named with a final slash" if url.endswith("/") else "a folder, named without a final slash"
            return Skipped(element, f"it is {wrong}")
        return self.open(element, release)


def _in_packages(packages: set[str]) -> Callable[[str], bool]:
    # An index lists a file at the root by its own name; `serves` is asked about the unnamed package as "/".
    return lambda name: (name.rpartition("/")[0] or name) in packages or name == "/"
