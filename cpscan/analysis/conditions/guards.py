"""The guard of each site: whether this launch runs it, and what the handlers around it recover from."""

from cpscan.analysis.conditions.evaluator import DEPTH, Evaluator
from cpscan.analysis.conditions.state import State
from cpscan.analysis.conditions.values import thrown
from cpscan.analysis.linking import Linking
from cpscan.core.classfile import GENERAL_CATCH_TYPES
from cpscan.core.exposure import THROWABLES, Guard, bit_of
from cpscan.core.jdk_methods import Role
from cpscan.core.reach import Guards
from cpscan.core.summary import CONDITIONAL, MAY_BE_GUARDED, Use
from cpscan.core.uses import calls_role

_WRAPPER = "InvocationTargetException"


class SiteGuards:
    """A method is examined when one of its sites is first asked about."""

    def __init__(self, linking: Linking) -> None:
        self.known = Guards()
        self.guarding_methods: dict[int, None] = {}  # those examined that have a guard
        self.newly_guarded: set[int] = set()  # the sites whose guards the present search does not know
        self._summary = linking.summary
        self._evaluator = Evaluator(linking)
        self._examined: set[int] = set()

    def at(self, site: int) -> int:
        if not self._summary.site_position[site] & MAY_BE_GUARDED:
            return Guard.NONE
        self.examine(self._summary.method_of(site))
        return self.known.at(site)

    def all_guarded(self, sites: list[int]) -> bool:
        """Whether there are sites, and each has some guard."""
        return bool(sites) and all(map(self.at, sites))

    def examine(self, method: int) -> None:
        if method in self._examined:
            return
        self._examined.add(method)
        summary = self._summary
        ran = self._evaluator.run(method, DEPTH, State({}, []))
        if ran is None:
            return
        by_handlers: dict[tuple[int, ...], int] = {}
        for site in summary.sites_of(method):
            if not summary.site_position[site] & MAY_BE_GUARDED:
                continue
            pc = summary.pc_of(site)
            is_sure = ran[0].live.get(pc)
            guard = Guard.DEAD if is_sure is None else Guard.NONE
            around = tuple([handler.number for handler in self._evaluator.handlers_around(method, pc)])
            if around and is_sure is not None:
                if around not in by_handlers:
                    by_handlers[around] = self._handled(method, pc)
                guard = by_handlers[around]
                if self._is_called_by_reflection(method, site) and self._recovering_type(method, pc, _WRAPPER):
                    guard |= Guard.GENERAL
            if is_sure is False and summary.site_position[site] & CONDITIONAL:
                guard |= Guard.UNSURE
            if guard:
                self.known.put(site, guard)
                self.newly_guarded.add(site)
                self.guarding_methods[method] = None

    def _handled(self, method: int, pc: int) -> int:
        guard = Guard.NONE
        for throwable in THROWABLES:
            caught = self._recovering_type(method, pc, throwable)
            if caught in GENERAL_CATCH_TYPES and throwable.endswith("Error"):
                guard |= Guard.GENERAL
            elif caught and caught.endswith("Error" if throwable.endswith("Error") else throwable):
                guard |= bit_of(throwable)
        return guard

    def _recovering_type(self, method: int, pc: int, throwable: str) -> str | None:
        """The first handler that catches the throwable decides. If it throws, those around it get their turn."""
        handler = None
        while handler := self._evaluator.next_handler(method, pc, thrown(throwable), handler):
            # One error stands for all under a general handler, so that it is run only once.
            example = (
                THROWABLES[0] if handler.caught in GENERAL_CATCH_TYPES and throwable.endswith("Error") else throwable
            )
            is_of_use = handler.catch_type and (
                throwable.endswith(("Error", _WRAPPER)) or handler.caught.endswith(throwable)
            )
            if is_of_use and self._evaluator.recovers(method, handler, example):
                return handler.caught
        return None

    def _is_called_by_reflection(self, method: int, site: int) -> bool:
        """Reflection wraps what it calls in a checked exception, so catching that guards the classes that are named."""
        summary = self._summary
        if summary.use_of(summary.site_reference[site]) < Use.LITERAL:
            return False
        return calls_role(summary, method, Role.INVOKE) or calls_role(summary, method, Role.NEW_INSTANCE)
