"""Making text fit to show: harmless to a terminal, and short."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from cpscan.model.entry import short_name

# CI runners obey `::command` at the start of a log line, and `##[command]` or `##vso[...]` anywhere in it.
_LOG_COMMAND = re.compile(r"^(\s*:):|(#)#(?=\w*\[)")


def inert(text: str) -> str:
    """Untrusted text as one line that no terminal or CI log acts on."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)
    if "::" in text or "##" in text:
        text = _LOG_COMMAND.sub(lambda match: f"{match[1] or match[2]}\\x{ord(match[0][-1]):02x}", text)
    return text


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def cut(lines: Sequence[str], most: int | None) -> list[str]:
    """The first few, and then a line that counts the rest."""
    shown = list(lines[:most])
    return shown if len(shown) == len(lines) else [*shown, f"and {len(lines) - len(shown):,} more"]


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """Each entry's short name, with as many of its folders as it takes to tell it from the others."""
    names = {path: short_name(path) or path for path in paths}
    for depth in range(2, 64):
        uses = Counter(names.values())
        clashing = [path for path, name in names.items() if uses[name] > 1]
        if not clashing:
            break
        names |= {path: "/".join(re.split(r"[/\\]", path)[-depth:]) for path in clashing}
    return names
