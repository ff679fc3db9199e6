"""What a framework does with a component: which of its methods it calls, and which further classes it takes up."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from cpscan.analysis.failures.suspect import AtEvent
from cpscan.analysis.frameworks.annotations import AnnotationIndex, Annotations, class_named
from cpscan.analysis.frameworks.conditions import Conditions, Outcome
from cpscan.analysis.frameworks.rules import Callback, Component, Import, Introspection, Rules
from cpscan.analysis.frameworks.starts import BY_DEFAULT, LISTED, UNDECIDED, Occasion, Start
from cpscan.analysis.linking import Linking
from cpscan.core.classfile import ABSTRACT, INTERFACE, PRIVATE, STATIC, SYNTHETIC, Member
from cpscan.core.columns import NONE
from cpscan.core.hashing import signature_of
from cpscan.core.resolution import select_method
from cpscan.core.steps import Event, Level
from cpscan.core.summary import CONDITIONAL, MAY_BE_GUARDED, METHOD, Use
from cpscan.formats.names import classes_in
from cpscan.loading.search_path import PlacedEntry

_PREMAINS = (
    signature_of("premain", "(Ljava/lang/String;Ljava/lang/instrument/Instrumentation;)V"),
    signature_of("premain", "(Ljava/lang/String;)V"),
)
_LEVELS = {
    Outcome.HOLDS: Level.DIRECT,
    Outcome.BY_DEFAULT: BY_DEFAULT,
    Outcome.POSSIBLE: Level.GUESSED,
    Outcome.UNKNOWN: UNDECIDED,
}


class Listing(NamedTuple):
    """A framework lists the members of a class."""

    class_: int
    method: str  # such as getDeclaredMethods
    trigger: AtEvent


def _annotations(rules: Iterable[Component | Callback | Import]) -> frozenset[str]:
    return frozenset(name for rule in rules for name in rule.annotations)


class Container:
    """`application` has the entries of the application's own code. Add their classes before any library's."""

    def __init__(self, linking: Linking, rules: Rules, application: list[PlacedEntry]) -> None:
        self._linking = linking
        self._table = linking.table
        self._summary = linking.summary
        self._application = application
        self._introspections = rules.introspection
        self.index = AnnotationIndex(linking.table)
        self._conditions = Conditions(rules.condition, linking.table, self.index, application)
        self.component_annotations = _annotations(rules.component)
        self._callback_annotations = _annotations(rules.callback)
        self._factories = _annotations(x for x in rules.callback if x.makes_bean)
        self._imports = _annotations(rules.imports)
        self._known = _annotations([*rules.component, *rules.callback, *rules.imports]) | self._conditions.annotations
        self._is_annotated = cache(self._has_known_annotation)
        self._supplied: set[str] = set()  # the types of the application's own beans
        self._added: set[tuple[int, Occasion]] = set()
        self._makers: dict[int, set[int]] = {}  # the components that make a bean of each abstract type
        self.condition = cache(self._condition)
        self.callbacks: set[int] = set()  # the methods that an annotation asks a framework to call
        self.starts: dict[Occasion, list[Start]] = {}
        self.components: dict[int, int] = {}  # each with its surest level
        self.listings: list[Listing] = []
        self.generic_methods: set[int] = set()  # those whose generic types a framework reads

    def is_component(self, class_: int) -> bool:
        return not self.component_annotations.isdisjoint(self.index.anywhere_in(class_))

    def start(self, occasion: Occasion, start: Start) -> None:
        self.starts.setdefault(occasion, []).append(start)

    def note_beans_of(self, classes: Iterable[int]) -> None:
        """The application's own beans take the place of a library's defaults."""
        for class_ in filter(self.is_component, classes):
            beans = [class_]
            for method, member, _ in self._methods_with(class_, self._factories):
                beans += self._beans_of(method, member)
            self._supplied |= {self._table.name(x) for bean in beans for x in self._lineage(bean, with_platform=True)}

    def _condition(self, class_: int) -> Outcome:
        if self._conditions.annotations.isdisjoint(self.index.anywhere_in(class_)):
            return Outcome.HOLDS
        return self._outcome(class_, self.index.of_class(class_), [])

    def _outcome(self, class_: int, annotations: Annotations, returned: list[str]) -> Outcome:
        outcome = self._conditions.of(class_, annotations, lambda x: not self._supplied.isdisjoint(x or returned))
        # The application's own code is meant to run under some setting.
        is_own = self._table.place_of(class_) in self._application
        return Outcome.HOLDS if is_own and outcome != Outcome.FAILS else outcome

    def add(self, class_: int | None, occasion: Occasion) -> None:
        """Any method of the class may be called."""
        if class_ is None or not self._linking.binding.is_linked(class_) or self.condition(class_) == Outcome.FAILS:
            return
        occasion = occasion.at_most(_LEVELS[self.condition(class_)])
        if (class_, occasion) in self._added:
            return
        self._added.add((class_, occasion))
        self.components[class_] = min(occasion.level, self.components.get(class_, Level.COUNT))
        if not self._linking.hierarchy.loads(class_):
            return
        self._start_methods(class_, self._open_methods(class_), occasion)
        self.start(occasion, Start(class_, action="construct"))
        self._introspect(class_, class_, AtEvent(Event.INITIALISE, class_))
        for holder in self._annotated_lineage(class_):
            for other in self._brought_in_by(holder):
                self.add(other, occasion.at_most(LISTED))

    def _open_methods(self, class_: int) -> list[int]:
        summary = self._summary
        premains = [x for x in map(partial(summary.declared, class_), _PREMAINS) if x != NONE]
        # An agent is called at `premain` alone.
        return premains or summary.members_with(class_, METHOD | PRIVATE | SYNTHETIC, METHOD)

    def _lineage(self, class_: int, *, with_platform: bool = False) -> list[int]:
        """The class and its supertypes."""
        if not self._linking.hierarchy.loads(class_):
            return []
        ancestors = self._linking.hierarchy.ancestors_of(class_)
        return [x for x in ancestors if with_platform or self._linking.binding.is_linked(x)]

    def _annotated_lineage(self, class_: int) -> list[int]:
        """Those in which some rule's annotation may be found. Most classes have none."""
        ancestors = self._linking.hierarchy.ancestors_of(class_) if self._linking.hierarchy.loads(class_) else []
        return list(filter(self._is_annotated, ancestors))

    def _has_known_annotation(self, class_: int) -> bool:
        return self._linking.binding.is_linked(class_) and not self._known.isdisjoint(self.index.anywhere_in(class_))

    def _methods_with(self, class_: int, wanted: frozenset[str]) -> Iterator[tuple[int, Member, Annotations]]:
        if not wanted.isdisjoint(self.index.anywhere_in(class_)):
            for method, member, annotations in self.index.of_methods(class_):
                if wanted & self.index.implied(class_, annotations):
                    yield method, member, annotations

    def _start_methods(self, class_: int, methods: list[int], occasion: Occasion) -> None:
        """Start these methods and the class's callbacks, each under its own conditions."""
        outcomes = dict.fromkeys(methods, Outcome.HOLDS)
        for holder in self._annotated_lineage(class_):
            for method, member, _ in self._methods_with(holder, self._callback_annotations):
                if self._is_inherited(class_, method, member):
                    outcomes[method] = Outcome.HOLDS
                    self.callbacks.add(method)
            for method, member, annotations in self._methods_with(holder, self._conditions.annotations):
                if method in outcomes:
                    outcomes[method] = self._outcome(holder, annotations, _returned_by(member))
            for method, member, _ in self._methods_with(holder, self._factories):
                if outcomes.get(method, Outcome.FAILS) != Outcome.FAILS:
                    self._add_beans(holder, method, member)
        for outcome in filter(set(outcomes.values()).__contains__, _LEVELS):
            called = tuple([method for method, its_outcome in outcomes.items() if its_outcome is outcome])
            self.start(occasion.at_most(_LEVELS[outcome]), Start(class_, called, "open"))

    def _is_inherited(self, class_: int, method: int, member: Member) -> bool:
        signature = self._summary.member_signature[method]
        is_bound = member.flags & (PRIVATE | STATIC) != 0 or member.name == "<init>"
        return is_bound or select_method(self._linking.hierarchy, class_, signature) == method

    def _add_beans(self, holder: int, method: int, member: Member) -> None:
        made = AtEvent(Event.ENTER, method)
        occasion = Occasion(Level.SURE, (made,))
        beans = self._beans_of(method, member)
        if len(beans) == 1 and self._summary.class_flags[beans[0]] & ABSTRACT:
            self._makers.setdefault(beans[0], set()).add(holder)
        for bean in beans:
            if (bean, occasion) not in self._added and not self._summary.class_flags[bean] & INTERFACE:
                self._added.add((bean, occasion))
                self._start_methods(bean, [], occasion)
                self._introspect(holder, bean, made)

    def introspect_implementations(self) -> None:
        """A bean of an abstract type may be any implementation that its package has, once that is created."""
        packages = self._summary.class_package
        types = set(filter(self._linking.binding.is_linked, self._makers))
        homes = {packages[x] for x in types}
        for class_ in self._linking.hierarchy.subtypes_of(types) if types else ():
            for type_ in types.intersection(self._lineage(class_)) if packages[class_] in homes else ():
                for maker in self._makers[type_] if packages[type_] == packages[class_] else ():
                    self._introspect(maker, class_, AtEvent(Event.INSTANTIATE, class_))

    def _beans_of(self, method: int, member: Member) -> list[int]:
        """The type that a method returns, and the subtypes that it is sure to create."""
        summary = self._summary
        hierarchy = self._linking.hierarchy
        loader = self._table.loader_of(summary.member_class[method])
        returned = next((self._table.find(loader, name) for name in _returned_by(member)), None)
        if returned is None or returned < 0 or not hierarchy.loads(returned):
            return []
        sure = (x for x in summary.sites_of(method) if not summary.site_position[x] & (CONDITIONAL | MAY_BE_GUARDED))
        references = (summary.site_reference[site] for site in sure)
        created = (self._linking.binding.owner(x) for x in references if summary.use_of(x) == Use.NEW)
        return [returned, *(x for x in created if x >= 0 and hierarchy.loads(x) and hierarchy.is_subtype(x, returned))]

    def _introspect(self, component: int, class_: int, trigger: AtEvent) -> None:
        """The class is the component, or a bean that it makes."""
        annotations = self.index.anywhere_in(component)
        for rule in self._introspections:
            if not annotations.isdisjoint(rule.annotations):
                self._list_members(rule, class_, trigger)

    def _list_members(self, rule: Introspection, class_: int, trigger: AtEvent) -> None:
        for holder in self._lineage(class_):
            if not self._summary.class_flags[holder] & INTERFACE:
                self.listings += (Listing(holder, listing, trigger) for listing in rule.listings)
            methods = self._methods_with(holder, frozenset(rule.generic_types_of))
            self.generic_methods |= {method for method, member, _ in methods if "Signature" in member.attributes}

    def _brought_in_by(self, class_: int) -> Iterator[int | None]:
        """The classes that its annotations import, and the components that are nested in it."""
        annotations = self.index.anywhere_in(class_)
        loader = self._table.loader_of(class_)
        if self._imports & annotations:
            yield from (self._table.find(loader, class_named(x)) for x in self.index.values(class_, self._imports))
        if self.component_annotations & annotations and not self._table.place_of(class_).element.own:
            yield from filter(self.is_component, self.index.nested_in(class_))


def _returned_by(method: Member) -> list[str]:
    return classes_in(method.descriptor.rpartition(")")[2])
