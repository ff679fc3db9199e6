"""Flaws for which some releases of java.util.zip.ZipFile refuse a whole archive, and others do not.

The releases are those of each Java's latest update. tests/jvm/cases/zip_flaws.py asks the JVMs.
"""

from enum import Enum

_LATEST = 1000


class Flaw(Enum):
    """The releases that refuse it, and what to tell the user."""

    NAME_NOT_UTF8 = range(11, _LATEST), "the name of the member {} is not UTF-8"
    EXTRA_FIELD_OVERRUN = range(11, _LATEST), "the extra field of the member {} runs past its end"
    ZIP64_FIELD_MALFORMED = range(11, 22), "the zip64 field of the member {} has an impossible size"
    NEGATIVE_SIZE = range(11, _LATEST), "the member {} has a negative size"
    COMMENT_NOT_UTF8 = range(21, _LATEST), "the comment on the member {} is not UTF-8"
    ZIP64_FIELD_MISMATCHED = range(22, _LATEST), "the zip64 field of the member {} does not match its header"
    NEGATIVE_OFFSET = range(22, _LATEST), "the member {} has a negative offset"
    HEADER_TOO_LONG = range(23, _LATEST), "the header of the member {} is longer than 65,535 bytes"
    COUNT_TOO_LARGE = range(24, _LATEST), "it claims more members than its directory can hold"
    ZIP64_END_MISPLACED = range(_LATEST), "its zip64 end record is not where it says, as after a script is prepended"
    ZIP64_END_MISMATCHED = range(9, _LATEST), "its two end records disagree"
    ZIP64_END_UNANNOUNCED = range(9), "it has a zip64 end record that it does not need"

    def __init__(self, releases: range, message: str) -> None:
        self.releases, self.message = releases, message
