"""Moving classes to other packages, as the plugins do it."""

import re
from collections.abc import Sequence

from cpscan.core.classfile import ClassFile, Tag
from cpscan.inputs.shading.patterns import is_selected, regex
from cpscan.model.errors import FormatError
from cpscan.model.merge import Relocation

_VERSIONED = re.compile(r"(?:META-INF/versions/\d+/)?")
_IS_DESCRIPTOR = re.compile(r"[(<].*|\[*L.*;")
# In a descriptor or a signature, a class's name follows an `L`, which only primitive types may directly precede.
_CLASS_IN_DESCRIPTOR = re.compile(r"(?<![\w/$.])([BCDFIJSZ]*L)([^;<>:.()\[]+)(?=[;<.])")
_LONGEST_CONSTANT = 0xFFFF


def _moved(path: str, relocation: Relocation) -> str | None:
    """None if the relocation does not concern this path."""
    pattern, shaded = relocation.pattern, relocation.shaded_pattern
    if relocation.is_regex:
        moved, count = regex(pattern).subn(re.sub(r"\$(\d)", r"\\g<\1>", shaded), path)
        return moved if count else None
    if path.startswith(pattern) and is_selected(path.removesuffix(".class"), relocation.includes, relocation.excludes):
        return shaded + path.removeprefix(pattern)
    return None


class Relocator:
    """The first relocation that concerns a name decides."""

    def __init__(self, relocations: Sequence[Relocation]) -> None:
        self._relocations = relocations
        self._constants: dict[bytes, bytes] = {}
        # A class file has a package's name with slashes, or in a string with dots.
        spellings = (re.escape(x.pattern.encode()).replace(b"/", b"[./]") for x in relocations if not x.is_regex)
        has_regex = any(x.is_regex for x in relocations)
        self._mention = re.compile(b"" if has_regex else b"|".join(spellings))

    def __bool__(self) -> bool:
        return bool(self._relocations)

    def name(self, name: str) -> str:
        """A class's internal name, or a resource's."""
        return next(filter(None, (_moved(name, relocation) for relocation in self._relocations)), name)

    def member(self, member: str) -> str:
        folder = _VERSIONED.findall(member)[0]
        return f"{folder}{self.name(member.removeprefix(folder))}"

    def class_file(self, data: bytes) -> bytes:
        """Only the texts of the constant pool change, so every index and offset in the class stays valid."""
        if not self._relocations or not self._mention.search(data):
            return data
        try:
            file = ClassFile(data)
        except FormatError:
            return data  # the scan reports it
        parts, copied = [], 0
        for index in file.slots():
            if file.tag(index) == Tag.UTF8:
                start = file.text_start(index)
                end = file.text_end(start)
                text = self._constant(data[start:end])
                if text != data[start:end] and len(text) <= _LONGEST_CONSTANT:
                    parts += [data[copied : start - 2], len(text).to_bytes(2, "big"), text]
                    copied = end
        return b"".join([*parts, data[copied:]])

    def _constant(self, text: bytes) -> bytes:
        if text not in self._constants:
            moved = self._text(text.decode(errors="surrogateescape")) if self._mention.search(text) else None
            self._constants[text] = text if moved is None else moved.encode(errors="surrogateescape")
        return self._constants[text]

    def _text(self, text: str) -> str:
        if _IS_DESCRIPTOR.fullmatch(text):
            return _CLASS_IN_DESCRIPTOR.sub(lambda found: found[1] + self.name(found[2]), text)
        if text.startswith("/"):
            return "/" + self.name(text[1:])
        if "/" in text:
            return self.name(text)
        if "." in text:
            return self.name(text.replace(".", "/")).replace("/", ".")
        return text  # it may be a member's name
