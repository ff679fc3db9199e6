"""What a scan could not check."""

from typing import Literal, get_args

from msgspec import Struct

# The application itself went unread, so there is no verdict.
BlockingKind = Literal[
    "no-class",
    "not-built",
    "unmatched-module",
    "archive-passed-over",
    "unmatched-wildcard",
    "unknown-main",
]

# The verdict stands, and its line says what was left out.
LesserKind = Literal[
    "no-jdk",
    "jdk-internals",
    "no-entry-point",
    "stale-classes",
    "installed-sibling",
    "estimated-order",
    "incomplete-report",
    "unknown-loader",
    "unread-files",
    "merged-jar",
]


class Gap(Struct, frozen=True):
    kind: BlockingKind | LesserKind
    message: str  # what went unchecked, and the remedy
    entries: tuple[str, ...] = ()  # the files or folders that it concerns

    @property
    def is_blocking(self) -> bool:
        return self.kind in get_args(BlockingKind)
