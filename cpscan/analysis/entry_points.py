"""Where a launch's code starts to run."""

import re
from typing import NamedTuple

from cpscan.analysis.conditions.guards import SiteGuards
from cpscan.analysis.frameworks import Condition, annotations_of, condition_of, imported_by, spring_classes
from cpscan.analysis.linking import Linking
from cpscan.core.binding import DEFINED, MISSING
from cpscan.core.classfile import PRIVATE, SYNTHETIC
from cpscan.core.columns import NONE
from cpscan.core.exposure import UNGUARDED, Guard, behind
from cpscan.core.hashing import signature_of
from cpscan.core.reach import Reach
from cpscan.core.resolution import resolve_method
from cpscan.core.steps import Cause, Edge, Level
from cpscan.core.summary import ANNOTATED, METHOD
from cpscan.core.uses import GuardableUses
from cpscan.formats.names import internal_name, package_of
from cpscan.loading.engine import Engine
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import Place

_ARGUMENTS = "Ljava/lang/String;"
_MAINS = (signature_of("main", f"([{_ARGUMENTS})V"), signature_of("main", "()V"))
_PREMAINS = (
    signature_of("premain", f"({_ARGUMENTS}Ljava/lang/instrument/Instrumentation;)V"),
    signature_of("premain", f"({_ARGUMENTS})V"),
)
_CONDITION = re.compile("/Conditional|/Profile$")
_BOOT = "org/springframework/boot/SpringApplication"
# What a library lists for a framework may never be used, and what it lists under a condition is only a guess.
LISTED = Level.SURE + 3
UNDECIDED = Level.GUESSED


class Root(NamedTuple):
    """A class that something outside the code loads by name."""

    name: str
    loader: Loader
    named_by: str  # in words
    place: Place | None = None  # the entry whose descriptor names it
    is_main: bool = False
    level: int = Level.DIRECT


def named_roots(engine: Engine) -> list[Root]:
    roots = []
    own = [place for place in engine.places if place.element.own]
    for loader in engine.loaders.values():
        roots += [Root(internal_name(x), loader, "the launch", is_main=True) for x in loader.spec.main]
        roots += [Root(internal_name(x), loader, "the launch") for x in loader.spec.components]
        classes = next((place for place in own if place.loader == loader.name), None)
        roots += [Root(internal_name(x), loader, "web.xml", classes) for x in loader.spec.web_classes]
    module = engine.layer.modules.get(engine.launch.vm.main_module or "") if engine.layer else None
    if module and module.descriptor.main_class and not any(root.is_main for root in roots):
        roots.append(Root(module.descriptor.main_class, engine.loader("app"), "the main module", is_main=True))
    if roots or any(place.entry.classes for place in own):
        under_boot = {name for name, loader in engine.loaders.items() if engine.find(loader, _BOOT)}
        for place in (x for x in engine.places if x.element.own or x.loader in under_boot):
            level = Level.DIRECT if place.element.own else LISTED
            loader = engine.loaders[place.loader]
            roots += [Root(x, loader, "Spring's descriptors", place, level=level) for x in spring_classes(place.entry)]
    return roots


class EntryPoints:
    def __init__(self, linking: Linking, guards: SiteGuards) -> None:
        self._linking = linking
        self._table = linking.table
        self._summary = linking.summary
        self._engine = linking.engine
        self._guards = guards
        self.roots = [root for root in named_roots(self._engine) if self._applies(root)]
        own_places = [place for place in self._table.shards if place.element.own]
        traits = linking.binding.class_traits
        own = [x for place in own_places for x in self._table.classes_in(place) if traits[x] & DEFINED]
        self.exist = bool(self.roots or own)
        self.places = {self._table.place_of(class_) for class_ in own}
        self.places |= {x for root in self.roots if not root.place and (x := self._engine.find(root.loader, root.name))}
        self.components: dict[int, int] = {}  # classes that a framework may call anywhere, each with its level
        self._method_levels: dict[int, int | None] = {}  # where a method's differs from its class's; None: not called
        self._add_own(own, own_places)
        for root in self.roots:
            if not root.is_main:
                self._add(self._table.find(root.loader, root.name), root.level, with_nested=root.place is not None)

    def _applies(self, root: Root) -> bool:
        class_ = self._table.find(root.loader, root.name)
        return class_ is None or class_ == MISSING or self._condition(class_) != Condition.FAILS

    def _condition(self, class_: int) -> Condition:
        file = self._table.file(class_) if self._summary.class_flags[class_] & ANNOTATED else None
        if file is None:
            return Condition.HOLDS
        return condition_of(annotations_of(file, file.attributes), self._engine, self._table.loader_of(class_))

    def _add_own(self, own: list[int], places: list[Place]) -> None:
        """Own code that other own code takes care to guard is left to be reached through those guards."""
        shards = [shard for place in places for shard in self._table.shards[place]]
        uses = GuardableUses(self._linking.links, shards, own)
        self._method_levels |= {x: None for x, sites in uses.of_member.items() if self._guards.all_guarded(sites)}
        conditional = [class_ for class_ in own if self._mentions_a_condition(class_)]
        left_out = [class_ for class_ in conditional if self._condition(class_) == Condition.FAILS]
        left_out += [class_ for class_, sites in uses.of_class.items() if self._guards.all_guarded(sites)]
        names = set(map(self._table.name, left_out))
        self.components = {x: Level.DIRECT for x in own if not names or not _is_within(self._table.name(x), names)}
        for class_ in conditional:
            self._check_methods(class_)

    def _mentions_a_condition(self, class_: int) -> bool:
        summary = self._summary
        rows = range(summary.first_mention[class_], summary.first_mention[class_ + 1])
        is_annotated = summary.class_flags[class_] & ANNOTATED != 0
        return is_annotated and any(_CONDITION.search(summary.type_name(summary.mentions[row])) for row in rows)

    def _add(self, class_: int | None, level: int, *, with_nested: bool) -> None:
        if class_ is None or not self._linking.binding.is_linked(class_) or class_ in self.components:
            return
        condition = self._condition(class_)
        if condition == Condition.FAILS:
            return
        if condition == Condition.UNKNOWN and level != Level.DIRECT:
            level = UNDECIDED
        self.components[class_] = level
        self._check_methods(class_)
        file = self._table.file(class_)
        if file and with_nested and (annotations := annotations_of(file, file.attributes)):
            siblings = self._table.place_of(class_).entry.packages[package_of(file.name)]
            nested = [x for x in siblings if x.rpartition("$")[0] == file.name and not x[-1].isdigit()]
            for name in nested + imported_by(annotations):
                self._add(self._table.find(self._table.loader_of(class_), name), max(level, LISTED), with_nested=True)

    def _check_methods(self, class_: int) -> None:
        file = self._table.file(class_) if self._mentions_a_condition(class_) else None
        for method in file.methods if file else ():
            assert file
            number = self._summary.first_member[class_] + method.number
            condition = condition_of(
                annotations_of(file, method.attributes), self._engine, self._table.loader_of(class_)
            )
            if condition == Condition.FAILS:
                self._method_levels[number] = None
            elif condition == Condition.UNKNOWN and not self._table.place_of(class_).element.own:
                self._method_levels[number] = UNDECIDED

    def enter(self, reach: Reach, level: int) -> None:
        """Start the entry points of this level."""
        # A condition that cannot be decided may well be there to keep the code from failing.
        cause = Cause(
            behind(UNGUARDED, Guard.GENERAL) if level == UNDECIDED else UNGUARDED, NONE, NONE, NONE, Edge.CALL
        )
        classes = [class_ for class_, own_level in self.components.items() if own_level == level]
        for root in self.roots if level == Level.DIRECT else ():
            class_ = self._table.find(root.loader, root.name)
            if root.is_main and class_ is not None and self._linking.hierarchy.loads(class_):
                mains = (resolve_method(self._linking.hierarchy, class_, signature) for signature in _MAINS)
                if (main := next((method for method in mains if method != NONE), None)) is None:
                    classes.append(class_)  # a job or plugin that some platform calls
                else:
                    reach.enter(main, cause)
                    reach.initialise(class_, cause)
        for class_ in filter(self._linking.hierarchy.loads, classes):
            for method in self._callable_methods(class_):
                if self._method_levels.get(method, level) == level:
                    reach.enter(method, cause)
            reach.construct(class_, cause, False)
        for method, own_level in self._method_levels.items():
            if own_level == level and self._linking.hierarchy.loads(self._summary.member_class[method]):
                reach.enter(method, cause)

    def _callable_methods(self, class_: int) -> list[int]:
        summary = self._summary
        premains = [x for x in (summary.declared(class_, signature) for signature in _PREMAINS) if x != NONE]
        # An agent is called at `premain` alone.
        return premains or summary.members_with(class_, METHOD | PRIVATE | SYNTHETIC, METHOD)


def _is_within(name: str, classes: set[str]) -> bool:
    """Whether it is one of the classes, or nested in one."""
    while name and name not in classes:
        name = name.rpartition("$")[0]
    return bool(name)
