"""The JDK's methods on strings and numbers that programs use to read a version or a property."""

import re
from collections.abc import Callable
from typing import Any

from cpscan.analysis.conditions.values import Array, Known, Outcome, Value, thrown

BOXES = ("java/lang/Boolean", "java/lang/Integer", "java/lang/Long", "java/lang/Float", "java/lang/Double")
_SEPARATORS = re.compile(r"\\[.+]|[-_,]|\[(?:\\?[-._+,])+\]\+?")  # patterns that mean the same to Python
_LONGEST_TEXT = 1000  # no version or class name is longer, and `concat` can double a text at every step


def _text(value: str | int) -> str:
    return chr(value) if isinstance(value, int) else value


def _split(text: str, pattern: str) -> Value:
    return Array(tuple(re.split(pattern, text))) if _SEPARATORS.fullmatch(pattern) else Known.NOT_NULL


_OF_STRINGS: dict[str, Callable[..., Any]] = {
    "length": len,
    "isEmpty": lambda text: not text,
    "trim": str.strip,
    "intern": str,
    "toString": str,
    "charAt": lambda text, at: ord(text[at]),
    "equalsIgnoreCase": lambda text, other: text.lower() == other.lower(),
    "startsWith": str.startswith,
    "endsWith": str.endswith,
    "contains": lambda text, part: part in text,
    "concat": lambda text, other: text + other,
    "indexOf": lambda text, part, start=0: text.find(_text(part), start),
    "lastIndexOf": lambda text, part: text.rfind(_text(part)),
    "substring": lambda text, start, end=None: text[start:end],
    "replace": lambda text, old, new: text.replace(_text(old), _text(new)),
    "split": _split,
}


def outcome_of(owner: str, name: str, arguments: list[Value]) -> Outcome | None:
    """None if the method is none of these, or its arguments are not known."""
    first = arguments[0] if arguments else Known.NOTHING
    if name == "equals" and len(arguments) == 2 and isinstance(first, str | int):
        is_known = isinstance(arguments[1], str | int) or arguments[1] is Known.NULL
        return Outcome(int(first == arguments[1])) if is_known else None
    if owner == "java/lang/String" and isinstance(first, str):
        return _of_string(name, first, arguments[1:])
    if owner in BOXES and name.startswith(("parse", "valueOf")) and (isinstance(first, str) or first is Known.NULL):
        return _parsed(owner, first) if len(arguments) == 1 else None
    if owner in BOXES and (name == "valueOf" or name.endswith("Value")) and isinstance(first, int | float):
        return Outcome(int(first) if name in ("intValue", "longValue") else first)  # a box stands for its number
    return None


def _of_string(name: str, text: str, arguments: list[Value]) -> Outcome | None:
    if name in ("toLowerCase", "toUpperCase"):
        return Outcome(text.lower() if name == "toLowerCase" else text.upper())
    if name not in _OF_STRINGS or not all(isinstance(x, str | int) for x in arguments):
        return None
    if any(isinstance(x, str) and len(x) > _LONGEST_TEXT for x in (text, *arguments)):
        return None
    try:
        result = _OF_STRINGS[name](text, *arguments)
    except (TypeError, IndexError, ValueError, AttributeError):  # another overload, or one that throws
        return None
    return Outcome(int(result) if isinstance(result, bool) else result)


def _parsed(box: str, text: Value) -> Outcome:
    if box == "java/lang/Boolean":
        return Outcome(int(isinstance(text, str) and text.lower() == "true"))
    is_whole = box in ("java/lang/Integer", "java/lang/Long")
    if isinstance(text, str) and re.fullmatch(r"-?[0-9]{1,9}" if is_whole else r"-?[0-9]{1,9}(\.[0-9]{1,9})?", text):
        return Outcome(int(text) if is_whole else float(text))
    return Outcome(throws=frozenset([thrown("NumberFormatException")]))
