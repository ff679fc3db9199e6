"""Manifests, read as java.util.jar.Manifest reads them."""

import re

from cpscan.model.errors import FormatError

MANIFEST = "META-INF/MANIFEST.MF"
_LINE_LIMIT = 512
_HEADER = re.compile(rb"([A-Za-z0-9_-]{1,70}): (.*)", re.DOTALL)

Attributes = dict[str, str]  # by header name, in lower case


def read_manifest(
    data: bytes, release: int = 9, *, main_only: bool = False
) -> tuple[Attributes, dict[str, Attributes]]:
    """The main section and the named ones. Raises FormatError where the JVM finds the manifest malformed."""
    if main_only and (blank := re.search(rb"\n\r?\n", data)):
        data = data[: blank.end()]
    text = b"\n" + data.replace(b"\r\n", b"\n")
    if release > 8:  # Java 8 does not end a line at a lone CR
        text = text.replace(b"\r", b"\n")
    if max(map(len, text.split(b"\n"))) >= _LINE_LIMIT:
        raise FormatError(f"a line is longer than {_LINE_LIMIT} bytes")
    text, _, unfinished = text.rpartition(b"\n")
    if text.startswith(b"\n ") or b"\n\n " in text:
        raise FormatError("a continuation line follows no header")
    blocks: list[list[bytes]] = [[]]
    for line in text.replace(b"\n ", b"").split(b"\n")[1:]:
        if line:
            blocks[-1].append(line)
        elif blocks[-1] or len(blocks) == 1:
            blocks.append([])
    if unfinished.startswith(b" ") and blocks[-1]:
        blocks[-1].pop()  # the header waits for the rest of its value, which never comes
    sections: dict[str, Attributes] = {}
    for block in [] if main_only else filter(None, blocks[1:]):
        if block[0][:6].lower() != b"name: ":
            raise FormatError(f"a section starts with {_quote(block[0])}, not with Name")
        sections.setdefault(block[0][6:].decode(errors="replace"), {}).update(_attributes(block[1:]))
    return _attributes(blocks[0]), sections


def _attributes(lines: list[bytes]) -> Attributes:
    attributes = {}
    for line in lines:
        if not (header := _HEADER.fullmatch(line)):
            raise FormatError(f"{_quote(line)} is not a header")
        attributes[header[1].decode().lower()] = header[2].decode(errors="replace")
    return attributes


def _quote(line: bytes) -> str:
    return repr(line[:40].decode(errors="replace"))
