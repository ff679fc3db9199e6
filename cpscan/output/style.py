"""Lines for a terminal or a log."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cpscan.output.display import inert

_CODES = {"error": "1;31", "warning": "1;33", "info": "1;36", "good": "1;32", "strong": "1", "faint": "2"}


@dataclass(frozen=True)
class Style:
    colour: bool = False
    verbose: bool = False  # show info findings, and cut no list short

    def __call__(self, text: str, role: str | None = None) -> str:
        """All text on its way to a terminal passes through here."""
        return f"\x1b[{_CODES[role]}m{inert(text)}\x1b[0m" if self.colour and role else inert(text)

    def most(self, number: int) -> int | None:
        return None if self.verbose else number

    def rows(self, rows: Iterable[tuple[str, str]], indent: str = "  ") -> Iterator[str]:
        """Labelled lines. A label is not repeated on the next line."""
        previous = None
        for label, text in rows:
            shown = "" if label == previous else label
            yield f"{indent}{self(shown.ljust(9), 'good' if label == 'fix' else 'faint')} {self(text)}".rstrip()
            previous = label


PLAIN = Style()


def page(lines: Iterable[str]) -> str:
    return "".join(line + "\n" for line in lines)
