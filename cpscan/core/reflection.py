"""What reflection adds to the reach: service providers, classes that constants name, and injected components.

A name counts only once the program is seen to use the reflection that would act on it.
"""

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from cpscan.core.classfile import PUBLIC
from cpscan.core.columns import NONE, Column, HashTable
from cpscan.core.components import Components
from cpscan.core.exposure import RUNS
from cpscan.core.hashing import pair
from cpscan.core.jdk_methods import CONSTRUCTOR, Role
from cpscan.core.reach import Reach
from cpscan.core.steps import Cause, Edge, Event, Level
from cpscan.core.summary import FINDS_MEMBERS, METHOD, Use
from cpscan.core.uses import calls_role


def _name_key(user: i64, hash_: i64) -> i64:
    """The upper half of a member's hash is that of its name."""
    return pair(user, hash_ >> 32)


@final
class Reflection:
    """`providers` gives the classes that a user class finds for a service, by the hash of the service's name.

    `platform_providers` has, by the hash of a JDK package, the providers that the JDK looks up once it is used.
    """

    def __init__(
        self,
        reach: Reach,
        components: Components,
        providers: Callable[[int, int], list[int]],
        services: set[int],
        platform_providers: dict[int, list[int]],
    ) -> None:
        self._reach: Final = reach
        self._steps: Final = reach.steps
        self._links: Final = reach.links
        self._summary: Final = reach.links.summary
        self._binding: Final = reach.links.binding
        self._components: Final = components
        self._providers: Final = providers
        self._services: Final = services
        self._platform_providers: Final = platform_providers
        self._next_sure: i64 = 0
        self._next_guess: i64 = 0
        self._role_steps: Final = Column(Role.COUNT, NONE)
        self._strings: Final = HashTable()  # of the classes in `_noted`
        self._noted: Final[set[int]] = set()

    def extend(self) -> None:
        """Act on the steps that are new. A new role may bear on any step, so then all are looked at again."""
        steps = self._steps
        if steps.present_level == Level.DIRECT:
            return
        for role in range(Role.COUNT):
            if self._role_steps[role] == NONE and steps.last(Event.USE_ROLE, role) != NONE:
                self._role_steps[role] = steps.exposing(Event.USE_ROLE, role, RUNS)
                self._next_sure = 0
                self._next_guess = 0
        end = len(steps)
        for step in range(self._next_sure, end):
            if steps.event[step] == Event.NAME_CLASS:
                self._follow_name(step)
        self._next_sure = end
        if steps.present_level >= Level.GUESSED and self._reach.is_idle():
            for step in range(self._next_guess, end):
                self._guess(step)
            self._next_guess = end

    def _cause(self, step: i64, role: i64) -> Cause:
        cause = self._steps.cause_of(step)
        cause.edge = Edge.REFLECTION
        if role != Role.NONE:
            cause.premise = self._role_steps[role]
        return cause

    def _can(self, role: i64) -> bool:
        return self._role_steps[role] != NONE

    def _follow_name(self, step: i64) -> None:
        reference = self._steps.subject[step]
        use = self._summary.use_of(reference)
        class_ = self._binding.owner(reference)
        if use == Use.SERVICE or (use == Use.LITERAL and self._goes_to_a_lookup(step)):
            self._serve(step, True)
        if use == Use.FOR_NAME and self._can(Role.NEW_INSTANCE):
            self._reach.construct(class_, self._cause(step, Role.NEW_INSTANCE), False)
        if use >= Use.LITERAL and self._steps.level[step] <= Level.NEAR and self._binding.is_linked(class_):
            self._invoke_by_name(step, class_)

    def _user(self, step: i64) -> i64:
        return self._summary.member_class[self._steps.subject[self._steps.parent[step]]]

    def _service_of(self, step: i64) -> i64:
        return self._summary.type_hash[self._summary.reference_type[self._steps.subject[step]]]

    def _serve(self, step: i64, is_certain: bool) -> None:
        if self._service_of(step) not in self._services:
            return
        cause = self._cause(step, Role.NONE if is_certain else Role.LOAD_SERVICE)
        if is_certain:
            cause.edge = Edge.PROVIDER
            self._steps.add(Event.LOOK_UP, self._steps.subject[step], cause)
        for provider in self._providers(self._user(step), self._service_of(step)):
            self._reach.construct(provider, cause, False)

    def _goes_to_a_lookup(self, step: i64) -> bool:
        """Whether the next site calls a plain helper around ServiceLoader."""
        summary = self._summary
        site = self._steps.site[step] + 1
        if self._service_of(step) not in self._services or site == len(summary.site_reference):
            return False
        helper = self._links.member[summary.site_reference[site]]
        return helper != NONE and calls_role(summary, helper, Role.LOAD_SERVICE)

    def _invoke_by_name(self, step: i64, class_: i64) -> None:
        """A launcher names a class and its method in constants. Far from an entry point, that is only a guess."""
        summary = self._summary
        user = self._user(step)
        role = Role.INVOKE if self._can(Role.INVOKE) else Role.FIND_HANDLE
        if user == class_ or not summary.class_flags[user] & FINDS_MEMBERS or not self._can(role):
            return
        if not self._links.hierarchy.loads(class_):
            return
        self._note_strings(user)
        for method in range(summary.first_member[class_], summary.first_member[class_ + 1]):
            is_public = summary.member_flags[method] & (METHOD | PUBLIC) == METHOD | PUBLIC
            if is_public and self._strings.get(_name_key(user, summary.member_signature[method]), 0):
                self._reach.construct(class_, self._cause(step, role), False)
                self._reach.enter(method, self._cause(step, role))

    def _note_strings(self, user: i64) -> None:
        if user not in self._noted:
            self._noted.add(user)
            for row in range(self._summary.first_string[user], self._summary.first_string[user + 1]):
                self._strings.put(_name_key(user, self._summary.strings[row]), 1)

    def _guess(self, step: i64) -> None:
        event = self._steps.event[step]
        subject = self._steps.subject[step]
        if event == Event.NAME_CLASS:
            self._guess_from_name(step, subject)
        elif event == Event.USE_PLATFORM:
            for provider in self._platform_providers.get(self._summary.class_package[subject], []):
                self._reach.construct(provider, self._cause(step, Role.NONE), False)
        elif event == Event.MAKE_LAMBDA and self._binding.is_platform(subject):
            # An entry that never calls the interface makes its lambdas for others, as in a list for `invokeAll`.
            if not self._components.is_called_from(self._binding.class_entry[self._user(step)], subject):
                self._reach.run_lambda(step, NONE)
        elif event == Event.VERIFY and self._can(Role.NEW_INSTANCE):
            self._inject_into(step, subject)
        elif event == Event.CALL_ON and self._can(Role.NEW_INSTANCE):
            for component in self._components.only_implementations(subject):
                self._inject(step, component)

    def _guess_from_name(self, step: i64, reference: i64) -> None:
        use = self._summary.use_of(reference)
        class_ = self._binding.owner(reference)
        if use == Use.LITERAL and self._can(Role.LOAD_SERVICE):
            self._serve(step, False)
        if use >= Use.LITERAL and self._steps.level[step] > Level.NEAR and self._binding.is_linked(class_):
            self._invoke_by_name(step, class_)
        if use == Use.NAME and self._links.hierarchy.loads(class_):
            if self._can(Role.FOR_NAME):
                self._reach.initialise(class_, self._cause(step, Role.FOR_NAME))
            if self._can(Role.NEW_INSTANCE) and (self._can(Role.FOR_NAME) or self._can(Role.LOAD_CLASS)):
                self._reach.construct(class_, self._cause(step, Role.NEW_INSTANCE), False)
        if self._can(Role.NEW_INSTANCE) and class_ != self._user(step):
            self._inject(step, class_)
            if use == Use.LITERAL and self._is_open_to_reflection(class_):
                self._reach.construct(class_, self._cause(step, Role.NEW_INSTANCE), False)

    def _is_open_to_reflection(self, class_: i64) -> bool:
        """A framework that is handed such a class may create it, even if some code does so too."""
        constructor = self._summary.declared(class_, CONSTRUCTOR)
        return constructor != NONE and self._summary.member_flags[constructor] & PUBLIC != 0

    def _inject_into(self, step: i64, user: i64) -> None:
        """A container creates the components that a class in use names, as in an annotation or a field."""
        summary = self._summary
        for row in range(summary.first_mention[user], summary.first_mention[user + 1]):
            named = self._binding.type_class[summary.mentions[row]]
            if named >= 0 and named != user:
                self._inject(step, named)

    def _inject(self, step: i64, class_: i64) -> None:
        if self._components.marks[class_]:
            self._reach.construct(class_, self._cause(step, Role.NEW_INSTANCE), True)
