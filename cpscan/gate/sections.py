"""Which section of a baseline belongs to which classpath."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, structs

from cpscan.gate.judging import baseline_keys, numbered
from cpscan.inputs.launches import UNNAMED
from cpscan.model.artifact_names import within_holder, without_version
from cpscan.model.finding import Severity
from cpscan.model.identity import JDK, Artifacts, Identity
from cpscan.model.launch import NESTED, Build
from cpscan.model.report import Classpath
from cpscan.model.verdict import Report, entries_of, file_name

# Any application may lie in a folder or archive of such a name, so the folder above it names the application.
_COMMON_NAMES = {
    *("target", "build", "out", "bin", "dist", "libs", "webapps", "production", "classes", "java", "kotlin", "main"),
    *("WEB-INF", "BOOT-INF", "ROOT", "app"),
}


class Section(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a baseline holds for one classpath."""

    fail_on: Severity | None = None  # the least severity that it holds; None if it was written as version 1
    jars: str = ""  # a list of jars with no main class and no own code is known only by their names
    findings: tuple[Identity, ...]


class Owner(NamedTuple):
    """A classpath, as a baseline tells it from the others."""

    name: str  # empty for a mere list of jars
    listed_name: str  # the name that the scan gives it, under which version 1 holds it
    artifacts: frozenset[str]
    own_code: tuple[str, ...]  # the artifacts of its own code, in search order

    @property
    def jars(self) -> str:
        return "" if self.name else " ".join(sorted(name.replace(" ", "_") for name in self.artifacts - {JDK}))

    def has_all_jars_of(self, identity: Identity) -> bool:
        return self.artifacts.issuperset(identity.artifacts)

    def localised(self, findings: Sequence[Identity]) -> tuple[Identity, ...]:
        """The entries with their class folders named as in this checkout, whose folder may have another name."""
        own = {within_holder(name): name for name in reversed(self.own_code) if within_holder(name)}

        def local(name: str) -> str:
            return name if name in self.artifacts else own.get(within_holder(name), name)

        return tuple(structs.replace(x, artifacts=tuple(sorted(map(local, x.artifacts)))) for x in findings)


class MainClass(NamedTuple):
    name: str
    entry: str | None


def owners_of(
    report: Report, mains: Sequence[MainClass | None], builds: Sequence[Build | None], scope: str, baseline_folder: Path
) -> list[Owner]:
    listed = zip(report.classpaths, baseline_keys(report, scope), mains, builds, strict=True)
    owners = [_owner(classpath, name, main, build, baseline_folder) for classpath, name, main, build in listed]
    names = numbered([owner.name for owner in owners])
    return [owner._replace(name=name) for owner, name in zip(owners, names)]


def _owner(
    classpath: Classpath, listed_name: str, main: MainClass | None, build: Build | None, baseline_folder: Path
) -> Owner:
    """A build's module has a lasting name. Anything else is named after its main class and its own code."""
    entries = entries_of(classpath)
    own_code = next((path for path, entry in entries.items() if entry.own), None)
    if _is_module(classpath.name):
        title = _build_name(build, baseline_folder) if build else None
        name = f"{listed_name} in {title}" if title else listed_name
    elif main:
        holder = _folder_name(main.entry, baseline_folder) if main.entry else ""
        name = f"{main.name} in {holder}" if holder else main.name
    elif own_code:
        plain_name = file_name(own_code) if classpath.name == UNNAMED else listed_name
        name = _folder_name(own_code, baseline_folder) or plain_name
    else:
        name = "" if classpath.name == UNNAMED else listed_name
    # A finding may also name a jar that no loader searches.
    paths = [*entries, *(path for finding in classpath.findings for path in finding.entries)]
    artifacts = frozenset({JDK, *map(Artifacts(entries).name, paths)})
    return Owner(name, listed_name, artifacts, tuple(entry.artifact for entry in entries.values() if entry.own))


def _is_module(name: str) -> bool:
    """`group:name` or `:name`."""
    return ":" in name


def _build_name(build: Build, baseline_folder: Path) -> str | None:
    """A Gradle root project that states no name has its folder's, which for the checkout differs by machine."""
    if build.title or not build.folder:
        return build.title
    root = Path(build.folder)
    if baseline_folder.is_relative_to(root):
        return None
    return root.relative_to(baseline_folder).as_posix() if root.is_relative_to(baseline_folder) else root.name


def _folder_name(entry: str, baseline_folder: Path) -> str:
    """The last telling name in its path. The baseline's own folder is the checkout, whose name differs by machine."""
    path = Path(entry.partition(NESTED)[0])
    for place in (path, *path.parents):
        if place == baseline_folder:
            break
        if (name := without_version(place.name)) not in _COMMON_NAMES:
            return name
    return ""


def own_key(owner: Owner, sections: Mapping[str, Section]) -> str:
    """The only section that an update may rewrite for this classpath. It need not exist yet."""
    if owner.name:
        return owner.name
    # A list that has only gained jars, or only lost some, is still the same list.
    jars = set(owner.jars.split())
    for key in _lists_like(owner, sections):
        if jars <= (stored := set(sections[key].jars.split())) or stored <= jars:
            return key
    if UNNAMED not in sections or inherits(owner, UNNAMED, sections):
        return UNNAMED
    return next(key for number in count(2) if (key := f"{UNNAMED} #{number}") not in sections)


def inherits(owner: Owner, key: str, sections: Mapping[str, Section]) -> bool:
    """Version 1 gave many applications one name. Such a section is this one's if it names no jar of another."""
    section = sections.get(key)
    if section is None or section.fail_on is not None or key != owner.listed_name:
        return False
    return all(map(owner.has_all_jars_of, section.findings))


def keys_to_read(owners: Sequence[Owner], sections: Mapping[str, Section]) -> list[str]:
    """The section that each classpath is compared with: its own, or else the one that it had before a change."""
    keys = [_key_to_read(owner, sections) for owner in owners]
    # The one application of a file stays accepted however it is given: as a jar, a folder or a launch line.
    if len(keys) == len(sections) == 1 and not any(map(_is_module, [*keys, *sections])):
        return list(sections)
    return keys


def _key_to_read(owner: Owner, sections: Mapping[str, Section]) -> str:
    key = own_key(owner, sections)
    if key in sections:
        return key
    if owner.listed_name in sections and sections[owner.listed_name].fail_on is None:
        return owner.listed_name
    return next(iter(_lists_like(owner, sections)), key)


def _lists_like(owner: Owner, sections: Mapping[str, Section]) -> list[str]:
    """The lists that share a jar with this one, the most alike first."""
    jars = set(owner.jars.split())
    stored = {key: set(section.jars.split()) for key, section in sections.items()}
    return sorted((key for key in stored if stored[key] & jars), key=lambda key: (len(stored[key] ^ jars), key))
