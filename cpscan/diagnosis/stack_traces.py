"""The linkage errors in a pasted message or a log, in the wording of Java 8 or later."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from msgspec import Struct

from cpscan.diagnosis.json_logs import plain_lines
from cpscan.diagnosis.summaries import CUT, summaries
from cpscan.formats.names import binary_name, internal_name, java_member

TYPE_NOT_PRESENT = "TypeNotPresentException"
_THROWABLE_NAMES = """NoClassDefFoundError ClassNotFoundException NoSuchMethodError NoSuchFieldError
IncompatibleClassChangeError AbstractMethodError InstantiationError IllegalAccessError UnsupportedClassVersionError
VerifyError ClassFormatError ClassCircularityError LinkageError ClassCastException SecurityException
ServiceConfigurationError FindException ResolutionException LayerInstantiationException TypeNotPresentException"""
_THROWABLES = _THROWABLE_NAMES.split()
# A log may hold a very long word. To stay linear, a pattern starts only where a word does, and gives nothing back.
_ERROR = re.compile(rf"(?<![\w$.])(?:java\.(?:lang|util)\.(?:module\.)?)?({'|'.join(_THROWABLES)})(?::|[ \t]*+$)")
_ANY_THROWABLE = re.compile(r"(?<![\w$.])[\w$.]++(?:(?<=Exception)|(?<=Error))(?::|[ \t]*+$)")
_LAUNCHER = re.compile(r"Could not find or load main class (\S+)")
_FRAME = re.compile(r"(?<!\S)at (?:[\w.@$ -]{0,200}+/){0,2}([\w$.]+)\.([\w$<>-]++) ?\(")
_CAUSE = re.compile(r"Caused by: (.*)")
_OF_DEFINING = re.compile(r"(?i)seal|sign|prohibited package|digest")
_VERIFIER_DETAIL = re.compile(r"Location: \S++|Type '[^\s']++' (?:\([^()]*+\) )?is not assignable to '[^\s']++'")
_DESCRIBED_TYPE = re.compile(r"(?<![^\s'])\[*+L([\w$./]++);")
_CLASS = re.compile(r"(?<![\w$])[\w$]++(?:[./][\w$]++)++")
_CAST = re.compile(r"(?<!\S)(\S++)(?: \([^()]*+\))? cannot be cast to (?:class )?(\S+)")
_DECLARATION = r"(?:abstract )?([\w$.\[\]]++) (?:([\w$.]+)\.)?([\w$<>-]++)(\([^()]*+\))?"
_QUOTED_MEMBER = re.compile(rf"""['"]{_DECLARATION}['"]""")
# A shell takes the quotes off a pasted message, and Java 11 prints some without them.
_UNQUOTED_MEMBER = re.compile(
    rf"(?:^'?|(?:resolved method|have member field|implementation of method) '?){_DECLARATION}"
    r"(?:(?<=\))(?![\w\[])|'?$| of )"
)
_DESCRIBED_MEMBER = re.compile(
    r"(?<![\w$./])([\w$./]+)(?:\.|: method )([\w$<>-]++)(\([\w$/;\[]*+\)\[*+(?:L[\w$/]++;|[A-Z]))"
)
_MEMBER_NAME = re.compile(r"'?(?:[\w$.\[\]]++ (?=[\w$.<>-]++\())?(?:([\w$.]+)\.)?([\w$<>-]++)")
_RECEIVER = re.compile(r"(?:Receiver class |Class |(?=\S+: method ))([^\s:]+)")
_DETAIL_LINES = 12
_MOST_LINES = 400


class ReportedError(Struct, frozen=True):
    throws: str
    message: str
    frames: tuple[tuple[str, str], ...] = ()  # class and method, innermost first
    cause: str = ""  # what follows "Caused by", if the trace goes on so

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.throws, self.message)))

    @property
    def is_of_linking(self) -> bool:
        return self.throws in _THROWABLES

    @property
    def is_cut(self) -> bool:
        """Whether a summary kept only the start of the message."""
        return self.message.endswith(CUT)

    @property
    def classes(self) -> list[str]:
        """Whatever in the message may be a class, in internal form and in order."""
        message = _DESCRIBED_TYPE.sub(r"\1", self._whole_words)
        words = [internal_name(word) for word in _CLASS.findall(message)] or message.split()[:1]
        return [name for word in words for name in (word, word.rpartition("/")[0]) if name]

    @property
    def cast(self) -> list[str]:
        """The class of the object and the class that it was cast to, as binary names."""
        found = _CAST.search(_DESCRIBED_TYPE.sub(r"\1", self._whole_words))
        return [name.rpartition("/")[2] for name in found.groups()] if found else []

    @property
    def member(self) -> tuple[str, str] | None:
        """The owner, if it is named, and the member as Java declares it, or its name alone if no more is given."""
        message = self._whole_words
        if found := _QUOTED_MEMBER.search(message) or _UNQUOTED_MEMBER.search(message):
            result, owner, name, parameters = found.groups("")
            receiver = _RECEIVER.match(message)
            return internal_name(receiver[1] if receiver else owner), f"{result} {name}{parameters}"
        if found := _DESCRIBED_MEMBER.search(message):
            return internal_name(found[1]), java_member(found[2], found[3])
        names_a_member = self.throws in ("NoSuchFieldError", "NoSuchMethodError")
        if names_a_member and ("(" in message or not self.is_cut) and (found := _MEMBER_NAME.match(message)):
            return internal_name(found[1] or ""), found[2]
        return None

    @property
    def _whole_words(self) -> str:
        """The message, less a name that was cut short: that would be the name of something else."""
        return re.sub(r"(?<![\w$./<>-])[\w$./<>-]++$", "", self.message) if self.is_cut else self.message


def reported_errors(text: str) -> Iterator[ReportedError]:
    lines = plain_lines(text)
    in_full = list(_thrown(lines))
    # A TypeNotPresentException says all that its cause does, and has the frames of the code that met it.
    repeated = {x.cause.removeprefix("java.lang.") for x in in_full if x.throws == TYPE_NOT_PRESENT}
    in_full = [x for x in in_full if x.throws != "ClassNotFoundException" or str(x) not in repeated]
    yield from in_full
    # A summary adds nothing where the log has the error itself.
    known = sorted(map(str, in_full))
    for summary in summaries(lines, _THROWABLES):
        for error in _thrown(summary):
            start = str(error).removesuffix(CUT)
            place = bisect_left(known, start)
            if not any(other.startswith(start) for other in known[place : place + 1]):
                yield error


def _thrown(lines: list[str]) -> Iterator[ReportedError]:
    for number, line in enumerate(lines):
        if launcher := _LAUNCHER.search(line):
            if not any(map(_ERROR.search, lines[number + 1 : number + 2])):
                yield ReportedError("ClassNotFoundException", launcher[1])
        elif ("Error" in line or "Exception" in line) and (found := _innermost(line)):
            following = lines[number + 1 : number + 1 + _MOST_LINES]
            throws, message = found[1], line[found.end() :].strip()
            if throws == "SecurityException" and not _OF_DEFINING.search(message):
                continue
            if throws == "VerifyError":  # its subject comes on later lines
                details = " ".join(" ".join(following[:_DETAIL_LINES]).split())
                message = " ".join([message, *_VERIFIER_DETAIL.findall(details)])
            error = ReportedError(throws, message, *_trace(following))
            # A wrapper quotes its cause, whose own trace follows.
            if not error.cause.endswith(line[found.start() :].strip()):
                yield error


def other_errors(text: str, phrases: Sequence[str]) -> Iterator[ReportedError]:
    """Throwables of any class, and the lines that have one of the phrases with no class before it."""
    lines = plain_lines(text)
    is_known = re.compile("|".join(map(re.escape, phrases)) or "(?!)").search
    for number, line in enumerate(lines):
        found = _ANY_THROWABLE.search(line) if "Error" in line or "Exception" in line else None
        if found or is_known(line):
            throws = re.split(r"[.$]", found[0].rstrip(": \t"))[-1] if found else ""
            message = line[found.end() if found else 0 :].strip()
            error = ReportedError(throws, message, *_trace(lines[number + 1 : number + 1 + _MOST_LINES]))
            quoted = error.cause.partition(": ")[2]
            if not (is_known(quoted) and quoted in message):  # or the cause, with its own trace, tells the same
                yield error


def _innermost(line: str) -> re.Match[str] | None:
    """A wrapper's message often quotes its cause."""
    found = None
    for found in _ERROR.finditer(line):
        if found[1] == "ServiceConfigurationError":
            break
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
