"""The rules and their kinds."""

import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from msgspec import convert

from cpscan.model.errors import InputError
from cpscan.model.verdict import KindInfo, Level, RuleInfo, RuleText


class Rule(RuleText, frozen=True, kw_only=True):
    kinds: dict[str, str]


@cache
def catalogue() -> dict[str, Rule]:
    data = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8"))
    return {rule.id: rule for rule in convert(data["rule"], list[Rule])}


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """The refusal of a name, with the nearest valid one."""
    names = list(valid)
    if close := get_close_matches(name.lower(), names, n=1, cutoff=0.5):
        return f"unknown {what} '{name}'; did you mean '{close[0]}'?"
    return f"unknown {what} '{name}'; the valid ones are {', '.join(names)}"


def rule_named(name: str) -> Rule:
    if name not in catalogue():
        raise InputError(unknown("rule", name, catalogue()))
    return catalogue()[name]


def described(name: str, levels: Mapping[tuple[str, str], Level]) -> RuleInfo:
    rule = rule_named(name)
    kinds = tuple(KindInfo(kind, levels[name, kind], when) for kind, when in rule.kinds.items())
    return RuleInfo(
        id=name, summary=rule.summary, what=rule.what, why=rule.why, example=rule.example, fix=rule.fix, kinds=kinds
    )
