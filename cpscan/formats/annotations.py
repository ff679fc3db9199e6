"""Runtime-visible annotations (JVMS 4.7.16)."""

from collections.abc import Iterator
from itertools import islice

from cpscan.core.classfile import ClassFile
from cpscan.model.errors import FormatError

# An element is a flat list of text: strings as they are, classes and enum constants as descriptors and names,
# numbers as the hex of their bytes, and a nested annotation as its type followed by its elements.
Annotations = dict[str, dict[str, list[str]]]

_NESTING = 50


def read_annotations(file: ClassFile, attributes: dict[str, bytes]) -> Annotations:
    """By the annotation's descriptor, then by element name."""
    body = iter(attributes.get("RuntimeVisibleAnnotations", b""))
    return dict(_annotation(file, body, 0) for _ in range(_u2(body)))


def _u2(body: Iterator[int]) -> int:
    return int.from_bytes(islice(body, 2))


def _annotation(file: ClassFile, body: Iterator[int], depth: int) -> tuple[str, dict[str, list[str]]]:
    return file.utf8(_u2(body)), {file.utf8(_u2(body)): _element(file, body, depth) for _ in range(_u2(body))}


def _element(file: ClassFile, body: Iterator[int], depth: int) -> list[str]:
    if depth > _NESTING:
        raise FormatError("annotations nest too deeply")
    tag = chr(next(body, 0))
    if tag == "[":
        return [text for _ in range(_u2(body)) for text in _element(file, body, depth + 1)]
    if tag == "@":
        type_, elements = _annotation(file, body, depth + 1)
        return [type_, *(text for name, values in sorted(elements.items()) for text in (name, *values))]
    if tag in "sce":
        return [file.utf8(_u2(body)) for _ in range(2 if tag == "e" else 1)]
    at = file.offset(_u2(body))
    return [file.data[at + 1 : at + (9 if tag in "JD" else 5)].hex()]
