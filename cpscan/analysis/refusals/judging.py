"""The refusals of one launch, each with whether an entry point meets it."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from cpscan.analysis.conditions.values import Thrown
from cpscan.analysis.failures.suspect import Arrival, AtSite, Trigger
from cpscan.analysis.prediction import Prediction
from cpscan.analysis.refusals.candidate import Candidate
from cpscan.analysis.refusals.handlers import Handlers
from cpscan.analysis.refusals.libraries import of_libraries
from cpscan.analysis.refusals.named_providers import of_named_providers
from cpscan.analysis.refusals.platform import of_named_classes, of_the_platform
from cpscan.analysis.refusals.program import Program
from cpscan.analysis.refusals.reflection import of_opening, opened_members
from cpscan.core.columns import NONE
from cpscan.core.exposure import RUNS, Guard, bit_of
from cpscan.core.steps import Level
from cpscan.model.failure import Call
from cpscan.model.refusal import (
    Called,
    HiddenField,
    KnownRefusal,
    LoaderCast,
    NeedsOpen,
    NoEngine,
    NoNamedProvider,
    NotFound,
    Opening,
    Refusal,
)

# A handler of everything is the only one that the search knows to catch a refusal too.
_UNHANDLED = bit_of("ServiceConfigurationError")


class Refusals:
    def __init__(self, prediction: Prediction, known: Sequence[KnownRefusal]) -> None:
        self._prediction = prediction
        self.program = Program(prediction.linking, prediction.providers)
        self._handlers = Handlers(self.program)
        self._known = [x for x in known if self.program.meets_conditions(x)]

    def candidates(self, matters: Callable[[int], bool]) -> Iterator[Candidate]:
        """Uses of the JDK are looked for only in the methods that matter."""
        program = self.program
        hidden = {name for x in self._known if isinstance(x.when, HiddenField) for name in x.when.classes}
        reflects = any(isinstance(x.when, Opening | HiddenField) for x in self._known)
        opened = opened_members(program, matters) if reflects else []
        for known in self._known:
            if isinstance(known.when, Opening | HiddenField):
                found = [x for member in opened for x in of_opening(program, known, member, hidden)]
            elif isinstance(known.when, NotFound):
                found = list(of_named_classes(program, known, matters))
            elif isinstance(known.when, NoNamedProvider):
                found = list(of_named_providers(program, known, known.when))
            elif isinstance(known.when, Called | LoaderCast | NoEngine):
                found = list(of_the_platform(program, known, matters))
            else:
                found = list(of_libraries(program, known))
            if found and not any(map(program.may_set, known.unless_set)):
                yield from found

    def judged(self) -> Iterator[Refusal]:
        """Those that a handler or a dead branch keeps off are left out."""
        prediction = self._prediction
        if not prediction.entry_points.exist:
            yield from (candidate.refusal for candidate in self.candidates(lambda _: False))
            return
        with prediction.searching_on():
            for candidate in list(self.candidates(prediction.search.runs)):
                thrown = self._leaving_its_method(candidate)
                if thrown and (refusal := self._judge(candidate, thrown)):
                    yield refusal

    def _leaving_its_method(self, candidate: Candidate) -> Thrown | None:
        """None if a handler or a dead branch keeps it in."""
        trigger = candidate.triggers[0]
        places = [candidate.in_helper] if candidate.in_helper else []
        if isinstance(trigger, AtSite):
            places.append((trigger, candidate.pc or self.program.summary.pc_of(trigger.site)))
        known = candidate.refusal.known
        thrown: Thrown | None = self._handlers.throwable(known.wrapped_in or known.throws)
        for at, pc in places:
            thrown = thrown and self._handlers.leaving(at.method, pc, thrown)
        is_dead = thrown and any(self._prediction.guards.at(at.site) & Guard.DEAD for at, _ in places)
        return None if is_dead else thrown

    def _judge(self, candidate: Candidate, thrown: Thrown) -> Refusal | None:
        refusal, triggers = candidate.refusal, candidate.triggers
        furthest = Level.FAR_AND_HANDLED if self._needs_its_class(candidate) else _furthest(refusal.known)
        arrival = self._prediction.examined_arrival(triggers, _UNHANDLED, furthest)
        search = self._prediction.search
        way = arrival or search.arrival(triggers, _UNHANDLED)
        if way is None and search.arrival(triggers, RUNS):
            return None
        if way and self._handlers.recover_on_the_way(search, way.step, thrown):
            return None
        met = self._met(refusal, arrival) if arrival else None
        if met is None or (refusal.known.topic == "jdk" and any(map(_awaits_an_event, met.path))):
            return replace(refusal, method=self.method_of(triggers[0]))
        return met

    def _needs_its_class(self, candidate: Candidate) -> bool:
        """Whether code that asks for an absent class by name shows no sign of probing for an optional one."""
        refusal, at = candidate.refusal, candidate.triggers[0]
        if not isinstance(refusal.known.when, NotFound) or not isinstance(at, AtSite):
            return False
        needs, user, name = self._prediction.judge.needs, refusal.entries[0], refusal.classes[0]
        need = "required" if user.own else needs.of(user, name)
        if need != "unknown":
            return need == "required"
        thrown = self._handlers.throwable(refusal.known.throws)
        is_tried = self._handlers.catches(at.method, self.program.summary.pc_of(at.site), thrown)
        return not is_tried and not needs.probes(user, but_for=name)

    def method_of(self, trigger: Trigger) -> str:
        return self.program.table.method_name(trigger.method) if isinstance(trigger, AtSite) else ""

    def _met(self, refusal: Refusal, arrival: Arrival) -> Refusal:
        path = self._prediction.search.path_to(arrival.step)
        if arrival.site != NONE:
            refusal = replace(refusal, method=path[-1].method)
        if arrival.level >= Level.GUESSED:
            return replace(refusal, path=path, confidence="possible")
        return replace(refusal, path=path, confidence="certain" if arrival.level <= Level.SURE else "likely")


def _awaits_an_event(call: Call) -> bool:
    """A task is made to be run. Other callbacks, such as `uncaughtException`, may never be."""
    return call.how == "callback" and not call.method.endswith((".run", ".call"))


def _furthest(known: KnownRefusal) -> int:
    """The least sure way to a refusal on which it is still predicted.

    Libraries keep rare paths for other JDKs and for providers that they can do without. They keep none for releases
    that they refuse to work with.
    """
    if known.topic in ("releases", "logging"):
        return Level.GUESSED_AND_HANDLED
    if known.topic == "provider":
        return Level.NEAR  # as for any absent library
    if known.topic == "class":
        return Level.SURE  # most are probes: to report them all would fail 4 of 46 healthy programs
    return Level.FAR_AND_HANDLED if isinstance(known.when, NeedsOpen) else Level.FAR - 1
