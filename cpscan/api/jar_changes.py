"""Which entries of an old classpath became which of a new one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from cpscan.loading.entries import Entry, JarEntry
from cpscan.model.artifact_names import within_holder, without_version
from cpscan.model.launch import NESTED
from cpscan.model.report import Classpath, ReportedEntry
from cpscan.model.verdict import entries_of, file_name

Opened = Mapping[str, Entry]  # by path; a saved report has none


class Pair(NamedTuple):
    old: ReportedEntry | None
    new: ReportedEntry | None
    has_changed: bool = True


def paired_entries(old: Classpath | None, new: Classpath | None, opened: tuple[Opened, Opened]) -> list[Pair]:
    """Each entry with the one that it became, or with None if it came or went."""
    gone, come = _outside_the_jdk(old), _outside_the_jdk(new)
    holders = {path.partition(NESTED)[0] for path in (*gone, *come) if NESTED in path}
    pairs: list[Pair] = []

    def same_contents(before: ReportedEntry, after: ReportedEntry) -> bool:
        first, second = opened[0].get(before.path), opened[1].get(after.path)
        if first and second:
            return _same_files(first, second)
        # A folder has no size; a multi-release jar's number of classes depends on the JDK.
        return (before.size or before.classes) == (after.size or after.classes)

    def pair_by(
        key: Callable[[ReportedEntry], Hashable],
        fits: Callable[[ReportedEntry, ReportedEntry], bool] = lambda *_: True,
        has_changed: bool = True,
    ) -> None:
        """An entry whose key is empty takes no part."""
        candidates = defaultdict(list)
        for entry in filter(key, come.values()):
            candidates[key(entry)].append(entry)
        for before in list(gone.values()):
            if after := next((x for x in candidates[key(before)] if x.path in come and fits(before, x)), None):
                pairs.append(Pair(gone.pop(before.path), come.pop(after.path), has_changed))

    pair_by(_release, same_contents, has_changed=False)
    pair_by(_release)
    pair_by(lambda entry: entry.artifact)
    pair_by(_own_folder, same_contents, has_changed=False)
    pair_by(_own_folder)
    # Only one of two versions may hold a POM that names its group.
    pair_by(lambda entry: without_version(file_name(entry.path)), _one_lacks_a_group)
    if all(opened):  # a jar that was only renamed
        pair_by(lambda entry: entry.size, same_contents)
    # The application's own archive is the same one, whatever it is called.
    pair_by(lambda entry: entry.path in holders)
    pairs += [*(Pair(entry, None) for entry in gone.values()), *(Pair(None, entry) for entry in come.values())]
    return sorted(pairs, key=lambda pair: [file_name(entry.path) for entry in (pair.old, pair.new) if entry])


def _release(entry: ReportedEntry) -> tuple[str, str | None]:
    return entry.artifact, entry.version


def _own_folder(entry: ReportedEntry) -> str:
    return within_holder(entry.artifact) if entry.own else ""


def _outside_the_jdk(classpath: Classpath | None) -> dict[str, ReportedEntry]:
    return {path: entry for path, entry in entries_of(classpath).items() if not entry.jdk} if classpath else {}


def _one_lacks_a_group(old: ReportedEntry, new: ReportedEntry) -> bool:
    return (old.coordinate is None) != (new.coordinate is None)


def _same_files(old: Entry, new: Entry) -> bool:
    """A jar that was only packed anew has other dates, and so other bytes, but the same files."""
    if old.path == new.path:
        return True
    if isinstance(old, JarEntry) and isinstance(new, JarEntry) and old.size and new.size:
        return _checksums(old) == _checksums(new)
    names = {name for name in old.files if not name.endswith("/")}
    if names != {name for name in new.files if not name.endswith("/")}:
        return False
    return all(old.read_resource(name) == new.read_resource(name) for name in names)


def _checksums(jar: JarEntry) -> dict[str, tuple[int, int]]:
    directory = jar.archive.directory
    return {
        name: (directory.crc_32[row], directory.uncompressed_size[row])
        for name, row in jar.archive.rows.items()
        if not name.endswith("/")
    }
