"""Rewrites the JSON in a log as the lines that the JVM would have printed.

A JSON parser would not do: logs put prefixes before records, mix them with plain lines and cut them short.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cpscan.inputs.text import clean_log

_KEY = r'"(?P<key>[\w@.-]++)" ?: ?'
_BEFORE_UNNAMED_STRING = r'(?:^[ \t]*+|(?<=[\[,=]) ?)(?="(?![\w@.-]++" ?:))'
_STRING = r'"(?P<string>(?:[^"\\]++|\\.)*+)(?:"|(?P<cut>\\?$))'
_VALUE = rf"{_STRING}|(?P<child>\{{)|\[|[\w.+-]++"
_TOKEN = re.compile(rf'(?:{_KEY}|{_BEFORE_UNNAMED_STRING})(?:{_VALUE})|(?P<open>\{{)(?= ?"|$)|(?P<close>\}})')
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])++')
# Unlike `\n` and `\t` alone, these are not found in a Windows path.
_PASTED_FROM_A_STRING = re.compile(r"\\n(?:\\t| |Caused by|$)|\\/|\\u00[0-9a-fA-F]{2}")
_THROWABLE = re.compile(r"[\w$.]+(?:Error|Exception)")
_TYPE_KEY = re.compile(r"(.*?)(?:classname|class|name|type|kind)")
_LINE_KEYS = ("message", "msg", "log", "textpayload")
_DEEPEST_QUOTING = 3  # a collector wraps the application's record in a string of its own record


@dataclass
class _Record:
    """A JSON object: a log event, a throwable or a stack frame."""

    key: str = ""
    strings: dict[str, str] = field(default_factory=dict)  # by key, in lower case
    frames: list[str] = field(default_factory=list)
    cause: list[str] = field(default_factory=list)
    inner: list[str] = field(default_factory=list)  # the lines of its other objects and arrays


def plain_lines(log: str, depth: int = 0) -> list[str]:
    lines: list[str] = []
    records = [_Record(inner=lines)]  # those that are open; the first stands for the log itself
    for line in clean_log(log).replace("\xa0", " ").splitlines():  # a web page has no-break spaces
        start = 0
        for token in _TOKEN.finditer(line) if depth < _DEEPEST_QUOTING else ():
            if token["close"] and len(records) == 1:
                continue
            lines += _between_tokens(line[start : token.start()])
            start = token.end()
            _take(token, records, depth)
        lines += _between_tokens(line[start:]) if start else _bare(line)
    return lines + [line for unclosed in records[1:] for line in _lines_of(unclosed, depth)]


def _take(token: re.Match[str], records: list[_Record], depth: int) -> None:
    key = (token["key"] or "").lower()
    if token["open"] or token["child"]:
        records.append(_Record(key))
    elif token["close"]:
        _close(records, depth)
    elif token["string"] and key and len(records) > 1:
        records[-1].strings[key] = _unescaped(token["string"])
    elif token["string"]:
        records[-1].inner += plain_lines(_unescaped(token["string"]), depth + 1)
    while token["cut"] is not None and len(records) > 1:
        _close(records, depth)


def _close(records: list[_Record], depth: int) -> None:
    record = records.pop()
    strings, parent = record.strings, records[-1]
    owner = strings.get("class") or strings.get("classname")
    method = strings.get("method") or strings.get("methodname")
    if owner and method:
        parent.frames.append(f"\tat {owner}.{method}(Unknown Source)")
    (parent.cause if record.key == "cause" and len(records) > 1 else parent.inner).extend(_lines_of(record, depth))


def _lines_of(record: _Record, depth: int) -> Iterator[str]:
    throws, message = _throwable_in(record.strings)
    texts = [text for key, text in record.strings.items() if text not in (throws, message) and _may_tell(key, text)]
    for text in texts:
        yield from plain_lines(text, depth + 1)
    # Most layouts give the printed trace as well as its parts.
    printed = throws and any(text.startswith(throws) for text in texts)
    if throws and not printed:
        yield from f"{throws}: {message}".removesuffix(": ").splitlines()
        yield from record.frames
    yield from record.inner
    if record.cause and not printed:
        yield f"Caused by: {record.cause[0]}"
        yield from record.cause[1:]


def _throwable_in(strings: dict[str, str]) -> tuple[str, str]:
    """Its class and message. Their keys begin alike: `error.type` and `error.message`, or `name` and `message`."""
    for key, text in strings.items():
        if (named := _TYPE_KEY.fullmatch(key)) and _THROWABLE.fullmatch(text):
            return text, strings.get(f"{named[1]}message", "")
    return "", ""


def _may_tell(key: str, text: str) -> bool:
    """Other strings, such as a time or a level, would come between the lines of a trace kept one to a record."""
    return key in _LINE_KEYS or any(sign in text for sign in ("\n", "Error", "Exception"))


def _between_tokens(text: str) -> list[str]:
    return _bare(text.rstrip(", ").removesuffix('"')) if re.search(r"\w", text) else []


def _bare(text: str) -> list[str]:
    return _unescaped(text).splitlines() if _PASTED_FROM_A_STRING.search(text) else [text]


def _unescaped(text: str) -> str:
    decoded = _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)
    return decoded.encode(errors="replace").decode()  # half a surrogate pair could not be printed
