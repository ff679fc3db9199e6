"""The classes that a real run loaded."""

import re

from cpscan.formats.names import binary_name
from cpscan.inputs.text import clean_log, display_name, read_text
from cpscan.model.errors import InputError

_LOGGED = (
    re.compile(r"\[Loaded (\S+)"),  # -verbose:class on Java 8
    re.compile(r"(?<![^\s\]])([^\s\]]+) source: "),  # -verbose:class or -Xlog:class+load on later ones
)
_LISTED = re.compile(r"(?m)^[ \t]*([\w$]+(?:[./][\w$]+)*)(?: id: \d+.*)?[ \t]*$")  # -XX:DumpLoadedClassList


def read_loaded(path: str) -> tuple[str, ...]:
    """Binary names. A log also has the program's own output, so bare names count only in a file that is no log."""
    text = clean_log(read_text(path))
    names = [name for pattern in _LOGGED for name in pattern.findall(text)] or _LISTED.findall(text)
    if not names:
        raise InputError(
            f"--loaded {display_name(path)} names no class; give it the output of java -verbose:class, "
            "or one class name to a line"
        )
    return tuple(sorted(set(map(binary_name, names))))
