"""The format of `cpscan.toml`, which is also that of a pack."""

import re
import tomllib
from bisect import bisect_right
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, get_args

from msgspec import Meta, Struct, ValidationError, convert, field, structs

from cpscan.gate.catalogue import catalogue, unknown
from cpscan.model.errors import InputError
from cpscan.model.knowledge import Knowledge, Rivals
from cpscan.model.verdict import FailOn, Level

VERSION = 1

Text = Annotated[str, Meta(pattern=r"\S")]
Texts = Text | tuple[Text, ...]
Key = tuple[str | int, ...]


def listed(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


class Ignore(Struct, frozen=True, kw_only=True):
    rule: Texts
    reason: Text
    artifact: Text | None = None
    artifacts: tuple[Text, ...] = ()
    classes: Texts = field(default=(), name="class")
    resources: Texts = field(default=(), name="resource")
    expires: date | None = None

    def __post_init__(self) -> None:
        if not (self.artifact or self.artifacts or self.classes or self.resources):
            raise ValueError("an ignore needs `artifact`, `artifacts`, `class` or `resource`")
        if len(self.artifacts) == 1:
            raise ValueError("`artifacts` names every jar of a conflict; for one jar, write `artifact`")


class Ban(Struct, frozen=True, kw_only=True):
    reason: Text
    artifact: Text | None = None
    package: Text | None = None

    def __post_init__(self) -> None:
        if (self.artifact is None) == (self.package is None):
            raise ValueError("a ban needs either `artifact` or `package`")


class Config(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    extends: Texts = ()
    fail_on: FailOn | None = None
    release: Annotated[int, Meta(ge=8)] | None = None
    main: Texts = ()
    baseline: Text | None = None
    severity: dict[str, Level | dict[str, Level]] = {}
    ignore: tuple[Ignore, ...] = ()
    ban: tuple[Ban, ...] = ()
    knowledge: Knowledge = Knowledge()


_TABLES: dict[str, type[Struct]] = {"ignore": Ignore, "ban": Ban, "knowledge": Knowledge, "rivals": Rivals}


class ConfigFile:
    """A file's checked contents, and the place of each key in it."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self._text = path, text
        self._offsets: dict[str, list[int]] = {}
        try:
            data = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{path}: not valid TOML: {error}") from error
        if (version := data.get("version", VERSION)) != VERSION:
            problem = f"this cpscan reads version {VERSION} of the format, not {version!r}"
            raise InputError(f"{self.place('version')}: {problem}")
        if faults := [*_unknown_keys(data, Config, ()), *_unknown_values(data)]:
            raise InputError("\n".join(f"{self.place(*key)}: {problem}" for key, problem in faults))
        try:
            self.config = convert(data, Config)
        except ValidationError as error:
            problem, _, where = str(error).partition(" - at `$.")
            key = [int(part) if part.isdigit() else part for part in re.findall(r"\w+", where)]
            problem = problem.replace("`str` matching regex '\\\\S'", "text that is not blank")
            raise InputError(f"{self.place(*key)}: {where.rstrip('`')}: {problem}") from error

    def place(self, *key: str | int) -> str:
        """`file:line`. The TOML parser keeps no positions, so each part of the key is looked for in turn."""
        at = None
        for part, index in zip(key, [*key[1:], None]):
            if isinstance(part, str):
                offsets = self._offsets_of(part)
                first = bisect_right(offsets, -1 if at is None else at)
                wanted = first + index if isinstance(index, int) and first + index < len(offsets) else first
                at = offsets[wanted] if wanted < len(offsets) else at
        return str(self.path) if at is None else f"{self.path}:{bisect_right(self._line_ends, at) + 1}"

    def _offsets_of(self, name: str) -> list[int]:
        """Where the name ends, each time that it is a key. The text is searched once, however many ignores ask."""
        if name not in self._offsets:
            pattern = rf"""(?m)(?:^|[\[{{,.])[ \t"']*{re.escape(name)}["']?[ \t]*[=\].]"""
            self._offsets[name] = [found.end() - 1 for found in re.finditer(pattern, self._uncommented)]
        return self._offsets[name]

    @cached_property
    def _uncommented(self) -> str:
        return re.sub(r"(?m)^[ \t]*#.*", "", self._text)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self._uncommented)]


def _unknown_keys(table: object, shape: type[Struct], key: Key) -> Iterator[tuple[Key, str]]:
    if isinstance(table, list):
        for index, item in enumerate(table):
            yield from _unknown_keys(item, shape, (*key, index))
    elif isinstance(table, dict):
        valid = [item.encode_name for item in structs.fields(shape)]
        for name, value in table.items():
            if name not in valid:
                misplaced = key and name in Config.__struct_fields__
                hint = f"'{name}' belongs above the first [table]" if misplaced else unknown("key", name, valid)
                yield (*key, name), hint
            elif name in _TABLES:
                yield from _unknown_keys(value, _TABLES[name], (*key, name))


def _unknown_values(data: dict[str, Any]) -> Iterator[tuple[Key, str]]:
    """Values of the wrong type are passed over here: the conversion refuses them."""
    rules = catalogue()

    def check(key: Key, what: str, value: object, valid: Any) -> Iterator[tuple[Key, str]]:
        for name in value if isinstance(value, list) else [value]:
            if isinstance(name, str) and name not in valid:
                yield key, unknown(what, name, valid)

    yield from check(("fail_on",), "level", data.get("fail_on"), get_args(FailOn))
    for index, ignore in enumerate(data["ignore"] if isinstance(data.get("ignore"), list) else ()):
        if isinstance(ignore, dict):
            yield from check(("ignore", index, "rule"), "rule", ignore.get("rule"), rules)
    for rule, levels in data["severity"].items() if isinstance(data.get("severity"), dict) else ():
        yield from check(("severity", rule), "rule", rule, rules)
        yield from check(("severity", rule), "severity", levels, get_args(Level))
        for kind, level in levels.items() if rule in rules and isinstance(levels, dict) else ():
            yield from check(("severity", rule, kind), f"kind of {rule}", kind, rules[rule].kinds)
            yield from check(("severity", rule, kind), "severity", level, get_args(Level))
            if (rule, kind) == ("broken-entry", "broken") and level != "error":
                yield ("severity", rule, kind), "an entry that cannot be read is always an error"
