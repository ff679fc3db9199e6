"""What became of a class path when a build merged it into one jar."""

from msgspec import Struct


class Merge(Struct, frozen=True, kw_only=True):
    jar: str  # it need not be built
