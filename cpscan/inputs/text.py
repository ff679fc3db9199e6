"""The one place where a user's file or standard input becomes text."""

import locale
import math
import os
import re
import stat
import sys

from cpscan.formats import limits
from cpscan.model.errors import InputError, LimitError

STDIN = "-"
_ENCODINGS = ("ascii", "utf_8", "utf_16", "utf_32", "cp1252", "latin_1")
_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B")
_TIME = r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[ ]?[+-]\d\d:?\d\d)?"
_CI_PREFIX = re.compile(
    rf"""^(?:
        (?:[^\t\n]+\t[^\t\n]+\t)?\ufeff?{_TIME}(?:[ ]\d\d[OE][ +]|[ \t]|$)  # GitHub, GitLab, Azure
      | \[{_TIME}\](?:[ iWE]?:[ ]?\t*(?:[ ]?\[Step[ ]\d+/\d+\])?)?[ ]?  # Jenkins, TeamCity
      | \#\d+[ ]\d+\.\d+(?:[ ]|$)  # docker build
    )+""",
    re.MULTILINE | re.VERBOSE,
)


def display_name(path_or_dash: str) -> str:
    return "standard input" if path_or_dash == STDIN else path_or_dash


def read_text(path_or_dash: str) -> str:
    """The text of a file, or of standard input for `-`, with every line ending in LF."""
    from charset_normalizer import from_bytes

    # No weighing of the content: paths and colour codes are not prose, and would make valid UTF-8 lose to a code page.
    match = from_bytes(
        _read_bytes(path_or_dash),
        cp_isolation=[*_ENCODINGS, locale.getencoding()],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(f"{display_name(path_or_dash)} is not text")
    return str(match).replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def clean_log(text: str) -> str:
    """The text without colour codes, and without the timestamps that CI puts before each line."""
    return _CI_PREFIX.sub("", _ESCAPE.sub("", text))


def _read_bytes(path: str) -> bytes:
    name = display_name(path)
    too_long = LimitError(f"{name} holds more than {limits.REPORT_SIZE:,} bytes, the limit for a text input")
    try:
        if path == STDIN:
            if sys.stdin is None:
                raise InputError("standard input is closed")
            data = sys.stdin.buffer.read(limits.REPORT_SIZE + 1)
        else:
            status = os.stat(path)
            # A named pipe may never get a writer, but the shell's <(command) has one.
            if not stat.S_ISREG(status.st_mode) and not path.startswith(("/dev/fd/", "/dev/stdin", "/proc/self/fd/")):
                raise InputError(f"{name} is not a regular file")
            if status.st_size > limits.REPORT_SIZE:
                raise too_long
            with open(path, "rb") as file:
                data = file.read(limits.REPORT_SIZE + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > limits.REPORT_SIZE:
        raise too_long
    return data
