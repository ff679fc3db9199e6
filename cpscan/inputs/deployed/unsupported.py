"""Layouts that cpscan knows by sight and cannot read. Taken for plain jars, they would pass without their own code."""

import os
import re
from collections.abc import Sequence

from cpscan.inputs.deployed.package import Exploded
from cpscan.model.errors import InputError
from cpscan.model.gap import Gap

_QUARKUS_LAUNCHER = "io.quarkus.bootstrap.runner.QuarkusEntryPoint"
_QUARKUS_JAR = "quarkus-run.jar"
_JIB_FILE = "jib-classpath-file"
_GRADLE_CLASSES = re.compile(r"classes/(?:java|kotlin|groovy|scala)/")
_TAR_MAGIC, _TAR_MAGIC_AT = b"ustar", 257
_GZIP_MAGIC = b"\x1f\x8b"
_IMAGE_REMEDY = "copy the application out of a container of it (`docker cp`), and scan that"


def refuse_tar(given: str) -> None:
    """Ask before opening a file as a zip, which would find the last jar in the tar and read only that."""
    if not (os.path.isfile(given) and os.access(given, os.R_OK)):
        return
    with open(given, "rb") as file:
        header = file.read(_TAR_MAGIC_AT + len(_TAR_MAGIC))
    if header[_TAR_MAGIC_AT:] == _TAR_MAGIC or header.startswith(_GZIP_MAGIC):
        raise InputError(
            f"{given} is a tar or gzip file, which cpscan does not read; unpack it or, for an image, {_IMAGE_REMEDY}"
        )


def refuse_image(folder: str) -> None:
    package = Exploded(folder)
    if package.has("oci-layout") or (package.has("manifest.json") and package.has("repositories")):
        raise InputError(f"{folder} is a container image, which cpscan does not read; {_IMAGE_REMEDY}")


def in_folder(folder: str, files: Sequence[str]) -> list[Gap]:
    """For each Quarkus or Jib application at or under the folder that holds these files."""
    readers = {_QUARKUS_JAR: _quarkus, _JIB_FILE: _jib}
    marks = (os.path.split(os.path.join(folder, file)) for file in files)
    gaps = [readers[name](place) for place, name in marks if name in readers]
    return gaps or ([_jib(folder)] if _is_unmarked_jib(files) else [])


def of_launcher(mains: Sequence[str], jar: str) -> list[Gap]:
    """For a jar that is only the launcher of such an application."""
    return [_quarkus(os.path.dirname(jar))] if _QUARKUS_LAUNCHER in mains else []


def _is_unmarked_jib(files: Sequence[str]) -> bool:
    """Older versions of Jib leave only `classes` and `libs`. So does Gradle, whose jar has the classes."""
    classes = [file for file in files if file.startswith("classes/") and file.endswith(".class")]
    of_gradle = any(_GRADLE_CLASSES.match(file) for file in classes)
    return bool(classes) and not of_gradle and any(file.startswith("libs/") for file in files)


def _quarkus(folder: str) -> Gap:
    parts = ["quarkus/*", "app/*", "lib/boot/*", "lib/main/*"]
    return _partly_understood(folder, "a Quarkus application", parts)


def _jib(folder: str) -> Gap:
    parts = ["resources", "classes", "classpath/*", "libs/*"]
    return _partly_understood(folder, "a Jib application", parts)


def _partly_understood(folder: str, what: str, parts: list[str]) -> Gap:
    present = os.pathsep.join(part for part in parts if Exploded(folder).has(part.removesuffix("*")))
    message = (
        f"{folder} is {what}, whose layout cpscan does not read; "
        f"scan the project that builds it, or in that folder run `cpscan scan -cp '{present}'`"
    )
    return Gap("partly-understood", message, (folder,))
