"""A build file as text with replacements pending. All else in it stays byte for byte."""

import codecs
import difflib
import os
import re
from pathlib import Path

from cpscan.model.launch import Location
from cpscan.model.secrets import redact

_WIDE_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class BuildText:
    def __init__(self, path: str) -> None:
        self.path = path
        self.original = Path(path).read_bytes()
        # What cpscan writes is ASCII, so a file in a code page needs no decoding: its other bytes pass through.
        self._encoding = _WIDE_ENCODINGS.get(self.original[:2], "utf-8")
        self.text = self.original.decode(self._encoding, "surrogateescape")
        first_line_end = re.search(r"\r\n|\n|\r", self.text)
        self.line_end = first_line_end[0] if first_line_end else "\n"
        self._replacements: dict[tuple[int, int], str] = {}
        self._blocks: list[str] = []

    def location(self, offset: int) -> Location:
        return Location(self.path, self.text.count(self.line_end[-1], 0, offset) + 1)

    def indentation_at(self, offset: int) -> str | None:
        """None unless only blanks precede the offset on its line."""
        before = self.text[self.text.rfind(self.line_end[-1], 0, offset) + 1 : offset]
        return None if before.strip(" \t") else before

    def replace(self, start: int, end: int, text: str) -> None:
        self._replacements[start, end] = text

    def delete(self, start: int, end: int) -> None:
        """With its lines, if nothing else is on them."""
        indentation = self.indentation_at(start)
        rest_of_line = re.compile(r"[ \t]*(?:\r\n|\n|\r)").match(self.text, end)
        if indentation is not None and rest_of_line:
            start, end = self._with_its_spacing(start - len(indentation), rest_of_line.end(), indentation)
        self.replace(start, end, "")

    def _with_its_spacing(self, start: int, end: int, indentation: str) -> tuple[int, int]:
        """A blank line that only set these lines apart goes with them, or a formatter's check would fail the build."""
        above = "".join(self.text[:start].splitlines(keepends=True)[-1:])
        below = "".join(self.text[end:].splitlines(keepends=True)[:1])
        if below.isspace() and (above.isspace() or not above.startswith(indentation)):
            return start, end + len(below)
        if above.isspace() and not below.startswith(indentation):  # the last of its block
            return start - len(above), end
        return start, end

    def append(self, block: str) -> None:
        if block not in self._blocks:
            self._blocks.append(block)

    def edited(self) -> bytes:
        return self._edited_text().encode(self._encoding, "surrogateescape")

    def diff(self) -> str:
        name = os.path.relpath(self.path).replace(os.sep, "/")
        before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (self.text, self._edited_text()))
        # gradle.properties is a usual place for credentials, under any name, so none of its other lines is shown.
        context = 0 if name.endswith(".properties") else 3
        lines = map(redact, difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", n=context))
        return "".join(x if x.endswith("\n") else f"{x}\n\\ No newline at end of file\n" for x in lines)

    def _pending(self) -> list[tuple[int, int, str]]:
        return [(start, end, text) for (start, end), text in self._replacements.items()]

    def _edited_text(self) -> str:
        parts, position = [], 0
        for start, end, text in sorted(self._pending(), key=lambda replacement: replacement[:2]):
            if start >= position:  # else it lies in what has been deleted
                parts += [self.text[position:start], text.replace("\n", self.line_end)]
                position = end
            elif not text:  # two deletions may share the blank line between them
                position = max(position, end)
        result = "".join(parts) + self.text[position:]
        if self._blocks and result and not result.endswith(self.line_end):
            result += self.line_end
        return result + "".join(f"\n{block}\n".replace("\n", self.line_end) for block in self._blocks)
