"""What may be known of a value in a running method. Numbers and strings stand for themselves."""

from enum import Enum, auto
from functools import cache

from msgspec import Struct


class Known(Enum):
    __hash__ = object.__hash__  # Enum's own is slow

    NOTHING = auto()
    UNSURE = auto()  # nothing, but that it comes of a probe that failed or of the Java version
    NULL = auto()
    NOT_NULL = auto()


class ClassObject(Struct, frozen=True):
    name: str


class Instance(Struct, frozen=True):
    """An object of exactly this class."""

    class_: int
    constructor: "Use | None" = None  # the call that made it, if that was given any constant


class Thrown(Struct, frozen=True):
    """A throwable, by the internal names of its class and all of its superclasses."""

    names: frozenset[str]


class Array(Struct, frozen=True, cache_hash=True):  # nested arrays may share elements many times over
    elements: "tuple[Value, ...]"


class Lambda(Struct, frozen=True):
    body: "Use"


class Use(Struct, frozen=True, cache_hash=True):
    """The result of a call or of reading a field. It is worked out only if a branch depends on it."""

    user: int  # the class whose code makes it
    opcode: int
    owner: str
    name: str
    descriptor: str
    arguments: "tuple[Value, ...]"  # by slot, the receiver first
    nesting: int = 0


Value = int | float | str | Known | ClassObject | Instance | Thrown | Array | Lambda | Use


class Outcome(Struct, frozen=True):
    """How a call may end."""

    value: Value | None = Known.NOTHING  # None if it never returns
    throws: frozenset[Thrown | Known] = frozenset()  # NOTHING stands for any throwable
    probed: bool = False  # on the way, a probe failed or the Java version was read
    looked_up: frozenset[str] = frozenset()  # the classes that it asked a loader for
    if_absent: Thrown | None = None  # of a look-up of a class or a public member: what it throws if there is none
    is_found: bool = False  # what it looks up is there


ANYTHING = Outcome(throws=frozenset([Known.NOTHING]))

_SUPERCLASSES = {
    "java/lang/Throwable": ("Error", "Exception"),
    "java/lang/Error": ("LinkageError", "java/util/ServiceConfigurationError"),
    "java/lang/LinkageError": (
        "NoClassDefFoundError",
        "IncompatibleClassChangeError",
        "VerifyError",
        "ClassFormatError",
    ),
    "java/lang/ClassFormatError": ("UnsupportedClassVersionError",),
    "java/lang/IncompatibleClassChangeError": (
        "NoSuchMethodError",
        "NoSuchFieldError",
        "AbstractMethodError",
        "IllegalAccessError",
        "InstantiationError",
    ),
    "java/lang/Exception": ("RuntimeException", "ReflectiveOperationException"),
    "java/lang/RuntimeException": ("ClassCastException", "SecurityException", "NumberFormatException"),
    "java/lang/ReflectiveOperationException": (
        "ClassNotFoundException",
        "NoSuchMethodException",
        "NoSuchFieldException",
        "java/lang/reflect/InvocationTargetException",
    ),
}
_LINEAGES = {"Throwable": frozenset(["java/lang/Throwable", "java/lang/Object"])}
for _superclass, _subclasses in _SUPERCLASSES.items():
    for _subclass in _subclasses:
        _name = _subclass if "/" in _subclass else f"java/lang/{_subclass}"
        _LINEAGES[_name.rpartition("/")[2]] = _LINEAGES[_superclass.rpartition("/")[2]] | {_name}


@cache
def thrown(simple_name: str) -> Thrown:
    """One of the JDK's throwables of linking and reflection."""
    return Thrown(_LINEAGES.get(simple_name, _LINEAGES["LinkageError"]))


def throwing(simple_name: str) -> Outcome:
    """A probe that fails."""
    return Outcome(None, frozenset([thrown(simple_name)]), probed=True)
