"""Lines for a terminal or a log."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from cpscan.output.display import inert

_CODES = {"error": "1;31", "warning": "1;33", "info": "1;36", "good": "1;32", "strong": "1", "faint": "2"}
_NARROWEST = 20  # columns of text; below that, wrapping helps nobody


@dataclass(frozen=True)
class Style:
    colour: bool = False
    verbose: bool = False  # show info findings, and cut no list short
    width: int | None = None  # in columns. None keeps lines whole, so that a log can be searched.

    def __call__(self, text: str, role: str | None = None) -> str:
        """All text on its way to a terminal passes through here."""
        return f"\x1b[{_CODES[role]}m{inert(text)}\x1b[0m" if self.colour and role else inert(text)

    def most(self, number: int) -> int | None:
        return None if self.verbose else number

    def rows(self, rows: Iterable[tuple[str, str]], indent: str = "  ", whole: Collection[str] = ()) -> Iterator[str]:
        """Labelled lines. A label is not repeated on the next line.

        A row with no label is code, which is not wrapped. Nor are the rows with a label in `whole`.
        """
        rows = list(rows)
        uses = Counter(label for label, _ in rows)
        previous = None
        for label, text in rows:
            shown = ("" if label == previous else label).ljust(9)
            margin = len(indent) + len(shown) + 1
            if uses[label] > 1:  # so that one can see where each item of a list starts
                margin += 2
            first, *rest = self._wrapped(text, margin) if label and label not in whole else [text]
            yield f"{indent}{self(shown, 'good' if label == 'fix' else 'faint')} {self(first)}".rstrip()
            yield from (" " * margin + self(line) for line in rest)
            previous = label

    def headed(self, head: str, role: str, text: str, text_role: str | None = None, indent: str = "") -> list[str]:
        """`head: text`, with any further lines of the text indented."""
        lead = f"{inert(head)}:"
        first, *rest = self._wrapped(f"{lead} {text}", len(indent))
        if first.startswith(lead):
            lines = [f"{indent}{self(head, role)}:{self(first.removeprefix(lead), text_role)}"]
        else:  # the head alone is wider than the terminal
            lines = [indent + self(first, role)]
        remainder = inert(f"{lead} {text}").removeprefix(first).lstrip()
        return lines + (self.paragraph(remainder, text_role, indent + "    ") if rest else [])

    def paragraph(self, text: str, role: str | None = None, indent: str = "") -> list[str]:
        return [indent + self(line, role) for line in self._wrapped(text, len(indent))]

    def fits(self, line: str) -> bool:
        return self.width is None or len(inert(line)) <= self.width

    def remarked(
        self, lead: str, name: str, remark: str, role: str | None = None, name_role: str | None = None
    ) -> list[str]:
        """A name or path, which stays whole. The remark on it goes beside it if there is room, and else below."""
        line = lead + self(name, name_role)
        if not remark or self.fits(f"{lead}{name}  {remark}"):
            return [f"{line}  {self(remark, role)}" if remark else line]
        return [line, *self.paragraph(remark, role, " " * (len(lead) + 2))]

    def _wrapped(self, text: str, margin: int) -> list[str]:
        if self.width is None:
            return [text]
        from cpscan.output.wrapping import wrap  # it loads rich, which a pipe does not need

        return wrap(inert(text), max(self.width - margin, _NARROWEST))


PLAIN = Style()


def page(lines: Iterable[str]) -> str:
    return "".join(line + "\n" for line in lines)
