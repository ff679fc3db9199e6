"""Tells GROUP:ARTIFACT:VERSION from a classpath of three entries."""

import os
import re

from cpscan.model.coordinate import Coordinate

_NAME = r"\w[\w.-]*"
_VERSION = r"[vr]?\d[\w.+-]*|[A-Za-z]+[.-][\w.-]*\d[\w.-]*|LATEST|RELEASE|[\[(][\w.,\[\]()-]+[\])]"
_COORDINATE = re.compile(rf"({_NAME}):({_NAME}):({_VERSION})(?::({_NAME}))?", re.ASCII)


def named_by_input(given: str) -> Coordinate | None:
    found = _COORDINATE.fullmatch(given)
    if not found or os.path.lexists(given):
        return None
    group, artifact, version, classifier = found.groups("")
    # A folder may well be named as the group or the artifact, but hardly as the version.
    if os.path.lexists(version) or any(part.lower().endswith((".jar", ".zip")) for part in given.split(":")):
        return None
    return Coordinate(group, artifact, version, classifier)
