"""The one finding type that feeds the gate and every format."""

from typing import Literal

from msgspec import Struct

from cpscan.model.launch import Location

Severity = Literal["info", "warning", "error"]
SEVERITIES: tuple[Severity, ...] = ("info", "warning", "error")
Confidence = Literal["certain", "likely", "possible"]
Likeness = Literal["identical", "equivalent", "other code", "other API"]


class Difference(Struct, frozen=True):
    """How the hidden copy of a class differs from the one that loads. Members are written as Java declares them."""

    name: str
    likeness: Likeness
    only_in_winner: tuple[str, ...] = ()
    only_in_hidden: tuple[str, ...] = ()
    other_code: tuple[str, ...] = ()


class Remedy(Struct, frozen=True):
    """A change to the classpath, in a form that can be applied to the model."""

    action: Literal["remove", "move-first", "use-version"]
    entry: str
    other: str = ""  # move-first: the entry to get ahead of; use-version: the version


class Recheck(Struct, frozen=True):
    """What a scan finds once the remedy is applied: the messages of errors and warnings that go and come."""

    clears: tuple[str, ...]
    adds: tuple[str, ...]


class DependencyPath(Struct, frozen=True):
    """How the build brings in a jar."""

    steps: tuple[str, ...]  # from the project to the jar, each as `artifact:version`
    lost_to: str | None = None  # the version that the build chose, if the last step asks for another

    def __str__(self) -> str:
        path = " -> ".join(self.steps)
        return f"{path} (lost to {self.lost_to})" if self.lost_to else path


class Finding(Struct, frozen=True, kw_only=True):
    """One rule and one cause. A check leaves `severity` and `fingerprint` to the gate."""

    rule: str
    kind: str  # the rule's situation, which the rule pack maps to a severity
    severity: Severity = "info"
    message: str  # one line that stands alone
    why: str = ""  # why it matters
    fix: str
    throws: str | None = None
    confidence: Confidence | None = None  # that it will be thrown
    classes: tuple[str, ...] = ()  # complete, binary names
    entries: tuple[str, ...] = ()  # the winner first
    order_guaranteed: bool = True
    fingerprint: str = ""
    subject: str = ""  # with `entries`, tells one cause from another: an absent library, a service
    members: tuple[str, ...] = ()  # the broken members and classes at its own level; one more makes the finding new
    lesser_members: tuple[str, ...] = ()  # those between the same jars that fail in a lesser way: unreached, guarded
    resources: tuple[str, ...] = ()
    chain: tuple[str, ...] = ()  # the calls from an entry point to the failure
    details: tuple[tuple[str, str], ...] = ()  # labelled lines: loads, hides, cause, via
    dependency_paths: tuple[DependencyPath, ...] = ()  # what `via` says in words
    differences: tuple[Difference, ...] = ()
    remedies: tuple[Remedy, ...] = ()  # candidates, best first; once re-checked, only the chosen one
    snippet: str | None = None  # the fix in the build's own language
    recheck: Recheck | None = None
    location: Location | None = None  # the build file's line that chose the version, or brought the jar in
