"""The text files that shape a launch, on this machine or in an image: scripts, argument files and properties."""

from cpscan.formats import files, limits
from cpscan.inputs.text import read_text
from cpscan.model.errors import InputError, LimitError


def read_settings_text(path: str) -> str:
    if not files.in_image(path):
        return read_text(path)
    if not files.is_file(path):
        raise InputError(f"cannot read {path}: the image has no such file")
    source = files.open_file(path)
    if source.size > limits.REPORT_SIZE:
        raise LimitError(f"{path} holds more than {limits.REPORT_SIZE:,} bytes, the limit for a text input")
    return source.read(0, source.size).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def read_properties(path: str) -> dict[str, str]:
    """Empty if there is no such file."""
    return parse_properties(read_settings_text(path), path) if files.is_file(path) else {}


def parse_properties(text: str, name: str) -> dict[str, str]:
    import javaproperties

    try:
        return javaproperties.loads(text)
    except javaproperties.InvalidUEscapeError:
        raise InputError(f"{name} has a malformed \\uXXXX escape, so Java refuses it") from None
