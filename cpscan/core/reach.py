"""What the entry points reach: rapid type analysis, with the surest ways taken first.

The steps are also the work list. What a step leads to never depends on the order in which they are taken.
"""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core.binding import OPAQUE
from cpscan.core.classfile import ABSTRACT, INTERFACE, PRIVATE
from cpscan.core.columns import NONE, Column, HashTable, Lists
from cpscan.core.dispatch import Dispatch
from cpscan.core.exposure import RUNS, Exposures, Guard, behind, without_general_handlers
from cpscan.core.hashing import pair
from cpscan.core.jdk_methods import CLASS_INITIALISER, CONSTRUCTOR, Role, role_of
from cpscan.core.links import DISPATCHES, ENTERS, INHERITED, Links
from cpscan.core.steps import Cause, Edge, Event, Level, Steps, after_branch, level_at
from cpscan.core.summary import HAS_DEFAULT_METHODS, INITIALISER, MAY_BE_GUARDED, Use


@final
class Guards:
    """The guards that have been worked out so far. Any other site counts as unguarded."""

    def __init__(self) -> None:
        self._by_site: Final = HashTable()

    def at(self, site: i64) -> i64:
        return self._by_site.get(pair(site, 0), Guard.NONE)

    def put(self, site: i64, guard: i64) -> None:
        self._by_site.put(pair(site, 0), guard)


@final
class Reach:
    """`components` marks the classes that only reflection can create."""

    def __init__(self, links: Links, guards: Guards, components: Column) -> None:
        summary = links.summary
        classes = len(links.binding.class_entry)
        self.links: Final = links
        self.steps: Final = Steps([len(summary.member_flags), classes, classes, classes, classes, classes, Role.COUNT])
        self.dispatch: Final = Dispatch(links, self.steps)
        self._summary: Final = summary
        self._binding: Final = links.binding
        self._hierarchy: Final = links.hierarchy
        self._guards: Final = guards
        self._components: Final = components
        self._followed: Final = Exposures(len(links.fault))  # by reference
        self._lambdas: Final = Lists(classes)  # that implement each interface, as steps
        self._next_step: i64 = 0
        self._later_sites: Final = [Column() for _ in range(Level.COUNT)]  # a site, then the step of its method
        self._later_steps: Final = [Column() for _ in range(Level.COUNT)]

    def begin_level(self, level: i64) -> None:
        self.steps.present_level = level
        sites = self._later_sites[level]
        for at in range(0, len(sites), 2):
            if self.steps.exposure[sites[at + 1]] & ~self._followed.of(self._summary.site_reference[sites[at]]):
                self._run_site(sites[at], sites[at + 1])
        self._later_sites[level] = Column()
        steps = self._later_steps[level]
        for at in range(len(steps)):
            if self.steps.event[steps[at]] == Event.DISPATCH:
                self.dispatch.add_call(steps[at])
            else:
                self.dispatch.call_back(steps[at])

    def methods_with(self, flag: i64) -> list[int]:
        """Those that run and have this flag."""
        flags = self._summary.member_flags
        return [x for x in range(len(flags)) if flags[x] & flag and self.steps.last(Event.ENTER, x) != NONE]

    def is_idle(self) -> bool:
        return self._next_step == len(self.steps)

    def exhaust(self) -> None:
        """Take every step of the present level."""
        steps = self.steps
        while self._next_step < len(steps):
            step = self._next_step
            self._next_step += 1
            event = steps.event[step]
            if event == Event.ENTER:
                self._run_method(step)
            elif event == Event.INITIALISE:
                self._initialise(step)
            elif event == Event.INSTANTIATE:
                self._instantiate(step)
            elif event == Event.DISPATCH and steps.present_level == Level.DIRECT:
                self._later_steps[Level.SURE].append(step)
            elif event == Event.DISPATCH:
                self.dispatch.add_call(step)
            elif event == Event.MAKE_LAMBDA:
                self._add_lambda(step)
            elif event == Event.CALL_ON:
                self._call_lambdas(step)

    def _run_method(self, step: i64) -> None:
        summary = self._summary
        method = self.steps.subject[step]
        exposure = self.steps.exposure[step]
        for site in range(summary.first_site[method], summary.first_site[method + 1]):
            if exposure & ~self._followed.of(summary.site_reference[site]):
                self._run_site(site, step)

    def _run_site(self, site: i64, parent: i64) -> None:
        summary = self._summary
        steps = self.steps
        reference = summary.site_reference[site]
        position = summary.site_position[site]
        guard = self._guards.at(site) if position & MAY_BE_GUARDED else i64(Guard.NONE)
        level = level_at(steps.level[parent], position, guard, steps.exposure[parent])
        is_lambda_body = summary.reference_use[reference] & Use.LAMBDA_BODY != 0
        if is_lambda_body:
            level = after_branch(level)  # making a lambda does not run it
        if level > steps.present_level:
            self._later_sites[level].append(site)
            self._later_sites[level].append(parent)
        elif is_lambda_body:
            # A handler around the making of a lambda does not cover its body.
            interface = self._binding.owner(summary.site_reference[site - 1])
            if self._hierarchy.loads(interface):
                steps.add(Event.MAKE_LAMBDA, interface, Cause(steps.exposure[parent], site, parent, NONE, Edge.CALL))
        else:
            self._follow(reference, behind(steps.exposure[parent], guard), site, parent, NONE)

    def _follow(self, reference: i64, exposure: i64, site: i64, parent: i64, premise: i64) -> None:
        summary = self._summary
        steps = self.steps
        if steps.present_level == Level.DEAD:
            exposure &= RUNS  # dead code exposes nothing
        followed = self._followed.of(reference)
        if not exposure & ~followed:
            return
        if not summary.reference_use[reference] & Use.LAMBDA_BODY:
            self._followed.widen(reference, followed | exposure)
        cause = Cause(exposure, site, parent, premise, Edge.CALL)
        use = summary.use_of(reference)
        if use == Use.CALLBACK:
            given = self._binding.platform_class(summary.reference_signature[reference])
            if given >= 0:
                steps.mark(Event.CALL_ON, given, cause)
            return
        owner = self._binding.owner(reference)
        if owner < 0 or self.links.is_broken(reference):
            return
        if use >= Use.LITERAL or self._components[owner]:
            steps.add(Event.NAME_CLASS, reference, cause)
        if self._binding.is_platform(owner):
            steps.mark(Event.USE_PLATFORM, owner, cause)
            if use <= Use.CONSTRUCT and role_of(summary.reference_signature[reference]) != Role.NONE:
                steps.mark(Event.USE_ROLE, role_of(summary.reference_signature[reference]), cause)
        if use <= Use.CONSTRUCT and self.links.member[reference] != NONE:
            self._use_member(reference, owner, use, cause)
        if use == Use.NEW or use == Use.CONSTRUCT or use == Use.LAMBDA:
            self._create(owner, cause)
        elif use == Use.FOR_NAME or use == Use.ENUM_LITERAL:
            self.initialise(owner, cause)

    def _use_member(self, reference: i64, owner: i64, use: i64, cause: Cause) -> None:
        member = self.links.member[reference]
        effects = self.links.effects[reference]
        if use <= Use.PUT_STATIC or use == Use.STATIC:
            self.initialise(self._summary.member_class[member] if effects & INHERITED else owner, cause)
        if effects & DISPATCHES:
            self.steps.mark(Event.CALL_ON, owner, cause)
            self.dispatch.note_call(reference, cause)
        if effects & ENTERS:
            self.steps.mark(Event.ENTER, member, cause)

    def enter(self, method: i64, cause: Cause) -> None:
        if self._summary.has_sites(method):
            self.steps.mark(Event.ENTER, method, cause)

    def initialise(self, class_: i64, cause: Cause) -> None:
        if self._binding.is_linked(class_):
            self.steps.mark(Event.INITIALISE, class_, cause)

    def _create(self, class_: i64, cause: Cause) -> None:
        """For a lambda, the class is its interface."""
        if self._binding.is_linked(class_):
            if self._is_initialised_with_subtypes(class_):
                self.initialise(class_, cause)
            self.steps.mark(Event.INSTANTIATE, class_, cause)

    def construct(self, class_: i64, cause: Cause, any_constructor: bool) -> None:
        """What reflection does to create an object: by default, with the constructor that takes nothing."""
        summary = self._summary
        if not self._binding.is_linked(class_) or not self._hierarchy.loads(class_):
            return
        self.initialise(class_, cause)
        if summary.class_flags[class_] & (ABSTRACT | INTERFACE):
            return
        self._create(class_, cause)
        for method in range(summary.first_member[class_], summary.first_member[class_ + 1]):
            is_open = summary.member_flags[method] & (INITIALISER | PRIVATE) == INITIALISER
            if summary.member_signature[method] == CONSTRUCTOR or (any_constructor and is_open):
                self.enter(method, cause)

    def _is_initialised_with_subtypes(self, class_: i64) -> bool:
        """An interface is so only if it has default methods (JVMS 5.5)."""
        return self._summary.class_flags[class_] & (INTERFACE | HAS_DEFAULT_METHODS) != INTERFACE

    def _initialise(self, step: i64) -> None:
        hierarchy = self._hierarchy
        class_ = self.steps.subject[step]
        cause = self.steps.cause_of(step)
        initialiser = self._summary.declared(class_, CLASS_INITIALISER)
        if initialiser != NONE:
            self.enter(initialiser, cause)
        for row in range(hierarchy.first_ancestor[class_], hierarchy.end_ancestor[class_]):
            ancestor = hierarchy.ancestors[row]
            if self._binding.is_linked(ancestor):
                self.steps.mark(Event.VERIFY, ancestor, cause)
                if self._is_initialised_with_subtypes(ancestor):
                    self.initialise(ancestor, cause)

    def _instantiate(self, step: i64) -> None:
        self.dispatch.add_instance(step)
        level = after_branch(self.steps.present_level)  # the platform need not call back
        if level == self.steps.present_level:
            self.dispatch.call_back(step)
        else:
            self._later_steps[level].append(step)

    def _add_lambda(self, lambda_: i64) -> None:
        """Its body waits for a call on its interface, or for the platform to be given one."""
        hierarchy = self._hierarchy
        steps = self.steps
        interface = steps.subject[lambda_]
        for row in range(hierarchy.first_ancestor[interface], hierarchy.end_ancestor[interface]):
            supertype = hierarchy.ancestors[row]
            if supertype == hierarchy.superclass[interface]:
                continue  # Object
            if self._binding.class_traits[supertype] & OPAQUE:
                self.run_lambda(lambda_, NONE)
            elif self._summary.first_member[supertype] < self._summary.first_member[supertype + 1]:
                self._lambdas.add(supertype, lambda_)
                call = steps.last(Event.CALL_ON, supertype)
                while call != NONE:
                    if call < self._next_step:  # a later one will find the lambda by itself
                        self.run_lambda(lambda_, call)
                    call = steps.earlier(call)

    def _call_lambdas(self, call: i64) -> None:
        link = self._lambdas.first(self.steps.subject[call])
        while link != NONE:
            self.run_lambda(self._lambdas.value(link), call)
            link = self._lambdas.next(link)

    def run_lambda(self, lambda_: i64, call: i64) -> None:
        steps = self.steps
        site = steps.site[lambda_]
        exposure = steps.exposure[lambda_]
        if call != NONE:
            exposure &= without_general_handlers(steps.exposure[call])
        self._follow(self._summary.site_reference[site], exposure, site, steps.parent[lambda_], call)
