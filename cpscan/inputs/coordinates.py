"""Which published artifact a jar is."""

import re

from cpscan.formats.archive import Archive
from cpscan.formats.manifest import read_manifest
from cpscan.model.artifact_names import coordinate_in_name
from cpscan.model.coordinate import Coordinate
from cpscan.model.errors import FormatError

_GRADLE_CACHE = re.compile(r"/files-2\.1/([^/]+)/([^/]+)/([^/]+)/[0-9a-f]+/([^/]+)\.\w+$")
_MAVEN_LAYOUT = re.compile(r"/([^/]+)/([^/]+)/(\1-[^/]+)\.\w+$")
_REPOSITORY_ROOT = re.compile(r"^.*/\.m2/repository/(?:cached/|installed/)?|^.*?/repository/")
_POM_PROPERTIES = re.compile(r"META-INF/maven/([^/]+)/([^/]+)/pom\.properties")


def identify(path: str, archive: Archive | None) -> Coordinate | None:
    """The coordinate by the jar's place in a repository, else by its own POM, else by its name."""
    path = path.replace("\\", "/")
    stem, dot, _ = path.rpartition("/")[2].rpartition(".")
    if not dot:
        return None
    try:
        return from_repository(path) or (archive and _from_pom(stem, archive)) or _from_name(stem, archive)
    except FormatError:
        return _from_name(stem, None)


def coordinate_of(node: str | None) -> Coordinate | None:
    """The coordinate that a node of a build's graph spells; None for a project."""
    parts = (node or "").split(":")
    return Coordinate(*parts[:4]) if len(parts) >= 3 and parts[0] and " " not in parts[0] else None


def from_repository(path: str) -> Coordinate | None:
    """The coordinate that a path in Gradle's cache or a Maven repository spells."""
    if cached := _GRADLE_CACHE.search(path):
        group, artifact, version, stem = cached.groups()
        return Coordinate(group, artifact, version, _classifier(stem, f"{artifact}-{version}") or "")
    if not (found := _MAVEN_LAYOUT.search(path)):
        return None
    artifact, version, stem = found.groups()
    stem = re.sub(r"-\d{8}\.\d{6}-\d+", "-SNAPSHOT", stem) if version.endswith("-SNAPSHOT") else stem
    if (classifier := _classifier(stem, f"{artifact}-{version}")) is None:
        return None
    group = _group(path[: found.start()], f"{path.rpartition('/')[0]}/{artifact}-{version}.pom")
    return Coordinate(group, artifact, version, classifier) if group else None


def _group(folder: str, pom: str) -> str | None:
    """A repository can lie anywhere, so the POM beside the jar must tell where its group begins."""
    if "/.m2/repository/" not in folder:
        try:
            with open(pom, "rb") as file:
                named = re.findall(rb"<groupId>\s*([\w.-]+)", file.read(1 << 16))
        except (OSError, ValueError):
            named = []
        groups = [group for group in map(bytes.decode, named) if folder.endswith("/" + group.replace(".", "/"))]
        if groups:
            return max(groups, key=len)
    root = _REPOSITORY_ROOT.match(folder)
    return folder[root.end() :].replace("/", ".") if root else None


def _classifier(stem: str, expected: str) -> str | None:
    return stem[len(expected) + 1 :] if f"{stem}-".startswith(f"{expected}-") else None


def _from_pom(stem: str, archive: Archive) -> Coordinate | None:
    """Any POM that does not agree with the file's name is that of a bundled library."""
    for name in archive.meta_names:
        if not (pom := _POM_PROPERTIES.fullmatch(name)) or pom[2] not in stem:
            continue
        group, artifact = pom.groups()
        if not (stated := re.search(rb"(?m)^version\s*=\s*(\S+)", archive.read(name))):
            continue
        version = stated[1].decode(errors="replace")
        for bare in (stem, stem.removeprefix(f"{group}.").removeprefix(f"{group}-").removeprefix(f"{group}_")):
            classifier = "" if bare == artifact else _classifier(bare, f"{artifact}-{version}")
            if classifier is not None:
                return Coordinate(group, artifact, version, classifier)
    return None


def _from_name(stem: str, archive: Archive | None) -> Coordinate | None:
    named = coordinate_in_name(stem)
    # What looks like a classifier may hold the real version, which only the manifest tells.
    if named and named.classifier and archive and (data := archive.manifest_bytes()):
        return coordinate_in_name(stem, read_manifest(data, main_only=True)[0].get("implementation-version"))
    return named
