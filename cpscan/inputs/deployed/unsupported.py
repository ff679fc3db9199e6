"""Folders that cannot be read as they were given. Taken for plain jars, they would pass without their own code."""

import os
from collections.abc import Sequence

from cpscan.inputs.deployed import jib, quarkus
from cpscan.inputs.deployed.package import Exploded
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap

_MARKS = {quarkus.RUN_JAR: "Quarkus", jib.CLASS_PATH_FILE: "Jib"}
_SKOPEO_VERSION = b"Directory Transport Version"


def refuse_image(folder: str) -> None:
    if (Exploded(folder).read("version") or b"").startswith(_SKOPEO_VERSION):
        raise InputError(f"{folder} is a container image in skopeo's own format; copy it to `oci:FOLDER` and scan that")


def in_folder(folder: str, files: Sequence[str]) -> list[Gap]:
    """For each Quarkus or Jib application somewhere under the folder that holds these files."""
    marks = (os.path.split(os.path.join(folder, file)) for file in files if file.endswith(tuple(_MARKS)))
    return [
        Gap("archive-passed-over", f"{folder} holds a {_MARKS[name]} application; name its folder, {place}", (place,))
        for place, name in marks
        if name in _MARKS
    ]
