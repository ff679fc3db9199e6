"""The calls that one method makes, each with where its arguments come from."""

from functools import cached_property

from cpscan.analysis.class_table import ClassTable
from cpscan.analysis.conditions.method_run import MethodRun, State
from cpscan.analysis.conditions.values import ANYTHING, Known, Outcome, Thrown, Use, Value
from cpscan.core import bytecode as op
from cpscan.model.errors import FormatError

_MOST_PARAMETERS = 8


class Calls:
    """Nothing outside the method is followed, so a result stays the `Use` that gives it."""

    def __init__(self, table: ClassTable, method: int) -> None:
        self.method = method
        self.class_ = table.summary.member_class[method]
        self.at: dict[int, Use] = {}  # as on the first way to each
        self.tested: set[Value] = set()  # the values that a branch depends on
        self.parameters = [Use(self.class_, op.ALOAD, "", str(slot), "", ()) for slot in range(_MOST_PARAMETERS)]
        self._summary = table.summary
        self._bytecode = b""
        self._file = table.file(self.class_)
        try:
            if code := self._file and self._file.code(method - table.summary.first_member[self.class_]):
                self._bytecode = code.bytecode
                self._run = MethodRun(self, self.class_, code)
                self._run.run(0, State(dict(enumerate(self.parameters)), []))
        except (IndexError, ValueError, FormatError):
            self.at.clear()

    def named(self, *names: str) -> list[tuple[int, Use]]:
        return [(pc, call) for pc, call in self.at.items() if call.name in names]

    def site_at(self, pc: int) -> int:
        """The summary leaves out a site that repeats an earlier one, which then stands for it."""
        summary = self._summary
        same = {x for x, call in self.at.items() if _target(call) == _target(self.at[pc]) and x <= pc}
        sites = summary.sites_of(self.method)
        return max((site for site in sites if summary.pc_of(site) in same), default=sites[0])

    @cached_property
    def _offsets(self) -> list[int]:
        return list(op.offsets(self._bytecode))

    def result_before(self, pc: int) -> Use | None:
        """The call whose result is on top of the stack, straight or through a local that is set once."""
        code = self._bytecode
        previous = dict(zip(self._offsets[1:], self._offsets))
        source = previous.get(pc, pc)
        if op.general_form(code, source) != op.ALOAD:
            return self.at.get(source)
        stores = [x for x in self._offsets if op.general_form(code, x) == op.ASTORE]
        stores = [x for x in stores if op.local_index(code, x) == op.local_index(code, source)]
        return self.at.get(previous.get(stores[0], pc)) if len(stores) == 1 else None

    def kept_as(self, pc: int) -> str | None:
        """The name of the field that the call's result goes straight to, or of this method if it is returned."""
        following = pc + op.instruction_length(self._bytecode, pc)
        assert self._file
        if self._bytecode[following] in (op.PUTSTATIC, op.PUTFIELD):
            return self._file.name_and_type(op.pool_index(self._bytecode, following))[0]
        if self._bytecode[following] == op.ARETURN:
            return self._file.member(self.method - self._summary.first_member[self.class_]).name
        return None

    # What a run asks of the program

    def effect_of(self, use: Use, is_tried: bool) -> Outcome:
        pc = next(reversed(self._run.live))  # on a first visit, the present instruction is the newest live one
        if self._bytecode[pc] == use.opcode:
            self.at.setdefault(pc, use)
        return Outcome(use, ANYTHING.throws)

    def value_of(self, value: Value) -> Value:
        self.tested.add(value)
        return Known.NOTHING if isinstance(value, Use) else value

    def linking_throws(self, pc: int) -> Thrown | None:
        return None

    def instance(self, name: str) -> Value:
        return Known.NOT_NULL

    def is_instance(self, value: Value, name: str) -> Value:
        self.tested.add(value)
        return Known.NOTHING

    def as_thrown(self, value: Value) -> Thrown | Known:
        return Known.NOTHING


def _target(call: Use) -> tuple[str, str, str]:
    return call.owner, call.name, call.descriptor
