"""Gradle's cache of downloaded files."""

import os
import re
import zipfile
from typing import Any

import msgspec
from msgspec.structs import replace

from cpscan.inputs import paths
from cpscan.inputs.builds.maven_repository import find_jar
from cpscan.inputs.builds.pom import read_xml
from cpscan.inputs.coordinates import coordinate_of, from_repository
from cpscan.inputs.xml import text_of
from cpscan.model.coordinate import Coordinate
from cpscan.model.launch import PathElement


class _File(msgspec.Struct):
    name: str


class _Variant(msgspec.Struct):
    attributes: dict[str, Any] = {}
    files: list[_File] = []
    capabilities: list[dict[str, Any]] = []


class _Metadata(msgspec.Struct):
    variants: list[_Variant] = []


def library(file: str, node: str | None) -> PathElement:
    coordinate, cached = coordinate_of(node), from_repository(file)
    if coordinate and cached and cached.version == coordinate.version:
        coordinate = replace(coordinate, classifier=cached.classifier)
    return PathElement(os.path.realpath(file), coordinate, node=node)


def may_hold_classes(file: str) -> bool:
    """Gradle puts any artifact on the classpath, such as a native library or a POM. The JVM passes over those."""
    return file.lower().endswith((".jar", ".zip")) or not os.path.isfile(file) or zipfile.is_zipfile(file)


class GradleCache:
    def __init__(self, maven_repository: str) -> None:
        """`maven_repository` is where the jars of mavenLocal() are used in place."""
        self.home = os.environ.get("GRADLE_USER_HOME") or os.path.expanduser("~/.gradle")
        self._roots = [os.path.join(self.home, "caches"), *filter(None, [os.environ.get("GRADLE_RO_DEP_CACHE")])]
        self._maven_repository = maven_repository

    def jars(self, coordinate: Coordinate) -> list[str] | None:
        """None if they are not downloaded. A platform, a relocation or a redirect has none."""
        files = self._files(coordinate)
        stem = f"{coordinate.artifact}-{coordinate.version}"
        variants = _runtime_variants(files.get(f"{stem}.module"), coordinate)
        if f"{stem}.jar" in files and (not variants or any(f"{stem}.jar" in names for names in variants)):
            return [files[f"{stem}.jar"]]
        for names in filter(None, variants):
            if all(name in files for name in names):
                return [files[name] for name in names]
        if classified := self.classified(coordinate):
            return classified
        if local := find_jar(self._maven_repository, coordinate):
            return [local]
        if others := [path for name, path in files.items() if not name.endswith((".jar", ".pom", ".module", ".xml"))]:
            return list(filter(may_hold_classes, others))  # asked for by type, as in `name:1.0@so`
        if variants:
            return None if any(variants) else []
        return [] if _has_no_jar(files.get(f"{stem}.pom")) else None

    def classified(self, coordinate: Coordinate) -> list[str]:
        """The cached jars with a classifier, of which the text cannot say whether they are meant."""
        stem = re.escape(f"{coordinate.artifact}-{coordinate.version}")
        wanted = re.compile(rf"{stem}-(?!sources|javadoc).+\.jar")
        return [path for name, path in sorted(self._files(coordinate).items()) if wanted.fullmatch(name)]

    def _files(self, coordinate: Coordinate) -> dict[str, str]:
        """By name; of a snapshot's several downloads, the last."""
        steps = ("modules-2", "files-2.1", coordinate.group, coordinate.artifact, coordinate.version)
        folders = [folder for root in self._roots if os.path.isdir(folder := os.path.join(root, *steps))]
        hashes = [os.path.join(folder, name) for folder in folders for name in paths.listing(folder)]
        found = [path for x in hashes for name in paths.listing(x) if os.path.isfile(path := os.path.join(x, name))]
        return {os.path.basename(path): os.path.realpath(path) for path in sorted(found, key=os.path.getmtime)}


def _runtime_variants(file: str | None, coordinate: Coordinate) -> list[list[str]]:
    """The file names of each variant that could serve the main feature at run time."""
    if not file:
        return []
    try:
        with open(file, "rb") as opened:
            variants = msgspec.json.decode(opened.read(), type=_Metadata).variants
    except (OSError, msgspec.DecodeError):
        return []
    return [
        [x.name for x in variant.files]
        for variant in variants
        if variant.attributes.get("org.gradle.usage", "java-runtime") in ("java-runtime", "java-runtime-jars")
        and variant.attributes.get("org.gradle.category") != "documentation"
        and (not variant.capabilities or any(x.get("name") == coordinate.artifact for x in variant.capabilities))
    ]


def _has_no_jar(pom: str | None) -> bool:
    root = read_xml(pom) if pom else None
    if root is None:
        return False
    return text_of(root, "packaging") == "pom" or root.find("distributionManagement/relocation") is not None
