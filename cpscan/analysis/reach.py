"""Which methods the entry points reach: rapid type analysis, with the surest paths taken first."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cpscan.analysis.classes import MISSING
from cpscan.analysis.dispatch import CALLBACK, Dispatch
from cpscan.analysis.lambdas import Lambdas
from cpscan.analysis.resolution import ABSENT, Resolver, uses
from cpscan.formats.arrays import Array, rows_of, spans, where
from cpscan.formats.classfile import ABSTRACT, FINAL, INTERFACE, PRIVATE, PROTECTED, PUBLIC, STATIC
from cpscan.store.index import INITIALIZER, METHOD, Guard, Use, signatures

# A level says what lies on the surest path. Below BRANCHY it counts the branches.
SURE, BRANCHY, TESTED, CAUGHT, UNREACHED = 0, 3, 4, 5, 6
ENTRY, CONDITIONAL_ENTRY, NEVER = -1, -2, -3  # in place of a site

_CLINIT, CONSTRUCTOR = signatures([("<clinit>", "()V"), ("<init>", "()V")])
_INITIALISES = uses(Use.GET_STATIC, Use.PUT_STATIC, Use.STATIC, Use.NEW, Use.CONSTRUCT, Use.LAMBDA, Use.FOR_NAME)
_CREATES, _VIRTUAL = uses(Use.NEW, Use.CONSTRUCT, Use.LAMBDA), uses(Use.VIRTUAL, Use.INTERFACE)
_CALLS = uses(Use.VIRTUAL, Use.SPECIAL, Use.STATIC, Use.INTERFACE, Use.CONSTRUCT)
# Dispatch has a cost that grows with the classpath, so a large one takes more direct steps between two rounds of it.
_CLASSES_A_STEP = 40_000
_ROUNDS_A_GUESS = 4
_NONE = np.empty(0, np.intp)


class Edge(IntEnum):
    """How a method comes to run."""

    CALL = 0
    DISPATCH = 1
    CALLBACK = 2  # the platform may call it on an object that was created
    PROVIDER = 3  # ServiceLoader creates its class
    REFLECTION = 4


class Arrival(NamedTuple):
    """When and by what site each method, class or reference was first reached."""

    level: Array
    site: Array

    @classmethod
    def of(cls, count: int) -> "Arrival":
        return cls(np.full(count, UNREACHED, np.uint8), np.full(count, NEVER, np.int32))

    def record(self, rows: Array, sites: Array, level: int) -> Array:
        """Returns the places in `rows` of those that are new. Of several sites, the first counts."""
        fresh = where(self.level.take(rows) == UNREACHED)
        if not len(fresh):
            return fresh
        rows = rows[fresh]
        self.site[rows[::-1]] = fresh[::-1]
        first = self.site[rows] == fresh
        new: Array = fresh[first]
        self.level[rows[first]], self.site[rows[first]] = level, sites[new]
        return new


class FailedCall(NamedTuple):
    """A virtual call that selects no method that it may run."""

    receiver: int
    site: int
    selected: int
    level: int


def level_of(guards: Array, level: int) -> Array:
    """The level of sites in a method of this level."""
    by_guard = np.array([level, max(level, min(level + 1, BRANCHY)), *[max(level, TESTED)] * 6, CAUGHT], np.uint8)
    levels: Array = by_guard.take(np.minimum(guards, Guard.ANY_THROWABLE.value))
    return levels


class Reach:
    """`extend` is called whenever the work of a level runs out, and may add more: services and reflection."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver, self.hierarchy, self.table = resolver, resolver.hierarchy, resolver.table
        classes, members = len(self.table.names), len(self.table.member_class)
        self.methods, self.refs = Arrival.of(members), Arrival.of(len(resolver.use))
        self.verified, self.initialised, self.instantiated = (Arrival.of(classes) for _ in range(3))
        self.edge = np.zeros(members, np.uint8)
        self.receiver = np.zeros(members, np.int32)  # for a method that was dispatched to
        self.failed_calls: dict[tuple[int, int], FailedCall] = {}
        self.verifications: list[Array] = [_NONE]  # in order
        self.level = SURE
        self.dispatch = Dispatch(resolver)
        self.lambdas = Lambdas(resolver, self.dispatch)
        self.reflective: list[Array] = []  # references by name or class literal, for `extend` to take
        self._deferred: list[list[Array]] = [[] for _ in range(UNREACHED)]
        self._frontier: list[Array] = []
        self._followed: list[tuple[Array, Array, Array]] = []  # references, their sites, and which are virtual

    def run(self, start: Callable[["Reach"], None], extend: Callable[[], None]) -> None:
        for self.level in range(UNREACHED):
            start(self)
            self._follow(self.lambdas.hold(np.concatenate([_NONE, *self._deferred[self.level]])))
            self._exhaust(extend)
        while len(bodies := self.lambdas.release(all_the_platforms=True)):
            self._follow(bodies)
            self._exhaust(extend)

    def _exhaust(self, extend: Callable[[], None]) -> None:
        """Plain calls go first, so that a chain has a guess in it only where it must."""
        guessing, rounds = False, 0
        while True:
            self._dispatch()
            for _ in range(1 + self.table.linked // _CLASSES_A_STEP):
                self._step()
            rounds += 1
            if self.is_idle:
                self._follow(self.lambdas.release())
            if self.is_idle or (guessing and rounds % _ROUNDS_A_GUESS == 0):
                guessing = self.level >= BRANCHY
                extend()
                if self.is_idle:
                    return

    @property
    def is_idle(self) -> bool:
        return not self._frontier and not self._followed and self.dispatch.is_idle

    def enter(self, methods: Array, sites: Array, edge: Edge = Edge.CALL) -> Array:
        fresh = self.methods.record(methods, sites, self.level)
        if len(fresh):
            self._frontier.append(methods[fresh])
            self.edge[methods[fresh]] = edge
        return fresh

    def initialise(self, classes: Array, sites: Array, edge: Edge = Edge.CALL) -> None:
        while len(classes):
            linked = where((classes >= 0) & (classes < self.table.linked))
            fresh = linked[self.initialised.record(classes[linked], sites[linked], self.level)]
            if not len(fresh):
                return
            classes, sites = classes[fresh], sites[fresh]
            self._enter_declared(classes, _CLINIT, sites, edge)
            # All supertypes are verified with a class, but an interface is initialised only for default methods.
            supertypes, rows = self.hierarchy.ancestors(classes)
            new = supertypes[self.verified.record(supertypes, sites[rows], self.level)]
            self.verifications.append(new[new < self.table.linked])
            inherited = self._comes_along[supertypes] & (self.initialised.level[supertypes] == UNREACHED)
            classes, sites = supertypes[inherited], sites[rows[inherited]]

    @cached_property
    def _comes_along(self) -> Array:
        """Classes, and the interfaces that have default methods."""
        table = self.table
        comes_along: Array = table.flags & INTERFACE == 0
        members, rows = rows_of(table.member_starts, interfaces := where(~comes_along))
        comes_along[interfaces[rows[self.resolver.member_flags[members] & (METHOD | STATIC | ABSTRACT) == METHOD]]] = (
            True
        )
        comes_along[table.linked :] = False
        return comes_along

    def instantiate(self, classes: Array, sites: Array) -> None:
        classes = classes[self.instantiated.record(classes, sites, self.level)]
        classes = classes[classes < self.table.linked]
        if len(classes):
            self.dispatch.add_instances(classes)

    def create(self, classes: Array, sites: Array, edge: Edge, *, any_constructor: bool = False) -> None:
        """What reflection does: initialise, and run the constructor that takes nothing."""
        sound = self.hierarchy.loads[classes] & (classes >= 0) & (classes < self.table.linked)
        classes, sites = classes[sound], sites[sound]
        self.initialise(classes, sites, edge)
        concrete = self.table.flags[classes] & (ABSTRACT | INTERFACE) == 0
        classes, sites = classes[concrete], sites[concrete]
        self.instantiate(classes, sites)
        self._enter_declared(classes, CONSTRUCTOR, sites, edge)
        if any_constructor:
            members, owners = rows_of(self.table.member_starts, classes)
            chosen = self.resolver.member_flags[members] & (INITIALIZER | PRIVATE) == INITIALIZER
            self.enter(members[chosen], sites[owners[chosen]], edge)

    def _enter_declared(self, classes: Array, signature: int, sites: Array, edge: Edge) -> None:
        members = self.resolver.declared(classes, np.full(len(classes), signature, np.uint64))
        self.enter(members[members >= 0], sites[members >= 0], edge)

    def _step(self) -> None:
        if not self._frontier:
            return
        methods, self._frontier = np.concatenate(self._frontier), []
        index = self.table.index
        sites = spans(self.table.site_starts[methods], index.site_count[methods])
        sites = sites[self.refs.level.take(index.site_ref[sites]) == UNREACHED]
        levels = level_of(index.site_guard[sites], self.level)
        for level in {min(self.level + 1, BRANCHY), TESTED, CAUGHT}:
            if level > self.level:
                self._deferred[level].append(sites[levels == level])
        self._follow(self.lambdas.hold(sites[levels == self.level]))

    def _follow(self, sites: Array) -> None:
        if not len(sites):
            return
        resolver, table = self.resolver, self.table
        refs = table.index.site_ref[sites]
        fresh = self.refs.record(refs, sites, self.level)
        fresh = fresh[resolver.fault[refs[fresh]] == 0]
        refs, sites = refs[fresh], sites[fresh]
        use, owners, members = resolver.use[refs], resolver.owner[refs], resolver.member[refs]
        calls = _CALLS[use] & (members != ABSENT)
        virtual = calls & _VIRTUAL[use] & (resolver.member_flags[members] & (PRIVATE | FINAL) == 0)
        virtual &= table.flags[owners] & FINAL == 0
        self.enter(members[calls & ~virtual], sites[calls & ~virtual])
        if len(refs):
            self._followed.append((refs, sites, virtual))

    def _settle(self) -> None:
        """All that the references followed since the last round do, beyond a direct call."""
        resolver, table = self.resolver, self.table
        (refs, sites, virtual), self._followed = map(np.concatenate, zip(*self._followed)), []
        use, owners, members = resolver.use[refs], resolver.owner[refs], resolver.member[refs]
        self.reflective.append(refs[(use >= Use.LITERAL.value) & (owners != MISSING)])
        chosen = _INITIALISES[use] & ((use != Use.LAMBDA.value) | self._comes_along[owners])
        self.initialise(np.where(members >= 0, table.member_class[members], owners)[chosen], sites[chosen])
        chosen = _CREATES[use]
        self.instantiate(owners[chosen], sites[chosen])
        if virtual.any():
            self.dispatch.add_calls(owners[virtual], table.index.ref_signature[refs[virtual]], sites[virtual])

    def _dispatch(self) -> None:
        if self._followed:
            self._settle()
        self._follow(self.lambdas.release())
        receivers, wanted, sites = self.dispatch.new_pairs()
        if not len(receivers):
            return
        selected = self.resolver.select(receivers, wanted)
        flags = self.resolver.member_flags[np.maximum(selected, ABSENT)]
        runs, callback = (selected >= 0) & (flags & ABSTRACT == 0), sites == CALLBACK
        doubtful = where(~callback & (~runs | (flags & PUBLIC == 0)) & ~self.hierarchy.incomplete[receivers])
        by_interface = self.resolver.use[self.table.index.site_ref[sites[doubtful]]] == Use.INTERFACE.value
        for row in doubtful[by_interface | ~runs[doubtful]].tolist():
            key = int(receivers[row]), int(wanted[row])
            if not (self.table.flags[key[0]] & INTERFACE and self.lambdas.implement(*key)):
                self.failed_calls.setdefault(key, FailedCall(key[0], int(sites[row]), int(selected[row]), self.level))
        # A package-private method is not overridden from another package.
        resolved = self.resolver.member[self.table.index.site_ref[sites[rows := doubtful[runs[doubtful]]]]]
        packages = (self.table.package[self.table.member_class[x]] for x in (resolved, selected[rows]))
        apart = (self.resolver.member_flags[resolved] & (PUBLIC | PROTECTED) == 0) & (next(packages) != next(packages))
        selected[rows[apart]] = resolved[apart]
        sites = np.where(callback, self.instantiated.site[receivers], sites)
        for edge, chosen in ((Edge.DISPATCH, where(runs & ~callback)), (Edge.CALLBACK, where(runs & callback))):
            fresh = chosen[self.enter(selected[chosen], sites[chosen], edge)]
            self.receiver[selected[fresh]] = receivers[fresh]

    @cached_property
    def loaded(self) -> Array:
        """The level at which each class is loaded, once the search is over."""
        levels = self.initialised.level.copy()
        refs = where((self.refs.level < UNREACHED) & (self.resolver.owner >= 0) & (self.resolver.use != Use.NAME.value))
        np.minimum.at(levels, self.resolver.owner[refs], self.refs.level[refs])
        rows = where(levels < UNREACHED)
        ancestors, owners = self.hierarchy.ancestors(rows)
        np.minimum.at(levels, ancestors, levels[rows][owners])
        return levels

    def first_site(self, method: int, wanted: Array) -> tuple[int, int]:
        """The first of the method's sites that the mask selects, and its level."""
        level, sites = int(self.methods.level[method]), self.table.site_starts[method] + where(wanted)[:1]
        if not len(sites) or level == UNREACHED:
            return NEVER, UNREACHED
        return int(sites[0]), int(level_of(self.table.index.site_guard[sites], level)[0])

    def parents(self, method: int) -> Iterable[int]:
        """The sites that must run before the method does: its caller's, and the one that creates its receiver
        or, for a lambda, calls it."""
        site = int(self.methods.site[method])
        dispatched = self.edge[method] == Edge.DISPATCH.value
        return site, int(self.instantiated.site[self.receiver[method]]) if dispatched else self.lambdas.callers.get(
            site, NEVER
        )

    def chain(self, site: int) -> list[int]:
        """The methods from an entry point to the one that holds the site."""
        methods = []
        while site >= 0:
            methods.append(self.table.method_of(site))
            site = int(self.methods.site[methods[-1]])
        return methods[::-1]
