"""The names that a source file uses, and the guards that each use stands under.

It goes by words and brackets alone, so it serves Java, Kotlin, Scala and Groovy alike.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

_COMMENT = r"//[^\n]*|/\*.*?\*/"
_LITERAL = r'""".*?"""|"(?:\\.|[^"\\\n])*"|' + r"'(?:\\.|[^'\\\n])*'"
_TOKEN = re.compile(rf"{_COMMENT}|({_LITERAL}|\w+|&&|\|\||\S)", re.DOTALL)
_TAKES_A_CONDITION = re.compile(r"if|while|switch|when|Conditional\w*|Profile")  # the last two are annotations
_SHORT_CIRCUITS = ("&&", "||", "?")
_GOES_ON = ("else", "catch", "finally")
_LEAVES = {"return", "throw", "break", "continue"}

Guards: TypeAlias = frozenset[str]


class _Brackets(NamedTuple):
    opener: str
    parts: list["_Part"]


_Part: TypeAlias = str | _Brackets


class Uses:
    """A call is also listed with the number of its arguments, as `pad/2`."""

    def __init__(self, sources: Iterable[bytes]) -> None:
        self._guards: defaultdict[str, list[Guards]] = defaultdict(list)
        waiting = [(_parsed(source), Guards()) for source in sources]
        while waiting:
            block, guards = waiting.pop()
            for statement in _statements(block.parts):
                for part, following, own_guards in _guarded_parts(statement):
                    if isinstance(part, _Brackets):
                        waiting.append((part, guards | own_guards))
                        continue
                    for name in _names(part, following):
                        self._guards[name].append(guards | own_guards)
                guards |= _early_exits(statement)

    def has_more_than(self, earlier: "Uses", name: str) -> bool:
        """Whether the name is new here, or is used more often outside a guard that it had."""
        now, then = self._guards[name], earlier._guards[name]
        if not then:
            return bool(now)
        under_now, under_then = (Counter(guard for guards in uses for guard in guards) for uses in (now, then))
        return any(len(now) - under_now[guard] > len(then) - count for guard, count in under_then.items())


def _parsed(source: bytes) -> _Brackets:
    unclosed = [_Brackets("{", [])]
    for token in filter(None, _TOKEN.findall(source.decode(errors="replace"))):
        if token in ("(", "{"):
            inner = _Brackets(token, [])
            unclosed[-1].parts.append(inner)
            unclosed.append(inner)
        elif token in (")", "}") and len(unclosed) > 1:
            unclosed.pop()
        else:
            unclosed[-1].parts.append(token)
    return unclosed[0]


def _statements(parts: list[_Part]) -> Iterator[list[_Part]]:
    statement: list[_Part] = []
    for part, following in zip(parts, [*parts[1:], ""]):
        statement.append(part)
        if (part == ";" or _is_block(part)) and following not in _GOES_ON:
            yield statement
            statement = []
    if statement:
        yield statement


def _guarded_parts(statement: list[_Part]) -> Iterator[tuple[_Part, _Part, Guards]]:
    """Each part, the one after it, and what the statement itself puts over it."""
    guards = Guards(_handlers(statement))
    operand: list[_Part] = []
    for previous, part, following in zip(["", *statement], statement, [*statement[1:], ""]):
        yield part, following, guards
        if isinstance(previous, str) and _TAKES_A_CONDITION.fullmatch(previous):
            guards |= {_text([part])}
        elif part == "else":
            guards = Guards(f"not {guard}" for guard in guards)
        elif part in _SHORT_CIRCUITS:
            guards |= {_text(operand)}
        operand = [] if part in (*_SHORT_CIRCUITS, "=", "return") else [*operand[-3:], part]


def _handlers(statement: list[_Part]) -> Iterator[str]:
    """One guard for each type that is caught. A handler that throws again is none."""
    for keyword, caught, handler in zip(statement, statement[1:], [*statement[2:], ""]):
        if keyword == "catch" and "throw" not in _tokens([handler]):
            yield from (f"catch {word}" for word in _tokens([caught]) if word[0].isupper())


def _early_exits(statement: list[_Part]) -> Guards:
    """`if (!isThere()) return;` guards all that comes after it."""
    if _LEAVES.isdisjoint(_tokens(statement)):
        return Guards()
    pairs = pairwise(statement)
    return Guards(f"not {_text([tested])}" for keyword, tested in pairs if keyword in ("if", "try"))


def _names(word: str, following: _Part) -> Iterator[str]:
    yield word
    if isinstance(following, _Brackets) and following.opener == "(":
        arguments = following.parts.count(",") + 1 if following.parts else 0
        yield f"{word}/{arguments}"


def _is_block(part: _Part) -> bool:
    return isinstance(part, _Brackets) and part.opener == "{"


def _text(parts: list[_Part]) -> str:
    return " ".join(_tokens(parts))


def _tokens(parts: list[_Part]) -> Iterator[str]:
    waiting = parts[::-1]
    while waiting:
        part = waiting.pop()
        if isinstance(part, _Brackets):
            waiting += reversed(part.parts)
        else:
            yield part
