"""What a scan could not check."""

from typing import Literal

from msgspec import Struct

# The application itself went unread, so there is no verdict.
BlockingKind = Literal[
    "no-class",
    "not-built",
    "unmatched-module",
    "archive-passed-over",
    "partly-understood",
]

# The verdict stands, and its line says what was left out.
LesserKind = Literal[
    "no-jdk",
    "no-entry-point",
    "stale-classes",
    "installed-sibling",
    "estimated-order",
    "incomplete-report",
    "unknown-loader",
]


class Gap(Struct, frozen=True):
    kind: BlockingKind | LesserKind
    message: str  # what went unchecked, and the remedy
    entries: tuple[str, ...] = ()  # the files or folders that it concerns
