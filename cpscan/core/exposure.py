"""Guards, and what they leave exposed. This is the one notion of "guarded".

An *exposure* says, of one way to some code, which throwables would go unhandled there. It has each throwable twice:
once for all handlers, and once for only those that name it. A general handler, such as `catch (Throwable)`, speaks
only for the code that its author could see: it lapses where a call is dispatched into another entry.
"""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core.columns import ByteColumn, HashTable
from cpscan.core.hashing import pair

THROWABLES: Final = (
    "NoClassDefFoundError",
    "NoSuchMethodError",
    "NoSuchFieldError",
    "AbstractMethodError",
    "IllegalAccessError",
    "InstantiationError",
    "IncompatibleClassChangeError",
    "VerifyError",
    "UnsupportedClassVersionError",
    "ClassFormatError",
    "LinkageError",  # and its other subclasses
    "ServiceConfigurationError",
    "ClassCastException",
    "SecurityException",
)
_WIDTH: Final = 14
_ALL: Final = (1 << _WIDTH) - 1

RUNS: Final = 1 << 2 * _WIDTH  # in every exposure: the code runs, handled or not
UNGUARDED: Final = RUNS | _ALL << _WIDTH | _ALL

_SOMETHING: Final = 1
_EVERYTHING: Final = 3


@final
class Guard:
    """What holds at a site. Its low bits are the throwables that a handler names and recovers from."""

    NONE: Final = 0
    GENERAL: Final = 1 << _WIDTH  # a handler of everything recovers
    UNSURE: Final = 2 << _WIDTH  # it depends on a probe whose answer could not be followed
    DEAD: Final = 4 << _WIDTH  # this launch does not run it


def bit_of(throwable: str) -> i64:
    return 1 << THROWABLES.index(throwable if throwable in THROWABLES else "LinkageError")


def behind(exposure: i64, guard: i64) -> i64:
    """What is still exposed at a site with this guard."""
    named = guard & _ALL
    exposure &= ~(named << _WIDTH | named)
    return exposure & ~_ALL if guard & Guard.GENERAL else exposure


def without_general_handlers(exposure: i64) -> i64:
    return exposure | (exposure >> _WIDTH & _ALL)


@final
class Exposures:
    """What the ways so far expose, for each of many subjects.

    For nearly all it is nothing or everything. Two bits say so, and those stay in the processor's cache.
    """

    def __init__(self, count: i64) -> None:
        self._states: Final = ByteColumn((count >> 2) + 1)
        self._partial: Final = HashTable()

    def of(self, subject: i64) -> i64:
        state = self._states[subject >> 2] >> 2 * (subject & 3) & _EVERYTHING
        if state == _SOMETHING:
            return self._partial.get(pair(subject, 0), 0)
        return i64(UNGUARDED) if state else i64(0)

    def widen(self, subject: i64, exposure: i64) -> None:
        """`exposure` includes all that the subject had."""
        if exposure == UNGUARDED:
            self._states[subject >> 2] |= _EVERYTHING << 2 * (subject & 3)
        else:
            self._states[subject >> 2] |= _SOMETHING << 2 * (subject & 3)
            self._partial.put(pair(subject, 0), exposure)
