"""Whether a framework will use a class or a method, as far as the classpath tells."""

import re
from collections.abc import Callable
from enum import IntEnum
from functools import cache

from cpscan.analysis.class_table import ClassTable
from cpscan.analysis.frameworks.annotations import AnnotationIndex, Annotations, Elements, class_named
from cpscan.analysis.frameworks.rules import Condition, ForSomeLaunches, Names
from cpscan.formats.names import internal_name
from cpscan.loading.engine import Engine
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import Place
from cpscan.model.globs import any_of

_TRUE = ["00000001"]


class Outcome(IntEnum):
    """Of several conditions, the highest counts."""

    HOLDS = 0
    BY_DEFAULT = 1  # it holds, unless a setting or a bean that cannot be seen says otherwise
    UNKNOWN = 2
    FAILS = 3


def applies(rule: ForSomeLaunches, engine: Engine, loader: Loader) -> bool:
    def is_there(name: str) -> bool:
        return engine.find(loader, internal_name(name)) is not None

    return all(map(is_there, rule.present)) and not any(map(is_there, rule.absent))


class Conditions:
    """`application` has the entries of the application's own code."""

    def __init__(
        self, rules: tuple[Condition, ...], table: ClassTable, index: AnnotationIndex, application: list[Place]
    ) -> None:
        self._rules = rules
        self._table = table
        self._index = index
        self._application = application
        self._settings = cache(self._words_in)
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
        if rule.otherwise == "holds-unless-set":
            return Outcome.UNKNOWN if self._may_be_set(elements, rule.settings) else Outcome.BY_DEFAULT
        return Outcome[rule.otherwise.upper()]

    def _may_be_set(self, elements: Elements, settings: Names) -> bool:
        """YAML spreads a property's name over lines, so it is enough that all its words are there."""
        prefix = "".join(elements.get("prefix", ()))
        names = [*elements.get("name", ()), *elements.get("value", ())]
        return any(_words(f"{prefix}.{name}") <= self._settings(settings) for name in names)

    def _words_in(self, settings: Names) -> set[str]:
        texts = [name for name, _ in self._table.engine.launch.vm.properties]
        for place in self._application:
            files = filter(any_of(settings).match, place.entry.resources)
            texts += (place.entry.read_resource(name).decode(errors="replace") for name in files)
        return _words(" ".join(texts))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", re.sub(r"[-\0]", "", text.lower())))


def _has(elements: Elements, value: str) -> bool:
    return not value or elements.get(value) == _TRUE or any(value in values for values in elements.values())


def _classes(elements: Elements, names: Names) -> list[str]:
    return [class_named(value) for name in names for value in elements.get(name, ())]
