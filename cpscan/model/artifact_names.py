"""Names without their versions. Baselines and fingerprints store these, so a change here makes old findings new."""

import re

from cpscan.model.coordinate import Coordinate

_VERSION_AND_EXTENSION = re.compile(r"(?:-\d|##).*|\.(?:[jwe]ar|zip)$")  # Tomcat writes app##1.0.war
_LOOSE_VERSION = re.compile(r"[-_]v?\d+(?:[.-][\w+]+)*?(?=(\.[a-zA-Z]ar|\.zip)?$)")
_VERSIONED_NAME = re.compile(r"(.+?)-(\d+(?:\.\w+)+(?:[-+].*)?|\d+(?:-SNAPSHOT)?)")
# What follows a version's numbers is part of the version only if it reads like one; the rest is a classifier.
_QUALIFIER = (
    r"\d[\w.]*|(?i:snapshot|alpha|beta|rc|cr|m|b|ea|pre|preview|dev|sp|final|ga|release|incubating|jre|android)"
)
_VERSION_AND_CLASSIFIER = re.compile(rf"([^-]+(?:-(?:{_QUALIFIER})[\d.]*)*)(?:-(.+))?")


def without_version(file: str) -> str:
    """All that precedes the version: `shop-1.0-SNAPSHOT.war` is `shop`. It names an application."""
    return _VERSION_AND_EXTENSION.sub("", file) or file


def coordinate_in_name(stem: str, stated_version: str | None = None) -> Coordinate | None:
    """The artifact, version and classifier that a file's name spells in Maven's way. The group is empty."""
    named = _VERSIONED_NAME.fullmatch(stem)
    parts = _VERSION_AND_CLASSIFIER.fullmatch(named[2]) if named else None
    if not (named and parts):
        return None
    version, classifier = parts[1], parts[2] or ""
    # `log4j-1.2-api-2.20.0`: only the manifest tells which of the numbers is the version.
    if stated_version and re.search(r"-\d", classifier) and stem.endswith(f"-{stated_version}"):
        return Coordinate("", stem.removesuffix(f"-{stated_version}"), stated_version)
    return Coordinate("", named[1], version, classifier)


def artifact_name(file: str, coordinate: Coordinate | None) -> str:
    """`group:artifact[:classifier]`, as far as known. With no coordinate, `a_1.0.jar` and `a-v2.jar` are `a`."""
    if coordinate is None:
        return _LOOSE_VERSION.sub("", file, 1).removesuffix(".jar")
    name = coordinate.module if coordinate.group else coordinate.artifact
    return f"{name}:{coordinate.classifier}" if coordinate.classifier else name


def within_holder(artifact: str) -> str:
    """`target/classes` of `shop/target/classes`. The rest is the name of a checkout or an archive."""
    return artifact.partition("/")[2]
