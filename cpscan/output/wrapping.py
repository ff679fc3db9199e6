"""Breaking text into lines that fit a terminal, without breaking a path that a user may copy."""

import re
from collections.abc import Iterator

from rich.cells import cell_len, chop_cells

# A path starts at a root, or has a file's extension. A class such as `java/lang/String` does neither.
_PATH = re.compile(r"^\W*[/\\]|:\\|[/\\][^/\\.]*\.")
_AFTER_A_SEPARATOR = re.compile(r"(?<=[.:/(])")


def wrap(text: str, width: int) -> list[str]:
    """Only a path can be wider than `width`. The terminal then folds it, and still copies it in one piece."""
    lines = [""]
    for piece in _pieces(text, width):
        if piece.strip() and lines[-1].strip() and cell_len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def _pieces(text: str, width: int) -> Iterator[str]:
    """The words, each with the spaces after it. A name that is wider than a line comes in parts."""
    for word, spaces in re.findall(r"([^ ]*)( *)", text):
        if cell_len(word) <= width or _PATH.search(word):
            yield word + spaces
            continue
        for part in _AFTER_A_SEPARATOR.split(word):
            yield from chop_cells(part, width)
        yield spaces
