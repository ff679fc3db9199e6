"""Tells an image from other inputs, without the modules that it takes to read one."""

import os

from cpscan.formats.source import FileSource
from cpscan.formats.tar_signature import may_be_tar
from cpscan.model.errors import FormatError, InputError
from cpscan.model.launch import NESTED
from cpscan.model.request import Request

_ZIP_NAMES = (".jar", ".war", ".ear", ".zip")
_MANIFEST_HEAD = 64 << 10


def is_image(path: str) -> bool:
    """Any tar file counts: opened as a zip, it would be taken for the last jar in it."""
    try:
        if not os.path.isdir(path):
            return not path.lower().endswith(_ZIP_NAMES) and may_be_tar(FileSource(path))
        if os.path.isfile(os.path.join(path, "oci-layout")):
            return True
        # A web application may have a file of this name too.
        manifest = FileSource(os.path.join(path, "manifest.json")).read(0, _MANIFEST_HEAD)
        return b'"Config"' in manifest and b'"Layers"' in manifest
    except (OSError, ValueError, FormatError):
        return False


def split_image(given: str) -> tuple[str, str] | None:
    """The image that an input names, and the path in it that follows `!`, if any."""
    outer, nested, inner = (given, "", "") if os.path.lexists(given) else given.partition(NESTED)
    return (os.path.realpath(outer), f"/{inner}" if nested else "") if is_image(outer) else None


def image_of_command(request: Request) -> str | None:
    """The image among the inputs that --command is run in."""
    named = map(split_image, request.inputs if request.command is not None else ())
    images = [image for image, inner in filter(None, named) if not inner]
    if len(set(images)) > 1:
        raise InputError("--command goes with one image; scan each image apart")
    return images[0] if images else None
