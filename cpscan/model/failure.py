"""Something that would make the JVM throw: what, where, how sure it is, and why it has come about."""

from enum import Enum, auto
from typing import Literal

from msgspec import Struct

from cpscan.model.entry import LoaderEntry
from cpscan.model.finding import Confidence

# skew: two entries disagree. jdk: an entry and the JDK do. absent: a whole library is not there.
# internal: two classes of one package in one entry disagree.
Origin = Literal["skew", "jdk", "absent", "internal"]
Status = Literal["reached", "unreached", "optional"]
How = Literal["call", "dispatch", "callback", "provider", "reflection"]
CONTAINER = "(container)"  # in place of a library: whatever a container supplies
STATUSES: tuple[Status, ...] = ("reached", "unreached", "optional")


class FailureKind(Enum):
    NO_CLASS = auto()  # no entry serves the culprit
    TOO_NEW = auto()
    PREVIEW = auto()  # it uses preview features, which this launch does not have
    STALE_SIGNATURE = auto()
    INVALID_CLASS = auto()  # its own bytes or its name rule it out
    BAD_SUPERTYPE = auto()  # the culprit may not be extended or implemented so
    MODULE_ACCESS = auto()
    ACCESS = auto()
    NO_MEMBER = auto()
    WRONG_KIND = auto()  # class for interface, static for instance, abstract for concrete
    NO_IMPLEMENTATION = auto()  # a call selects no method that it may run; the culprit is the receiver
    NOT_ASSIGNABLE = auto()
    TWO_DEFINITIONS = auto()
    BAD_PROVIDER = auto()


class Reason(Enum):
    """Why a failure is, or is not, predicted."""

    REACHED = auto()
    UNREACHED = auto()
    GUESSED_JDK_PATH = auto()  # it does not fit the JDK, and only a guess leads to it
    REQUIRED_LIBRARY = auto()  # the POM asks for the absent library, but another excludes it, or the way is a guess
    HANDLED = auto()  # a handler recovers, or a test keeps the code from running
    OPTIONAL_LIBRARY = auto()
    RELEASED_THAT_WAY = auto()  # the fault lies within one entry, so its publisher's tests did not meet it
    SHIPPED_TOGETHER = auto()  # a publisher chose these two versions, and only a guess leads to the fault
    NOT_LOADED = auto()  # nothing is seen to load the class that would meet it
    FOR_ANOTHER_JDK = auto()
    UNLIKELY_RECEIVER = auto()
    HALF_HIDDEN = auto()  # what is left of a jar that another one mostly hides


_STATUS_OF: dict[Reason, Status] = {
    Reason.REACHED: "reached",
    Reason.UNREACHED: "unreached",
    Reason.GUESSED_JDK_PATH: "unreached",
    Reason.REQUIRED_LIBRARY: "unreached",
}


def status_of(reason: Reason) -> Status:
    return _STATUS_OF.get(reason, "optional")


class Stage(Struct, frozen=True):
    """What the JVM is doing when it throws, if it is not running an instruction."""

    action: Literal["loading", "verifying", "linking-call-site", "finding-main", "listing", "loading-named"]
    subject: str  # a class or method as Java names it; for `loading-named`, what names the class


class Failure(Struct, frozen=True, kw_only=True):
    """Classes have their internal names."""

    kind: FailureKind
    throws: str
    message: str  # as the JVM words it
    culprit: str  # the class at fault
    holder: LoaderEntry | None  # its entry; for a missing class, the one that has its package
    referrer: str = ""  # the class that meets the fault
    user: LoaderEntry | None = None  # its entry
    member: str = ""  # the culprit's, as Java declares it
    inherited_from: str = ""  # the class in `holder`, if the culprit has the member from a supertype, or should
    method: str = ""  # the one that fails, as in `shop.Main.main`
    stage: Stage | None = None
    via: str = ""  # a further class: the one being loaded, the one that declares the member, a provider
    other: LoaderEntry | None = None  # a further entry
    service: str = ""
    instead_of: LoaderEntry | None = None  # it fails only if `holder` comes before this entry
    needed_release: int | None = None  # TOO_NEW, PREVIEW
    stops_initialiser: bool = False  # the referrer's static initialiser cannot avoid it, so every use of that fails
    reason: Reason = Reason.UNREACHED
    confidence: Confidence = "possible"
    distance: int = 0  # the lower, the surer the way to it

    @property
    def status(self) -> Status:
        return status_of(self.reason)

    @property
    def is_missing(self) -> bool:
        return self.kind is FailureKind.NO_CLASS

    @property
    def origin(self) -> Origin:
        if self.holder is None:
            return "absent"
        if self.holder.jdk or self.kind in (FailureKind.TOO_NEW, FailureKind.PREVIEW):
            return "jdk"
        is_one_package = self.culprit.rpartition("/")[0] == self.referrer.rpartition("/")[0]
        return "internal" if self.holder == self.user and is_one_package and not self.other else "skew"


class Call(Struct, frozen=True):
    """One method on the way from an entry point."""

    method: str  # as in `shop.Main.main`
    how: How = "call"


class HiddenCopy(Struct, frozen=True):
    """Another copy of the culprit would do, and loses to the failure's holder, or may lose on another machine."""

    entry: LoaderEntry
    shared_classes: int


class OutOfSight(Struct, frozen=True):
    """The missing class is there, under a loader that its user never asks."""

    entry: LoaderEntry


class LostVersion(Struct, frozen=True):
    """A dependency asked for another version of the holder than the build chose."""

    asker: str
    version: str
    would_serve: bool  # False if its jar is not on disk


class BuiltAgainst(Struct, frozen=True):
    """The POMs say which version of the holder goes with the user."""

    version: str
    user_version: str | None = None  # if the holder is in step with the rest, the version of the user that fits it


class LeftTheJdk(Struct, frozen=True):
    """Java 8 had the missing class's package."""


class LeftOutModule(Struct, frozen=True):
    """A whole JDK of this release has the module, and this runtime was linked without it."""

    name: str


class UnresolvedModule(Struct, frozen=True):
    name: str


class SharedWithParent(Struct, frozen=True):
    """Two loaders each define the culprit. `child` is the entry further from the boot loader."""

    child: LoaderEntry


class NoService(Struct, frozen=True):
    """The provider's service is not on the classpath either."""


Cause = (
    SharedWithParent
    | NoService
    | HiddenCopy
    | OutOfSight
    | LostVersion
    | BuiltAgainst
    | LeftTheJdk
    | LeftOutModule
    | UnresolvedModule
)


class FailureGroup(Struct, frozen=True, kw_only=True):
    """The failures that have one cause."""

    worst: tuple[Failure, ...]  # all of one status, the surest first
    lesser: tuple[Failure, ...] = ()
    library: str = ""  # for an absent library, the package that it is known by
    path: tuple[Call, ...] = ()  # to the first failure, if it is reached
    cause: Cause | None = None  # None: nothing explains it but the failure itself
    java_release: int = 0
    has_entry_point: bool = True
