"""The handlers of one method that are only there for a class or a member that may be absent."""

from typing import Final, final

from mypy_extensions import i64

from cpscan.analysis.conditions.body import Body
from cpscan.analysis.conditions.values import Thrown
from cpscan.core.classfile import Handler

_NO_CLASS: Final = "java/lang/ClassNotFoundException"


@final
class Fallbacks:
    """The handler around a look-up is the fallback for what is absent. What else may throw does not make it run."""

    def __init__(self, body: Body) -> None:
        self.left_to_callers: Final[dict[Thrown, bool]] = {}  # what look-ups may throw, and whether all succeed
        self._body: Final = body
        # Both hold where handlers begin.
        self._for_what_is_there: Final[set[int]] = set()
        self._needed: Final[set[int]] = set()

    def is_needless(self, handler_pc: int) -> bool:
        return handler_pc in self._for_what_is_there and handler_pc not in self._needed

    def note_needed(self, handler: Handler) -> None:
        """A look-up under it may fail, or it catches something that is known."""
        self._needed.add(handler.handler_pc)

    def note_probe(self, pc: i64, if_absent: Thrown, is_found: bool, *, is_direct: bool) -> None:
        is_of_a_class = _NO_CLASS in if_absent.names
        for handler in self._body.handlers_around(pc):
            if handler.catch_type and handler.caught in if_absent.names:
                if not is_found:
                    self.note_needed(handler)
                elif self._is_fallback(handler, pc, is_of_a_class, is_direct):
                    self._for_what_is_there.add(handler.handler_pc)
                return
        if not is_of_a_class:
            self.left_to_callers[if_absent] = is_found and self.left_to_callers.get(if_absent, True)

    def _is_fallback(self, handler: Handler, pc: i64, is_of_a_class: bool, is_direct: bool) -> bool:
        """That of a member often catches every exception, as reflection throws so many.

        Code that loads a class, or calls a helper, may do much more than look up. There the handler must be specific.
        """
        if is_of_a_class:
            around = self._body.handlers_around(pc)
            return all(x.caught == _NO_CLASS for x in around if x.handler_pc == handler.handler_pc)
        return is_direct or handler.caught.startswith("java/lang/NoSuch")
