"""Whether a framework will use a class or a method, as far as the classpath tells."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache, partial

from cpscan.analysis.class_table import ClassTable
from cpscan.analysis.frameworks.annotations import AnnotationIndex, Annotations, Elements, class_named
from cpscan.analysis.frameworks.rules import Condition, ForSomeLaunches, Names
from cpscan.analysis.frameworks.settings import Settings
from cpscan.formats.names import binary_name, internal_name
from cpscan.loading.engine import Engine
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import PlacedEntry

_TRUE = "00000001"
_BOOLEANS = {_TRUE: "true", "00000000": "false"}


class Outcome(IntEnum):
    """Of several conditions, the highest counts."""

    HOLDS = 0
    BY_DEFAULT = 1  # it holds, unless a setting or a bean that cannot be seen says otherwise
    POSSIBLE = 2  # it depends on which other beans there are, and is not there to keep the code from failing
    UNKNOWN = 3
    FAILS = 4


_OPPOSITES = {Outcome.HOLDS: Outcome.FAILS, Outcome.FAILS: Outcome.HOLDS}
_OUTCOMES = {
    "holds": Outcome.HOLDS,
    "holds-by-default": Outcome.BY_DEFAULT,
    "may-hold": Outcome.POSSIBLE,
    "unknown": Outcome.UNKNOWN,
    "fails": Outcome.FAILS,
}


def applies(rule: ForSomeLaunches, engine: Engine, loader: Loader) -> bool:
    def is_there(name: str) -> bool:
        return engine.find(loader, internal_name(name)) is not None

    return all(map(is_there, rule.present)) and not any(map(is_there, rule.absent))


class Conditions:
    """`application` has the entries of the application's own code."""

    def __init__(
        self, rules: tuple[Condition, ...], table: ClassTable, index: AnnotationIndex, application: list[PlacedEntry]
    ) -> None:
        self._rules = rules
        self._table = table
        self._index = index
        self._settings = cache(partial(Settings, table.engine.launch, application))
        self._being_combined: set[int] = set()  # a class may name itself
        self.annotations = frozenset(name for rule in rules for name in rule.annotations)

    def of(self, class_: int, annotations: Annotations, is_replaced: Callable[[list[str]], bool]) -> Outcome:
        """`is_replaced` tells if the application has a bean of one of these types, or of the type at hand."""
        outcomes = (self._of_one(class_, name, elements, is_replaced) for name, elements in annotations.items())
        return max(outcomes, default=Outcome.HOLDS)

    def _of_one(self, class_: int, name: str, elements: Elements, is_replaced: Callable[[list[str]], bool]) -> Outcome:
        engine = self._table.engine
        loader = self._table.loader_of(class_)
        rules = (x for x in self._rules if name in x.annotations and _has(elements, x.having))
        rule = next((x for x in rules if applies(x, engine, loader)), None)
        if rule is None:
            is_a_condition = self.annotations & self._index.implied(class_, [name])
            return Outcome.UNKNOWN if is_a_condition else Outcome.HOLDS
        if not all(engine.find(loader, x, assume=False) for x in _classes(elements, rule.needs_classes)):
            return Outcome.FAILS
        if any(engine.find(loader, x, assume=False) for x in _classes(elements, rule.shuns_classes)):
            return Outcome.FAILS
        if rule.otherwise == "holds-unless-replaced":
            return Outcome.UNKNOWN if is_replaced(_classes(elements, ("value", "type"))) else Outcome.BY_DEFAULT
        if rule.otherwise == "property":
            return _of_properties(elements, self._settings(rule.settings))
        if rule.combining:
            named = (self._table.find(loader, x) for x in _classes(elements, ("value",)))
            return max((self._of_combination(x, rule) for x in named), default=Outcome.UNKNOWN)
        return _OUTCOMES[rule.otherwise]

    def _of_combination(self, class_: int | None, rule: Condition) -> Outcome:
        if class_ is None or class_ < 0 or class_ in self._being_combined or (file := self._table.file(class_)) is None:
            return Outcome.UNKNOWN
        how = rule.combining.get(binary_name(file.superclass or ""))
        if how is None or self._index.of_methods(class_):
            return Outcome.UNKNOWN
        self._being_combined.add(class_)
        parts = (self._index.of_class(x) for x in self._index.nested_in(class_))
        outcomes = [self.of(class_, annotations, lambda _: True) for annotations in parts if annotations]
        self._being_combined.remove(class_)
        if how == "all":
            return max(outcomes, default=Outcome.UNKNOWN)
        best = min(outcomes, default=Outcome.UNKNOWN)
        return best if how == "any" else _OPPOSITES.get(best, Outcome.UNKNOWN)


def _of_properties(elements: Elements, settings: Settings) -> Outcome:
    prefix = "".join(elements.get("prefix", ()))
    names = [
        f"{prefix.rstrip('.')}.{name}".lstrip(".") for name in (*elements.get("name", ()), *elements.get("value", ()))
    ]
    return max((_of_property(name, elements, settings) for name in names), default=Outcome.UNKNOWN)


def _of_property(name: str, elements: Elements, settings: Settings) -> Outcome:
    value = settings.value(name)
    if value is None:
        holds_unset = elements.get("matchIfMissing") == [_TRUE] and not settings.may_set(name)
        return Outcome.BY_DEFAULT if holds_unset else Outcome.UNKNOWN
    wanted = "".join(elements.get("havingValue", ())).lower()
    matches = value.lower() == _BOOLEANS.get(wanted, wanted) if wanted else value.lower() != "false"
    return Outcome.HOLDS if matches else Outcome.FAILS


def _has(elements: Elements, value: str) -> bool:
    return not value or any(value in values for values in elements.values())


def _classes(elements: Elements, names: Names) -> list[str]:
    return [class_named(value) for name in names for value in elements.get(name, ())]
