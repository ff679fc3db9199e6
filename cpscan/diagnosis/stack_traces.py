"""The linkage errors in a pasted message or a log, in the wording of Java 8 or later."""

import re
from collections.abc import Iterator

from msgspec import Struct

from cpscan.formats.names import binary_name, internal_name, java_member
from cpscan.inputs.text import clean_log

_THROWABLES = """NoClassDefFoundError ClassNotFoundException NoSuchMethodError NoSuchFieldError
IncompatibleClassChangeError AbstractMethodError InstantiationError IllegalAccessError UnsupportedClassVersionError
VerifyError ClassFormatError ClassCircularityError LinkageError ClassCastException SecurityException
ServiceConfigurationError FindException ResolutionException LayerInstantiationException"""
_ERROR = re.compile(
    rf"(?<![\w$.])(?:java\.(?:lang|util)\.(?:module\.)?)?({'|'.join(_THROWABLES.split())})(?:: *(.*)|[ \t]*$)"
)
_LAUNCHER = re.compile(r"Could not find or load main class (\S+)")
_FRAME = re.compile(r"(?:^|\s)at (?:[\w.@$ -]*/){0,2}([\w$.]+)\.([\w$<>-]+) ?\(")
_CAUSE = re.compile(r"Caused by: (.*)")
_OF_DEFINING = re.compile(r"(?i)seal|sign|prohibited package|digest")
_DESCRIBED_TYPE = re.compile(r"(?<![^\s'])\[*L([\w$./]+);")
_CLASS = re.compile(r"[\w$]+(?:[./][\w$]+)+")
_SOURCE_MEMBER = re.compile(r"""['"](?:abstract )?(\S+) (?:([\w$.]+)\.)?([\w$<>]+)(\([^)]*\))?['"]""")
_DESCRIBED_MEMBER = re.compile(r"([\w$./]+)(?:\.|: method )([\w$<>]+)(\([\w$/;\[]*\)\[*(?:L[\w$/]+;|[A-Z]))")
_DETAIL_LINES = 12
_MOST_LINES = 400


class ReportedError(Struct, frozen=True):
    throws: str
    message: str
    frames: tuple[tuple[str, str], ...] = ()  # class and method, innermost first
    cause: str = ""  # what follows "Caused by", if the trace goes on so

    def __str__(self) -> str:
        return f"{self.throws}: {self.message}" if self.message else self.throws

    @property
    def classes(self) -> list[str]:
        """Whatever in the message may be a class, in internal form and in order."""
        message = _DESCRIBED_TYPE.sub(r"\1", self.message)
        words = [internal_name(word) for word in _CLASS.findall(message)] or message.split()[:1]
        return [name for word in words for name in (word, word.rpartition("/")[0]) if name]

    @property
    def cast(self) -> list[str]:
        """The class of the object and the class that it was cast to, as binary names."""
        found = re.search(
            r"(\S+)(?: \([^)]*\))? cannot be cast to (?:class )?(\S+)", _DESCRIBED_TYPE.sub(r"\1", self.message)
        )
        return [name.rpartition("/")[2] for name in found.groups()] if found else []

    @property
    def member(self) -> tuple[str, str] | None:
        """The owner, if it is named, and the member as Java declares it; of an old message's field, its name alone."""
        if found := _SOURCE_MEMBER.search(self.message):
            result, owner, name, parameters = found.groups("")
            named = re.match(r"(?:Receiver class |Class |(?=\S+: method ))([^\s:]+)", self.message)
            return internal_name(named[1] if named else owner), f"{result} {name}{parameters}"
        if found := _DESCRIBED_MEMBER.search(self.message):
            return internal_name(found[1]), java_member(found[2], found[3])
        if self.throws in ("NoSuchFieldError", "NoSuchMethodError") and (
            found := re.match(r"(?:([\w$.]+)\.)?([\w$<>]+)", self.message)
        ):
            return internal_name(found[1] or ""), found[2]
        return None


def reported_errors(text: str) -> Iterator[ReportedError]:
    # A JSON log keeps a whole trace on one line.
    lines = clean_log(text).replace("\\n", "\n").replace("\\t", "\t").splitlines()
    for number, line in enumerate(lines):
        if launcher := _LAUNCHER.search(line):
            if not any(map(_ERROR.search, lines[number + 1 : number + 2])):
                yield ReportedError("ClassNotFoundException", launcher[1])
        elif ("Error" in line or "Exception" in line) and (found := _innermost(line)):
            following = lines[number + 1 : number + 1 + _MOST_LINES]
            # In a JSON log, the message ends where its string does.
            message = re.split(r'(?<!\\)"\s*(?:,\s*"[\w@.]+"\s*:|}\s*$)', found[2] or "")[0].replace('\\"', '"').strip()
            if found[1] == "SecurityException" and not _OF_DEFINING.search(message):
                continue
            if found[1] == "VerifyError":  # its subject comes on later lines
                details = " ".join(" ".join(following[:_DETAIL_LINES]).split())
                message += "".join(
                    f" {x}" for x in re.findall(r"Location: \S+|Type '\S+' .*?is not assignable to '\S+'", details)
                )
            error = ReportedError(found[1], message, *_trace(following))
            if not error.cause.endswith(found[0].strip()):  # else a wrapper quotes it, and its own trace follows
                yield error


def _innermost(line: str) -> re.Match[str] | None:
    """A wrapper's message often quotes its cause."""
    found = _ERROR.search(line)
    while found and found[1] != "ServiceConfigurationError" and found[2] and (inner := _ERROR.search(found[2])):
        found = inner
    return found


def _trace(lines: list[str]) -> tuple[tuple[tuple[str, str], ...], str]:
    """The frames that follow an error, and its cause."""
    frames = []
    for line in lines:
        if frame := _FRAME.search(line):
            frames.append((internal_name(frame[1]), frame[2]))
        elif cause := _CAUSE.search(line):
            return tuple(frames), cause[1].strip()
        elif _ERROR.search(line) or (frames and line.strip() and not re.search(r"\.\.\. \d+ ", line)):
            break
    return tuple(frames), ""


def frame_name(frame: tuple[str, str]) -> str:
    return f"{binary_name(frame[0])}.{frame[1]}"
