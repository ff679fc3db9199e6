"""Failures that are no linkage error: every reference resolves, and then a library or the JDK refuses to go on."""

from typing import Literal

from msgspec import Struct

from cpscan.model.entry import LoaderEntry
from cpscan.model.failure import Call
from cpscan.model.finding import Confidence

Topic = Literal["releases", "provider", "logging", "jdk", "class"]


class _Test(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="test"):
    """How a refusal is recognised. Classes have binary names, and a method is written `class.method`."""


class Present(_Test, frozen=True, tag="present"):
    """The conditions that every refusal may have are enough."""


class NoProvider(_Test, frozen=True, tag="no-provider"):
    service: str


class NoNamedProvider(_Test, frozen=True, tag="no-named-provider"):
    """An initialiser gives the method `lookup` a name that no listed provider of the service has."""

    service: str
    lookup: str
    asked_by: str  # the class of that initialiser, or a service if it is one of a listed provider


class BackEnd(_Test, frozen=True, tag="back-end"):
    """SLF4J binds to the entry that has this class or, if it is `passed_over`, to another."""

    marker: str
    passed_over: bool = False


class SameMinor(_Test, frozen=True, tag="same-minor"):
    """Two artifacts (`group:artifact` patterns) differ in the first two numbers of their versions."""

    leader: str
    follower: str
    leader_since: str = "0"
    may_be_newer: bool = False  # the follower


class ListedMinor(_Test, frozen=True, tag="listed-minor"):
    """A class lists the releases of the follower that it accepts, as in `3.1.x`, and this one is not among them."""

    lister: str
    follower: str


class Generated(_Test, frozen=True, tag="generated"):
    """Generated code gives its version to the method in `at`, whose class has the runtime's in these constants."""

    constants: tuple[str, ...]
    format_changed_in: str = ""  # if set, the two must be on one side of it; if not, the runtime must not be older


class NeedsOpen(_Test, frozen=True, tag="needs-open"):
    """The method in `at` needs deep reflection on a class of the JDK, unless its own mentions another way."""

    target: str
    other_way: str


class Called(_Test, frozen=True, tag="called"):
    """The JDK's method in `at` always throws."""


class Opening(_Test, frozen=True, tag="opening"):
    """Code calls `setAccessible` on a member of a package that is not open to it."""


class HiddenField(_Test, frozen=True, tag="hidden-field"):
    """Code asks for a field of one of these classes, which the JDK hides from reflection."""

    classes: tuple[str, ...]


class LoaderCast(_Test, frozen=True, tag="loader-cast"):
    """Code casts the JDK's application class loader to `URLClassLoader`."""


class NoEngine(_Test, frozen=True, tag="no-engine"):
    """Code asks for a script engine by one of these names, no provider has it, and the null is used."""

    names: tuple[str, ...]


class NotFound(_Test, frozen=True, tag="not-found"):
    """The application's own code gives `Class.forName` the name of a class that is not there."""


Test = (
    Present
    | NoProvider
    | NoNamedProvider
    | BackEnd
    | SameMinor
    | ListedMinor
    | Generated
    | NeedsOpen
    | Called
    | Opening
    | HiddenField
    | LoaderCast
    | NoEngine
    | NotFound
)


class KnownRefusal(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What a rule pack knows of one refusal. docs/contributing.md describes the keys."""

    id: str
    topic: Topic
    when: Test
    at: tuple[str, ...] = ()  # methods that throw, or that lead straight to the throw
    present: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    since: int = 8
    until: int | None = None
    unless_set: tuple[str, ...] = ()  # properties
    throws: str
    wrapped_in: str = ""  # what the callers of `at` see in its place
    says: tuple[str, ...] = ()  # parts of the message that is thrown, any of which identifies it
    message: str
    cause: str
    fix: str
    source: str


class Refusal(Struct, frozen=True, kw_only=True):
    """One that this launch meets, if the code runs."""

    known: KnownRefusal
    entries: tuple[LoaderEntry, ...]  # the one to change comes first
    classes: tuple[str, ...]  # internal names
    operands: tuple[tuple[str, str], ...] = ()  # for the `$names` in the texts of `known`
    method: str = ""  # the one that meets it
    confidence: Confidence | None = None  # None: no entry point is seen to reach it
    path: tuple[Call, ...] = ()
