"""Launch lines, option variables and argument files into words."""

import os
import re
import shlex
from collections.abc import Mapping

from cpscan.inputs.paths import from_windows
from cpscan.model.errors import InputError

_WINDOWS = re.compile(r"""(?:^|[\s";=:])[A-Za-z]:\\|\bjavaw?\.exe\b|^[^']*\w\\[\w*][^\s']*(?:\.jar\b|;)|\w\\\*""")
_VARIABLE = re.compile(r"""'[^']*'|\\.|\$(?:(\w+)|\{(\w+)\})|(?<!\S)(~)(?=/)|(\$\(|`)""")
_QUOTED_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_FILE_PIECE = re.compile(r"""(["'])((?:\\\n|\\.|(?!\1)[^\\\n])*)\1?|(#.*|\s+)|([^\s"'#]+)""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "f": "\f"}
_MOST_BLANKS = 4


def command_words(line: str, environment: Mapping[str, str]) -> list[str]:
    """The words of a line as a POSIX shell or, if it was written there, Windows splits it."""
    if _WINDOWS.search(line):
        line = re.sub(r"[\^`]\r?\n", " ", line)
        line = re.sub(r"%(\w+)%", lambda found: environment.get(found[1], found[0]), line)
        return [word.replace('"', "") for word in re.findall(r'(?:"[^"]*"|\S)+', line)]

    def expand(found: re.Match[str]) -> str:
        if found[4]:
            raise InputError("the launch line runs another command; let your shell expand it, in double quotes")
        name = "HOME" if found[3] else found[1] or found[2]
        return environment.get(name, found[0]) if name else found[0]

    try:
        return shlex.split(_VARIABLE.sub(expand, re.sub(r"\\\r?\n", "", line)))
    except ValueError as error:
        raise InputError(f"cannot split the launch line into words: {str(error).lower()}") from None


def rejoin_paths(words: list[str], cwd: str) -> list[str]:
    """Mend the paths with blanks that `ps` and logs print without quotes, where the disk bears that out."""

    def exists(path: str) -> bool:
        return os.path.lexists(os.path.join(cwd, from_windows(path).removesuffix("*")))

    mended: list[str] = []
    at = 0
    while at < len(words):
        taken = 0
        tail = re.split(r"[:;=]", mended[-1])[-1] if mended else ""
        if tail and not exists(tail):
            for count in range(1, _MOST_BLANKS + 1):
                if exists(re.split(r"[:;=]", " ".join([tail, *words[at : at + count]]))[0]):
                    taken = count
                    break
        if taken:
            mended[-1] = " ".join([mended[-1], *words[at : at + taken]])
        else:
            mended.append(words[at])
        at += taken or 1
    return mended


def variable_words(value: str) -> list[str]:
    """JAVA_TOOL_OPTIONS and its kin take quotes, but no escapes."""
    return [re.sub(r"""(["'])(.*?)\1""", r"\2", word) for word in _QUOTED_WORD.findall(value)]


def argument_file_words(text: str) -> list[str]:
    words: list[str] = []
    in_word = False
    for _, quoted, gap, plain in _FILE_PIECE.findall(text):
        if not gap:
            piece = plain or re.sub(r"\\\n\s*|\\(.)", lambda found: _ESCAPES.get(found[1], found[1] or ""), quoted)
            words.append(words.pop() + piece if in_word else piece)
        in_word = not gap
    return words
