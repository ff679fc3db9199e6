"""As much of the POSIX shell as a plain start script uses. Nothing is run."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from cpscan.formats import files
from cpscan.inputs import paths
from cpscan.inputs.settings_files import read_settings_text

_TOKEN = re.compile(
    r"""(?P<blank>[ \t]+|\\\n|\#.*)
      | (?P<end>\n|;|&&)
      | (?P<redirection>\d?(?:>>?|<)&?[ \t]*[^\s;&|<>()]+)
      | (?P<word>(?:'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\$\([^()]*\)|\$\{[^{}]*\}|\\[\s\S]|[^\s;&|<>()'"\\])+)
      | (?P<other>\S)""",
    re.VERBOSE,
)
_EXPANSION = r"\$\([^()]*\)|\$\{[^{}]*\}|\$[A-Za-z_]\w*|\$[\d@*]"
_PIECE = re.compile(rf"""'[^']*'|"(?:\\[\s\S]|[^"\\])*"|{_EXPANSION}|\\[\s\S]|[\s\S]""")
_IN_QUOTES = re.compile(rf"""{_EXPANSION}|\\[$`"\\\n]|`|\$[({{]""")
_PARAMETER = re.compile(r"\$\{?(\w+|[@*])(?:(:?)-([^}]*))?\}?")
_CAT = re.compile(r"\$\(\s*(?:cat\s|<)\s*(\S+)\s*\)")
_ALL_ARGUMENTS = ('"$@"', '"${@}"')


class CannotFollow(Exception):
    """Says what stands in the way, as the end of a sentence that starts with a script's name."""


def commands_in(script: str) -> list[list[str]]:
    """The words of each command, as they are written."""
    commands: list[list[str]] = [[]]
    for token in _TOKEN.finditer(script):
        if token.lastgroup == "other":
            raise CannotFollow(f"uses `{token[0]}`")
        if token.lastgroup == "end":
            commands.append([])
        elif token.lastgroup == "word":
            commands[-1].append(token[0])
    return [command for command in commands if command]


@dataclass
class Shell:
    cwd: str
    environment: dict[str, str]
    arguments: Sequence[str] = ()  # from $0 on
    unexported: dict[str, str] = field(default_factory=dict)

    def assign(self, name: str, value: str) -> None:
        (self.environment if name in self.environment else self.unexported)[name] = value

    def export(self, name: str) -> None:
        if name in self.unexported:
            self.environment[name] = self.unexported.pop(name)

    def text(self, word: str) -> str:
        """A word expanded as the value of an assignment is: never split."""
        return "".join(text for text, _ in self._pieces(word))

    def fields(self, word: str) -> list[str]:
        """A word expanded as an argument is: what is not in quotes is split at blanks and matched against files."""
        if word in _ALL_ARGUMENTS:
            return list(self.arguments[1:])
        fields: list[list[tuple[str, bool]]] = [[]]
        for text, quoted in self._pieces(word):
            first, *others = [text] if quoted else re.split(r"\s+", text)
            fields[-1].append((first, quoted))
            fields += [[(other, False)] for other in others]
        return [name for pieces in fields for name in self._matches(pieces)]

    def _matches(self, pieces: list[tuple[str, bool]]) -> list[str]:
        word = "".join(text for text, _ in pieces)
        if any("*" in text and not quoted for text, quoted in pieces):
            folder, pattern = os.path.split(word)
            names = paths.listing(paths.real_path(folder, self.cwd))
            if matching := sorted(name for name in names if fnmatchcase(name, pattern) and name[0] != "."):
                return [word.removesuffix(pattern) + name for name in matching]
        return [word] if word or any(quoted for _, quoted in pieces) else []

    def _pieces(self, word: str) -> Iterator[tuple[str, bool]]:
        """Each with whether it is quoted."""
        for piece in _PIECE.findall(word):
            if piece.startswith("'"):
                yield piece[1:-1], True
            elif piece.startswith('"'):
                yield _IN_QUOTES.sub(lambda found: self._expand(found[0]), piece[1:-1]), True
            else:
                yield self._expand(piece), piece.startswith("\\")

    def _expand(self, piece: str) -> str:
        if piece.startswith("\\"):
            return piece[1:].replace("\n", "")
        if cat := _CAT.fullmatch(piece):
            file = paths.real_path(self.text(cat[1]), self.cwd)
            if not files.is_file(file):
                raise CannotFollow(f"reads {files.as_seen(file)}, which is not in the image")
            return read_settings_text(file).rstrip("\n")
        if piece.startswith(("$(", "`")):
            raise CannotFollow("uses the output of another command")
        if parameter := _PARAMETER.fullmatch(piece):
            name, colon, default = parameter.groups()
            value = self._value(name)
            if default is not None and (value is None or (colon and not value)):
                return self.text(default)
            return value or ""
        if piece.startswith("${"):
            raise CannotFollow("edits the value of a variable")
        return piece

    def _value(self, name: str) -> str | None:
        if name in ("@", "*"):
            return " ".join(self.arguments[1:])
        positional = {str(number): argument for number, argument in enumerate(self.arguments)}
        return (self.unexported | self.environment | positional).get(name)
