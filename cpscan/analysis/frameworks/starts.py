"""Code that is run from outside the program's code, and how it enters a search."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from cpscan.analysis.failures.suspect import AtEvent
from cpscan.core.columns import NONE
from cpscan.core.exposure import UNGUARDED, Guard, behind
from cpscan.core.reach import Reach
from cpscan.core.steps import Cause, Edge, Event, Level

LISTED = Level.NEAR + 1  # what a library lists for a framework may never be used
BY_DEFAULT = Level.FAR - 1  # it runs unless the application says otherwise, so it is no rare path
UNDECIDED = Level.GUESSED_AND_HANDLED  # a condition that cannot be decided may be there to keep the code from failing


class Occasion(NamedTuple):
    """When something is started: as soon as one of the events happens, or at once if there are none."""

    level: int = Level.DIRECT  # it is no surer than this, nor than the event
    after: tuple[AtEvent, ...] = ()

    def at_most(self, level: int) -> "Occasion":
        return Occasion(max(self.level, level), self.after)


class Start(NamedTuple):
    class_: int
    methods: tuple[int, ...] = ()
    # `open` leaves a guarded helper to its callers. `inject` may take any constructor.
    action: Literal["call", "open", "initialise", "construct", "inject"] = "call"


class Starter:
    """Feeds one search. What follows an event is as guarded as the way to that event."""

    def __init__(self, starts: dict[Occasion, list[Start]], guarded_helpers: set[int], reach: Reach) -> None:
        self._starts = starts
        self._guarded_helpers = guarded_helpers
        self._reach = reach
        self._put_off: list[tuple[int, Cause]] = []
        self._seen_steps: dict[Occasion, int] = {}

    def extend(self) -> None:
        steps = self._reach.steps
        for occasion, starts in self._starts.items():
            if occasion.level <= steps.present_level:
                for cause in self._new_causes(occasion):
                    if occasion.level == UNDECIDED:
                        cause.exposure = behind(cause.exposure, Guard.GENERAL)
                    for start in starts:
                        self._run(start, cause)
        # As dead code, so that what a search visits does not depend on which helpers have been examined.
        while self._put_off and steps.present_level == Level.DEAD:
            steps.mark(Event.ENTER, *self._put_off.pop())

    def _new_causes(self, occasion: Occasion) -> Iterator[Cause]:
        steps = self._reach.steps
        seen = self._seen_steps.get(occasion)
        self._seen_steps[occasion] = len(steps)
        if seen is None and not occasion.after:
            yield Cause(UNGUARDED, NONE, NONE, NONE, Edge.CALL)
        for event, subject in occasion.after:
            step = steps.last(event, subject)
            while step >= (seen or 0):
                parent = step if event == Event.ENTER else steps.parent[step]
                yield Cause(steps.exposure[step], NONE, parent, step, Edge.REFLECTION)
                step = steps.earlier(step)

    def _run(self, start: Start, cause: Cause) -> None:
        for method in start.methods:
            if method in self._guarded_helpers and start.action == "open":
                self._put_off.append((method, cause))
            else:  # also one that refers to nothing, since the framework reads its signature
                self._reach.steps.mark(Event.ENTER, method, cause)
        if start.action == "initialise":
            self._reach.initialise(start.class_, cause)
        elif start.action in ("construct", "inject"):
            self._reach.construct(start.class_, cause, start.action == "inject")
