"""Where a launch's code starts to run."""

from collections.abc import Iterator
from typing import NamedTuple

from cpscan.analysis.conditions.guards import SiteGuards
from cpscan.analysis.failures.suspect import AtEvent
from cpscan.analysis.frameworks.conditions import Outcome, applies
from cpscan.analysis.frameworks.container import Container
from cpscan.analysis.frameworks.loaded import starts_of_loaded
from cpscan.analysis.frameworks.resources import named_by
from cpscan.analysis.frameworks.rules import Names, Resource, shipped_rules
from cpscan.analysis.frameworks.starts import LISTED, Occasion, Start
from cpscan.analysis.helpers import Helpers
from cpscan.analysis.linking import Linking
from cpscan.core.binding import DEFINED, MISSING
from cpscan.core.classfile import STATIC
from cpscan.core.columns import NONE
from cpscan.core.hashing import hash_text, is_named, signature_of
from cpscan.core.resolution import resolve_method, select_method
from cpscan.core.steps import Event, Level
from cpscan.core.summary import ANNOTATED
from cpscan.core.uses import GuardableUses
from cpscan.formats.names import internal_name, is_under, package_of
from cpscan.loading.engine import Engine
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import PlacedEntry

_MAINS = (signature_of("main", "([Ljava/lang/String;)V"), signature_of("main", "()V"))
_LEVELS = {"sure": Level.SURE, "likely": LISTED, "guess": Level.GUESSED}
_PRODUCT_DEPTH = 3  # as in com/acme/shop


class Root(NamedTuple):
    """A class that something outside the code loads by name, and cannot do without."""

    name: str
    loader: Loader
    named_by: str  # in words
    place: PlacedEntry | None = None  # the entry whose descriptor names it
    is_main: bool = False
    after: tuple[AtEvent, ...] = ()  # as in an Occasion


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
    return roots


class EntryPoints:
    def __init__(self, linking: Linking, guards: SiteGuards) -> None:
        self._linking = linking
        self._table = linking.table
        self._summary = linking.summary
        self._engine = linking.engine
        self._guards = guards
        self.roots = named_roots(self._engine)
        own_places = [place for place in self._table.shards if place.element.own]
        own = [x for place in own_places for x in self._defined_in(place)]
        self.exist = bool(self.roots or own or self._engine.launch.loaded)
        self.places = {self._table.place_of(class_) for class_ in own}
        self.places |= {x for root in self.roots if not root.place and (x := self._engine.find(root.loader, root.name))}
        found = (self._linked(root.loader, root.name) for root in self.roots if root.is_main)
        mains = [class_ for class_ in found if class_ is not None]
        self._application = list(dict.fromkeys([*own_places, *map(self._table.place_of, mains)]))
        rules = shipped_rules()
        self.helpers = Helpers(guards)
        self.container = Container(linking, rules, self._application)
        self.components = self.container.components  # classes that a framework may call anywhere, with their levels
        self.starts = self.container.starts
        self._annotations: set[str] = set()  # on the application's classes
        if self.exist:
            self._add_application(own, mains)
            for rule in [*rules.resource, *(x for lookup in rules.lookup for x in lookup.as_resources())]:
                self._add_resources(rule)
            self.container.introspect_implementations()
            for occasion, start in starts_of_loaded(linking):
                self.places.add(self._table.place_of(start.class_))
                self.container.start(occasion, start)
            self._settle_helpers()

    def _settle_helpers(self) -> None:
        """A framework calls its callbacks, whoever else does. A helper with a fault of its own is sure to matter."""
        for method in self.container.callbacks:
            self.helpers.uses.pop(method, None)
        faulty_sites = self._linking.links.faulty_sites.values()
        self.helpers.examine({method for sites in faulty_sites for method, _, _ in sites})

    def _defined_in(self, place: PlacedEntry) -> list[int]:
        return [x for x in self._table.classes_in(place) if self._linking.binding.class_traits[x] & DEFINED]

    def _linked(self, loader: Loader, name: str) -> int | None:
        class_ = self._table.find(loader, name)
        return class_ if class_ is not None and self._linking.binding.is_linked(class_) else None

    def _add_application(self, own: list[int], mains: list[int]) -> None:
        levels = dict.fromkeys(own, Level.DIRECT)
        for main in mains:
            for class_, level in self._components_beside(main):
                levels[class_] = min(level, levels.get(class_, level))
        self.container.note_beans_of(levels)
        for class_ in self._unguarded(list(levels)):
            self._annotations |= self.container.index.anywhere_in(class_)
            self.container.add(class_, Occasion(levels[class_]))
        for main in mains:
            self._add_main(main)
        for root in self.roots:
            if not root.is_main:
                self.container.add(self._table.find(root.loader, root.name), Occasion())

    def _add_main(self, class_: int) -> None:
        hierarchy = self._linking.hierarchy
        if not hierarchy.loads(class_):
            return
        main = next((x for signature in _MAINS if (x := resolve_method(hierarchy, class_, signature)) != NONE), None)
        if main is None:
            self.container.add(class_, Occasion())  # a job or plugin that some platform calls
        elif self._summary.member_flags[main] & STATIC:
            self.container.start(Occasion(), Start(class_, (main,), "initialise"))
        else:
            self.container.start(Occasion(), Start(class_, (main,), "construct"))

    def _components_beside(self, main: int) -> Iterator[tuple[int, int]]:
        """Those in the jar of a main class, with their levels. Frameworks search the main class's package."""
        place = self._table.place_of(main)
        if place.element.own:
            return
        package = package_of(self._table.name(main))
        product = "/".join(package.split("/")[:_PRODUCT_DEPTH])
        for shard in self._table.shards[place]:
            for class_ in self._summary.classes_with(shard, ANNOTATED):
                home = package_of(self._table.name(class_))
                # The rest of the jar may be libraries that were merged into it.
                if not is_under(home, product) and self._has_its_framework(place, class_):
                    continue
                if self._linking.binding.class_traits[class_] & DEFINED and self.container.is_component(class_):
                    yield class_, Level.DIRECT if not package or is_under(home, package) else LISTED

    def _has_its_framework(self, place: PlacedEntry, class_: int) -> bool:
        annotations = self.container.index.anywhere_in(class_) & self.container.component_annotations
        return any(place.entry.has_class(internal_name(name)) for name in annotations)

    def _unguarded(self, classes: list[int]) -> list[int]:
        """Own code that other own code takes care to guard is left to be reached through those guards."""
        if not classes:
            return []
        shards = [shard for place in self._application for shard in self._table.shards[place]]
        uses = GuardableUses(self._linking.links, shards, classes)
        self.helpers.uses = uses.of_member
        left_out = [class_ for class_ in classes if self.container.condition(class_) == Outcome.FAILS]
        left_out += [class_ for class_, sites in uses.of_class.items() if self._guards.all_guarded(sites)]
        names = set(map(self._table.name, left_out))
        return [x for x in classes if not names or not _is_within(self._table.name(x), names)]

    def _add_resources(self, rule: Resource) -> None:
        if any(name == rule.unless_property for name, _ in self._engine.launch.vm.properties):
            return
        names = dict.fromkeys([self._engine.launch.application, *(place.loader for place in self._application)])
        for loader in (self._engine.loaders[name] for name in names):
            is_in_use = not rule.when or not self._annotations.isdisjoint(rule.when)
            after = () if is_in_use else tuple(x for use in rule.when for x in self._events_of(loader, use))
            if (is_in_use or after) and applies(rule, self._engine, loader):
                for name, place, resource in named_by(rule, self._engine, loader, self._application):
                    self._add_named(rule, Root(name, loader, resource, place, after=after))

    def _events_of(self, loader: Loader, use: str) -> list[AtEvent]:
        """What shows that a class, or `class#method`, is used."""
        name, _, method = use.partition("#")
        class_ = self._table.find(loader, internal_name(name))
        if class_ is None or class_ == MISSING:
            return []
        if method:
            return [AtEvent(Event.ENTER, x) for x in self._methods_named(class_, (method,))]
        return [AtEvent(Event.USE_PLATFORM if self._linking.binding.is_platform(class_) else Event.VERIFY, class_)]

    def _methods_named(self, class_: int, names: Names) -> Iterator[int]:
        """Its own, and those that it inherits."""
        hierarchy = self._linking.hierarchy
        for name in map(hash_text, names if hierarchy.loads(class_) else ()):
            for holder in hierarchy.ancestors_of(class_):
                for method in self._summary.members_of(holder):
                    signature = self._summary.member_signature[method]
                    if is_named(signature, name) and (
                        holder == class_ or select_method(hierarchy, class_, signature) == method
                    ):
                        yield method

    def _add_named(self, rule: Resource, root: Root) -> None:
        class_ = self._linked(root.loader, root.name)
        if rule.must_load and (class_ is None or self.container.condition(class_) == Outcome.HOLDS):
            self.roots.append(root)
        if class_ is None:
            return
        occasion = Occasion(_LEVELS[rule.sureness], root.after)
        if "*" in rule.calls:
            self.container.add(class_, occasion)
        else:
            self.places.add(self._table.place_of(class_))
            self.container.start(occasion, Start(class_, tuple(self._methods_named(class_, rule.calls)), "inject"))


def _is_within(name: str, classes: set[str]) -> bool:
    """Whether it is one of the classes, or nested in one."""
    while name and name not in classes:
        name = name.rpartition("$")[0]
    return bool(name)
