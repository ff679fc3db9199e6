"""Whether a handler recovers from a refusal. The search follows handlers of linkage errors only."""

from cpscan.analysis.conditions.evaluator import Evaluator
from cpscan.analysis.conditions.state import State
from cpscan.analysis.conditions.values import Thrown
from cpscan.analysis.refusals.program import Program
from cpscan.analysis.search import Search
from cpscan.core.columns import NONE
from cpscan.core.jdk_methods import CLASS_INITIALISER
from cpscan.core.steps import Edge
from cpscan.formats.names import internal_name

_GENERAL = ("java/lang/Throwable", "java/lang/Exception", "java/lang/RuntimeException")
_DEPTH = 3


class Handlers:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._summary = program.summary
        self._evaluator = Evaluator(program.linking)

    def throwable(self, name: str) -> Thrown:
        """One whose class cannot be read is taken to be unchecked."""
        names = [internal_name(name)]
        while (file := self._program.table.file_named(self._program.loader, names[-1])) and file.superclass:
            if file.superclass in names:
                break
            names.append(file.superclass)
        return Thrown(frozenset(names if _GENERAL[0] in names else [*names, *_GENERAL]))

    def catches(self, method: int, pc: int, thrown: Thrown) -> bool:
        """Whether a `catch` around the instruction takes this, whatever it then does."""
        around = self._evaluator.handlers_around(method, pc)
        return any(handler.catch_type and handler.caught in thrown.names for handler in around)

    def leaving(self, method: int, pc: int, thrown: Thrown, *, general: bool = True) -> Thrown | None:
        """What the method throws if the instruction throws this. None if a handler recovers."""
        handler = None
        while handler := self._evaluator.next_handler(method, pc, thrown, handler):
            if handler.catch_type and (general or handler.caught not in _GENERAL):
                ran = self._evaluator.run(method, _DEPTH, State({}, [thrown]), handler.handler_pc)
                if ran is None or ran[0].returns or ran[0].loops_back:
                    return None
                replacements = [x for x in ran[0].throws if isinstance(x, Thrown)]
                thrown = replacements[0] if len(replacements) == 1 else thrown
        return thrown

    def recover_on_the_way(self, search: Search, step: int, thrown: Thrown) -> bool:
        """A general handler speaks only for the code that its author could see, so not across a dispatch."""
        steps, summary, entries = search.steps, self._summary, self._program.linking.binding.class_entry
        general = True
        for each in reversed(search.methods_to(step)):
            site, callee = steps.site[each], steps.subject[each]
            if site == NONE:
                return self._all_callers_recover(callee, thrown)
            caller = summary.method_of(site)
            is_elsewhere = entries[summary.member_class[caller]] != entries[summary.member_class[callee]]
            if is_elsewhere and steps.edge[each] != Edge.CALL:
                general = False
            if summary.member_signature[callee] == CLASS_INITIALISER:
                thrown = self.throwable("java.lang.ExceptionInInitializerError")
            passed_on = self.leaving(caller, self._offset(steps.edge[each], site), thrown, general=general)
            if passed_on is None:
                return True
            thrown = passed_on
        return False

    def _all_callers_recover(self, entry_point: int, thrown: Thrown) -> bool:
        """Every method of own code is an entry point, even a helper that is only ever tried."""
        summary = self._summary
        sites = self._program.sites_using({entry_point})
        return bool(sites) and not any(self.leaving(summary.method_of(x), summary.pc_of(x), thrown) for x in sites)

    def _offset(self, edge: int, site: int) -> int:
        """A callback comes after the site that made its object, as in `doPrivileged(new Action())`."""
        made_at = self._summary.pc_of(site)
        if edge != Edge.CALLBACK:
            return made_at
        calls = self._program.calls_in(self._summary.method_of(site)).named("doPrivileged")
        return min((pc for pc, _ in calls if pc > made_at), default=made_at)
