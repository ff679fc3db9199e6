"""Where a launch's code starts to run."""

import re
from typing import NamedTuple

import numpy as np

from cpscan.analysis.classes import MISSING
from cpscan.analysis.frameworks import Condition, annotations_of, condition_of, imported_by, spring_classes, web_classes
from cpscan.analysis.reach import BRANCHY, CONDITIONAL_ENTRY, ENTRY, SURE, TESTED, Edge, Reach
from cpscan.analysis.resolution import Resolver
from cpscan.formats.arrays import Array, rows_of, where
from cpscan.formats.classfile import PRIVATE, SYNTHETIC
from cpscan.formats.names import internal_name
from cpscan.loading.engine import Engine
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import Place
from cpscan.store.index import METHOD, Guard, Use, signatures

_ARGUMENTS, _INSTRUMENTATION = "Ljava/lang/String;", "Ljava/lang/instrument/Instrumentation;"
_MAINS = signatures([("main", f"([{_ARGUMENTS})V"), ("main", "()V")])
_PREMAINS = signatures([("premain", f"({_ARGUMENTS}{_INSTRUMENTATION})V"), ("premain", f"({_ARGUMENTS})V")])
_CONDITION = re.compile("/Conditional|/Profile$")
_BOOT = "org/springframework/boot/SpringApplication"


class Root(NamedTuple):
    """A class that something outside the code loads by name."""

    name: str
    loader: Loader
    named_by: str  # in words
    place: Place | None = None  # the entry whose descriptor names it
    is_main: bool = False
    level: int = SURE


def named_roots(engine: Engine) -> list[Root]:
    roots = []
    for loader in engine.loaders.values():
        roots += [Root(internal_name(x), loader, "the launch", is_main=True) for x in loader.spec.main]
        roots += [Root(internal_name(x), loader, "the launch") for x in loader.spec.components]
    module = engine.layer.modules.get(engine.launch.vm.main_module or "") if engine.layer else None
    if module and module.descriptor.main_class and not any(root.is_main for root in roots):
        roots.append(Root(module.descriptor.main_class, engine.loader("app"), "the main module", is_main=True))
    own = [place for place in engine.places if place.element.own]
    for place in own:
        roots += [Root(name, engine.loaders[place.loader], "web.xml", place) for name in web_classes(place.entry)]
    if roots or any(place.entry.classes for place in own):
        for place in engine.places:
            loader = engine.loaders[place.loader]
            if place.element.own or engine.find(loader, _BOOT):
                level = SURE if place.element.own else BRANCHY
                roots += [
                    Root(x, loader, "Spring's descriptors", place, level=level) for x in spring_classes(place.entry)
                ]
    return roots


def locally_guarded(resolver: Resolver, sites: Array) -> tuple[Array, Array]:
    """The classes and the methods that these sites use only behind a test or a handler."""
    table, index = resolver.table, resolver.table.index
    refs = index.site_ref[sites]
    guarded = index.site_guard[sites] >= Guard.TESTED.value
    owners, members = resolver.owner[refs], resolver.member[refs]
    outside = (owners != table.member_class[table.methods_of(sites)]) & (resolver.use[refs] < Use.NAME.value)
    masks = []
    for targets, counts, size in (
        (owners, outside, len(table.names)),
        (members, members >= 0, len(table.member_class)),
    ):
        mask = np.zeros(size + 1, bool)
        mask[targets[counts & guarded]] = True
        mask[targets[counts & ~guarded]] = False
        masks.append(mask[:-1])
    return masks[0], masks[1]


class EntryPoints:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self._table, self._engine = resolver, resolver.table, resolver.table.engine
        table = self._table
        self.roots = [root for root in named_roots(self._engine) if self._applies(root)]
        own = np.array([place.element.own for place in table.places], bool)[table.place] & table.live
        own[table.linked :] = False
        self.exist = bool(self.roots) or bool(own.any())
        self.places = {table.places[number] for number in np.unique(table.place[own]).tolist()}
        self.places |= {x for root in self.roots if not root.place and (x := self._engine.find(root.loader, root.name))}
        # Classes that a framework may call anywhere, each with its level.
        self.components: dict[int, int] = {}
        self._skipped: list[int] = []
        self._unsure: list[int] = []
        self._add_own(own)
        for root in self.roots:
            if not root.is_main:
                self._add(table.find(root.loader, root.name), root.level, nested=root.place is not None)

    def _applies(self, root: Root) -> bool:
        row = self._table.find(root.loader, root.name)
        return row is None or row == MISSING or self._condition(row) != Condition.FAILS

    def _condition(self, row: int) -> Condition:
        file = self._table.file(row)
        return (
            condition_of(annotations_of(file, file.attributes), self._engine, self._table.loader_of(row))
            if file
            else Condition.HOLDS
        )

    def _add_own(self, own: Array) -> None:
        """Own code that other own code takes care to guard is left to be reached through those guards."""
        table = self._table
        if not own.any():
            return
        members, _ = rows_of(table.member_starts, where(own))
        classes, methods = locally_guarded(self._resolver, rows_of(table.site_starts, members)[0])
        self._skipped += where(methods).tolist()
        types, users = table.mentions(rows := where(own))
        conditions = [x for x in set(types.tolist()) if _CONDITION.search(table.index.types[x])]
        conditional = sorted(set(rows[users[np.isin(types, conditions)]].tolist()))
        left_out = [row for row in conditional if self._condition(row) == Condition.FAILS] + where(
            own & classes
        ).tolist()
        prefixes = tuple(f"{table.names[row]}$" for row in left_out)
        self.components = {row: SURE for row in rows.tolist() if not f"{table.names[row]}$".startswith(prefixes)}
        for row in conditional:
            self._check_methods(row)

    def _add(self, row: int | None, level: int, *, nested: bool) -> None:
        table = self._table
        if row is None or not 0 <= row < table.linked or row in self.components:
            return
        condition, file = self._condition(row), table.file(row)
        if condition == Condition.FAILS:
            return
        self.components[row] = level = TESTED if condition == Condition.UNKNOWN and level else level
        self._check_methods(row)
        if file and nested and file.attributes.get("RuntimeVisibleAnnotations"):
            siblings = table.place_of(row).entry.packages[file.name.rpartition("/")[0]]
            inner = [x for x in siblings if x.rpartition("$")[0] == file.name and not x[-1].isdigit()]
            for name in inner + imported_by(annotations_of(file, file.attributes)):
                self._add(table.find(table.loader_of(row), name), max(level, BRANCHY), nested=True)

    def _check_methods(self, row: int) -> None:
        table, file = self._table, self._table.file(row)
        for number, method in enumerate(file.methods, table.member_starts[row] + len(file.fields)) if file else ():
            assert file
            condition = condition_of(annotations_of(file, method.attributes), self._engine, table.loader_of(row))
            if condition != Condition.HOLDS and (condition == Condition.FAILS or not table.place_of(row).element.own):
                (self._skipped if condition == Condition.FAILS else self._unsure).append(number)

    def main_method(self, row: int) -> int | None:
        found = self._resolver.resolve(np.full(len(_MAINS), row), _MAINS, np.zeros(len(_MAINS), bool))
        return int(found[found >= 0][0]) if (found >= 0).any() else None

    def enter(self, reach: Reach) -> None:
        """Start the entry points of the level that `reach` is at."""
        table, resolver = self._table, self._resolver
        origin = CONDITIONAL_ENTRY if reach.level == TESTED else ENTRY
        rows = [row for row, level in self.components.items() if level == reach.level]
        for root in self.roots if reach.level == SURE else ():
            row = table.find(root.loader, root.name)
            if root.is_main and row is not None and row >= 0 and reach.hierarchy.loads[row]:
                if (main := self.main_method(row)) is None:
                    rows.append(row)  # a job or plugin that some platform calls
                else:
                    reach.enter(np.array([main]), np.array([ENTRY]))
                    reach.initialise(np.array([row]), np.array([ENTRY]))
        classes = np.array(rows, np.intp)
        classes = classes[reach.hierarchy.loads[classes]]
        members, owners = rows_of(table.member_starts, classes)
        # An agent is called at `premain` alone.
        premain = np.isin(table.index.signature[members], _PREMAINS)
        agent = np.isin(owners, owners[premain])
        callable_ = resolver.member_flags[members] & (METHOD | PRIVATE | SYNTHETIC) == METHOD
        members = members[np.where(agent, premain, callable_) & ~np.isin(members, self._skipped + self._unsure)]
        if reach.level == TESTED:
            unsure = np.array(self._unsure, np.intp)
            members = np.append(members, unsure[reach.hierarchy.loads[table.member_class[unsure]]])
        reach.enter(members, np.full(len(members), origin))
        reach.create(classes, np.full(len(classes), origin), Edge.CALL)
