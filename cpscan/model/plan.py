"""What to change so that a classpath links, and what came of looking for it."""

from typing import Literal

from msgspec import Struct

from cpscan.model.coordinate import Coordinate
from cpscan.model.launch import Location


class Change(Struct, frozen=True, kw_only=True):
    """What happens to one jar."""

    action: Literal["set-version", "add", "remove", "move-first"]
    artifact: str  # group:artifact, or the entry's name if it has no coordinate
    entry: str = ""
    old: str = ""  # set-version: the version that it has
    new: str = ""  # set-version and add: the version that it gets; move-first: the entry to get ahead of
    classpaths: tuple[str, ...] = ()  # those that need the change

    @property
    def coordinate(self) -> Coordinate:
        """The artifact at its new version."""
        group, _, artifact = self.artifact.partition(":")
        return Coordinate(group, artifact, self.new)


class Step(Struct, frozen=True):
    """One thing for the user to do. One step can change many jars, as a property or a BOM does."""

    text: str
    artifacts: tuple[str, ...]  # those of the changes that it makes
    location: Location | None = None
    snippet: str | None = None  # what to add, in the build's own language


class Plan(Struct, frozen=True, kw_only=True):
    """Changes that were checked together. Findings are given by their messages."""

    steps: tuple[Step, ...]
    changes: tuple[Change, ...]
    clears: tuple[str, ...]
    adds: tuple[str, ...]  # warnings; a plan never adds an error
    remains: tuple[str, ...]  # errors
    resolved_by: Literal["Maven", "Gradle"] | None = None  # None: the jars were swapped in cpscan's model


class Attempt(Struct, frozen=True):
    """Changes that were tried and given up."""

    changes: tuple[Change, ...]
    blocked_by: tuple[str, ...]


class Fix(Struct, frozen=True, kw_only=True):
    """The outcome of `cpscan fix`."""

    problems: tuple[str, ...]  # the findings that fail the scan as things stand
    plan: Plan | None = None
    attempts: tuple[Attempt, ...] = ()  # for what the plan leaves, or for everything if there is none
    notes: tuple[str, ...] = ()  # what else limited the search
    diff: str = ""  # the plan as a unified diff of the build's files
    by_hand: str | None = None  # why there is no diff
    written: tuple[str, ...] = ()  # the files that were changed

    @property
    def passed(self) -> bool:
        return self.plan is not None or not self.problems

    def __bool__(self) -> bool:
        return self.passed
