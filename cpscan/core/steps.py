"""The record of a search from the entry points: each thing that happens, with what made it happen."""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from cpscan.core.columns import NONE, ByteColumn, Column
from cpscan.core.exposure import UNGUARDED, Exposures, Guard, behind
from cpscan.core.summary import CONDITIONAL


@final
class Level:
    """How sure it is that something happens, by the surest way there."""

    DIRECT: Final = 0  # through plain calls and no branch
    SURE: Final = 1  # through no branch; each level after it stands for one branch more
    NEAR: Final = 3
    FAR: Final = 7  # through six branches or more
    FAR_AND_HANDLED: Final = 8  # past NEAR, and under some handler, which need not be one for the failure at hand
    GUESSED: Final = 9  # through reflection that cannot be followed
    GUESSED_AND_HANDLED: Final = 10
    DEAD: Final = 11  # only through code that this launch does not run
    COUNT: Final = 12


@final
class Event:
    ENTER: Final = 0  # a method runs
    INITIALISE: Final = 1  # a class
    VERIFY: Final = 2  # a class
    INSTANTIATE: Final = 3  # a class; for a lambda, its interface
    CALL_ON: Final = 4  # a class: some method is called on it
    USE_PLATFORM: Final = 5  # a platform class
    USE_ROLE: Final = 6  # a role of the JDK's reflective methods
    DISPATCH: Final = 7  # a reference: a virtual call is made. From here on, subjects have no marks.
    MAKE_LAMBDA: Final = 8  # an interface
    NAME_CLASS: Final = 9  # a reference that reflection may act on
    FAIL_CALL: Final = 10  # a class: a call on it selects no method that may run
    LOOK_UP: Final = 11  # a reference: ServiceLoader is asked for the service


@final
class Edge:
    """How a step follows from its cause."""

    CALL: Final = 0
    DISPATCH: Final = 1
    CALLBACK: Final = 2  # the platform may call it on an object that was created
    PROVIDER: Final = 3  # ServiceLoader creates its class
    REFLECTION: Final = 4


def after_branch(level: i64) -> i64:
    return max(level, Level.SURE) + 1 if level < Level.FAR else level


def level_at(level: i64, position: i64, guard: i64, exposure: i64) -> i64:
    """The level of a site, in a run of its method that has this level and exposure.

    Ways with no handler go first, so that little code has to be visited a second time.
    """
    if guard & Guard.DEAD:
        return Level.DEAD
    if guard & Guard.UNSURE:
        level = max(level, Level.GUESSED)
    elif position & CONDITIONAL:
        level = after_branch(level)
    if level > Level.NEAR and behind(exposure, guard) != UNGUARDED:
        return max(level, Level.FAR_AND_HANDLED if level < Level.GUESSED else Level.GUESSED_AND_HANDLED)
    return level


@final
@mypyc_attr(acyclic=True, free_list_len=1)  # millions are made, one after another
class Cause:
    """Why a step happens: a site, in the run of a method that is itself a step."""

    def __init__(self, exposure: i64, site: i64, parent: i64, premise: i64, edge: i64) -> None:
        self.exposure = exposure
        self.site = site  # NONE at an entry point
        self.parent = parent
        self.premise = premise  # a further step that it needs, such as the creation of the receiver
        self.edge = edge


@final
class Steps:
    """A subject gets a further step only for a way to it that exposes more. Levels never fall, so its first step
    that exposes a throwable is the surest way to an unhandled failure of that kind."""

    def __init__(self, subject_counts: list[int]) -> None:
        self.event: Final = ByteColumn()
        self.subject: Final = Column()
        self.level: Final = ByteColumn()
        self.exposure: Final = Column()
        self.site: Final = Column()
        self.parent: Final = Column()
        self.premise: Final = Column()
        self.edge: Final = ByteColumn()
        self.present_level: i64 = Level.DIRECT
        self._earlier: Final = Column()  # the step before, of the same event and subject
        self._first_mark: Final = Column(1)
        for count in subject_counts:
            self._first_mark.append(self._first_mark[len(self._first_mark) - 1] + count)
        self._last: Final = Column(self._first_mark[len(subject_counts)])  # each subject's last step, plus one
        self._exposed: Final = Exposures(len(self._last))

    def __len__(self) -> i64:
        return len(self.event)

    def would_add(self, event: i64, subject: i64, exposure: i64) -> bool:
        """False if the subject's steps already expose all of this."""
        return exposure & ~self._exposed.of(self._first_mark[event] + subject) != 0

    def mark(self, event: i64, subject: i64, cause: Cause) -> None:
        """Add the step, unless earlier ones of the subject expose all that it does."""
        mark = self._first_mark[event] + subject
        exposed = self._exposed.of(mark)
        if cause.exposure & ~exposed:
            self._append(event, subject, cause, self._last[mark] - 1 if exposed else NONE)
            self._last[mark] = len(self.event)
            self._exposed.widen(mark, exposed | cause.exposure)

    def add(self, event: i64, subject: i64, cause: Cause) -> None:
        self._append(event, subject, cause, NONE)

    def _append(self, event: i64, subject: i64, cause: Cause, earlier: i64) -> None:
        self.event.append(event)
        self.subject.append(subject)
        self.level.append(self.present_level)
        self.exposure.append(cause.exposure)
        self.site.append(cause.site)
        self.parent.append(cause.parent)
        self.premise.append(cause.premise)
        self.edge.append(cause.edge)
        self._earlier.append(earlier)

    def cause_of(self, step: i64) -> Cause:
        return Cause(self.exposure[step], self.site[step], self.parent[step], self.premise[step], self.edge[step])

    def last(self, event: i64, subject: i64) -> i64:
        return self._last[self._first_mark[event] + subject] - 1

    def earlier(self, step: i64) -> i64:
        return self._earlier[step]

    def exposing(self, event: i64, subject: i64, bit: i64) -> i64:
        """The step that first exposes this, or NONE."""
        first = NONE
        step = self.last(event, subject)
        while step != NONE:
            if self.exposure[step] & bit:
                first = step
            step = self._earlier[step]
        return first

    def all_of(self, event: i64) -> list[int]:
        return [step for step in range(len(self.event)) if self.event[step] == event]

    def subjects_of(self, event: i64) -> list[int]:
        """Each once, for an event that has marks."""
        return [self.subject[x] for x in range(len(self.event)) if self.event[x] == event and self._earlier[x] == NONE]

    def chain(self, step: i64) -> list[int]:
        """The steps from an entry point to this one."""
        chain: list[int] = []
        while step != NONE:
            chain.append(step)
            step = self.parent[step]
        return chain[::-1]

    def behind(self, steps: list[int]) -> list[int]:
        """These steps, and every step that they rest on."""
        found: list[int] = []
        seen: set[int] = {NONE}
        pending = list(steps)
        while pending:
            step = pending.pop()
            if step not in seen:
                seen.add(step)
                found.append(step)
                pending.append(self.parent[step])
                pending.append(self.premise[step])
        return found

    def sites_of(self, steps: list[int]) -> list[int]:
        return [self.site[step] for step in steps if self.site[step] != NONE]
