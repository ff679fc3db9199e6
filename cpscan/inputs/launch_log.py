"""The launch line in a log or a script."""

import re

from cpscan.model.errors import InputError
from cpscan.model.phrases import some

# The group starts after `java`, and takes in the lines that continue it.
_LAUNCH_LINE = re.compile(
    r"""(?m)^(?:.*[\s/\\"])?javaw?(?:\.exe)?"?[ \t]+(?:[\\^]\n\s*)?("?(?:--?[A-Za-z?]|@\S)(?:.*[\\^]\n)*.*)"""
)
_RUNS_NO_PROGRAM = re.compile(
    r"(?:-\S+\s+)*?(?:--?(?:full-?)?version|-Xinternalversion|--?help|--help-extra|-[h?X]|--list-modules)(?![\w:=-])"
)


def launch_line(text: str, name: str) -> str | None:
    """The one line that starts a program. A shell that echoes its commands may show it twice."""
    matches = _LAUNCH_LINE.finditer(text) if "java" in text else ()
    launches = {" ".join(found[1].split()): found for found in matches if not _RUNS_NO_PROGRAM.match(found[1])}
    if len(launches) > 1:
        starts = sorted(found.start() for found in launches.values())[:5]
        lines = some([str(text.count("\n", 0, start) + 1) for start in starts], None)
        raise InputError(
            f"{name} has {len(launches):,} different launch lines, starting with lines {lines}; "
            "give the one that you mean to --command"
        )
    return next((found[0] for found in launches.values()), None)
