"""Where `toString`, `hashCode` or `equals` is called on an object of one final class, also through `Object`."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from cpscan.analysis.conditions.values import Use, Value
from cpscan.analysis.failures.suspect import AtSite
from cpscan.analysis.linking import Linking
from cpscan.analysis.refusals.calls import Calls
from cpscan.core import bytecode as op
from cpscan.core.classfile import STATIC
from cpscan.core.columns import NONE
from cpscan.core.hashing import hash_text
from cpscan.core.summary import METHOD
from cpscan.core.uses import classes_mentioning, sites_on
from cpscan.formats.names import types_in

_OWN = {("toString", "()Ljava/lang/String;"), ("hashCode", "()I"), ("equals", "(Ljava/lang/Object;)Z")}
_HASHED_SETS = ("java/util/HashSet", "java/util/LinkedHashSet", "java/util/Set")
_HASHED_MAPS = (
    "java/util/HashMap",
    "java/util/LinkedHashMap",
    "java/util/Map",
    "java/util/concurrent/ConcurrentHashMap",
)
# Methods of the JDK that call one of the three on their first parameter.
_CALLED_BY = {
    ("java/lang/String", "valueOf"): "toString",
    ("java/lang/StringBuilder", "append"): "toString",
    ("java/io/PrintStream", "print"): "toString",
    ("java/io/PrintStream", "println"): "toString",
    **{("java/util/Objects", name): name for name, _ in _OWN},
    **{(owner, name): "hashCode" for owner in _HASHED_SETS for name in ("add", "contains")},
    **{(owner, name): "hashCode" for owner in _HASHED_MAPS for name in ("put", "putIfAbsent", "computeIfAbsent")},
}
_DEEPEST_HELPER = 3


class ObjectMethodCalls:
    def __init__(self, linking: Linking) -> None:
        self._linking = linking
        self._table = linking.table
        self._summary = linking.summary
        self._calls_in = cache(partial(Calls, linking.table))

    def on(self, class_: int, names: set[str]) -> Iterator[AtSite]:
        """An object is followed from where its type shows into helpers, but not through a field or a collection."""
        type_ = f"L{self._table.name(class_)};"
        for method in self._methods_that_see(class_):
            calls = self._calls_in(method)
            parameters = [x for x, kind in zip(calls.parameters, self._types_by_slot(method)) if kind == type_]
            is_it = partial(_is_of_type, type_, parameters)
            on_its_type = [
                pc for pc, x in calls.at.items() if f"L{x.owner};" == type_ and _method_called_on(x, 0) in names
            ]
            for pc in sorted({*on_its_type, *self._calls_that_take(calls, is_it, names, _DEEPEST_HELPER)}):
                yield AtSite(method, self._site_of(calls, pc))

    def _methods_that_see(self, class_: int) -> list[int]:
        """Those that use the class, have it in their descriptors, or use a member that has."""
        links, summary, name = self._linking.links, self._summary, self._table.name(class_)
        holders = set(classes_mentioning(links, {hash_text(name)}))
        members = {x for y in holders for x in summary.members_of(y) if f"L{name};" in self._table.member(x).descriptor}
        sites = [*sites_on(links, {class_}), *sites_on(links, holders, members)]
        methods = {*map(summary.method_of, sites), *(x for x in members if summary.member_flags[x] & METHOD)}
        return sorted(filter(summary.has_sites, methods))

    def _types_by_slot(self, method: int) -> list[str]:
        own = (
            []
            if self._summary.member_flags[method] & STATIC
            else [f"L{self._table.name(self._summary.member_class[method])};"]
        )
        parameters = types_in(self._table.member(method).descriptor)[:-1]
        return own + [x for x in parameters for _ in range(2 if x in ("J", "D") else 1)]

    def _calls_that_take(
        self, calls: Calls, is_it: Callable[[Value], bool], names: set[str], depth: int
    ) -> Iterator[int]:
        for pc, call in (calls.at | calls.dynamic).items():
            slots = (slot for slot, argument in enumerate(call.arguments) if is_it(argument))
            if any(
                _method_called_on(call, slot) in names or self._passes_on(calls, pc, slot, names, depth)
                for slot in slots
            ):
                yield pc

    def _passes_on(self, calls: Calls, pc: int, slot: int, names: set[str], depth: int) -> bool:
        """Whether the method that is called makes such a call on this parameter."""
        if depth == 0 or pc not in calls.at:
            return False
        helper = self._linking.links.member[self._summary.site_reference[calls.site_at(pc)]]
        if helper == NONE or not self._linking.binding.is_linked(self._summary.member_class[helper]):
            return False
        inner = self._calls_in(helper)
        given = inner.parameters[slot : slot + 1]
        return next(self._calls_that_take(inner, lambda x: x in given, names, depth - 1), None) is not None

    def _site_of(self, calls: Calls, pc: int) -> int:
        """A concatenation may have no site of its own. Then the last one before it stands in."""
        if pc in calls.at:
            return calls.site_at(pc)
        sites = self._summary.sites_of(calls.method)
        return max((x for x in sites if self._summary.pc_of(x) <= pc), default=sites[0])


def _is_of_type(type_: str, parameters: list[Use], value: Value) -> bool:
    return isinstance(value, Use) and (value.descriptor.rpartition(")")[2] == type_ or value in parameters)


def _method_called_on(call: Use, slot: int) -> str | None:
    """Which of the three the call is sure to lead to, for the argument in this slot."""
    if call.opcode == op.INVOKEDYNAMIC:
        return "toString" if call.name == "makeConcatWithConstants" else None
    has_receiver = call.opcode != op.INVOKESTATIC
    if has_receiver and slot == 0:
        return call.name if (call.name, call.descriptor) in _OWN else None
    return _CALLED_BY.get((call.owner, call.name)) if slot == int(has_receiver) else None
