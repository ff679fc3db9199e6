"""What became of a class path when a build merged it into one jar."""

from typing import Literal

from msgspec import Struct

# The build that merges: maven-shade-plugin, or Shadow in one of Gradle's languages. None for an uber-jar alone.
Language = Literal["maven", "groovy", "kotlin"]

LossKind = Literal[
    "providers",  # of several service files with one name, one was kept
    "unlisted",  # an uber-jar has classes that look like providers, and no service file lists them
    "descriptor",  # the same, for another file whose reader takes every copy
    "relocated-service",  # the service has moved, and its file has kept the old name
    "relocated-providers",  # the providers have moved, and the file has kept their old names
    "signature",  # a signature was kept, and the manifest that it signs was not
    "multi-release",  # versioned classes were kept, and the manifest's Multi-Release was not
]


class Relocation(Struct, frozen=True, rename="camel"):
    """The patterns are written with slashes. `pattern` is a mere prefix: `com/a` also moves `com/abc`."""

    pattern: str
    shaded_pattern: str
    includes: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    is_regex: bool = False


class Loss(Struct, frozen=True, kw_only=True):
    """One thing that worked on the class path, and does not work in the merged jar. Names are in internal form."""

    kind: LossKind
    resource: str
    entries: tuple[str, ...]  # those whose copy is lost
    winner: str | None = None  # the entry whose copy is kept
    reader: str = ""  # the service, or the class that reads the descriptor
    providers: tuple[str, ...] = ()
    snippet: str | None = None  # what mends it, in the build's language
    is_met: bool = False  # whether the program looks the service up, or uses the reader; the analysis sets it


class Merge(Struct, frozen=True, kw_only=True):
    jar: str  # it need not be built
    language: Language | None = None
    losses: tuple[Loss, ...] = ()
