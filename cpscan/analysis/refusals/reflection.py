"""Deep reflection on the JDK's own classes, where constants say which class it is."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from cpscan.analysis.conditions.values import ClassObject, Use, Value
from cpscan.analysis.failures.suspect import AtSite
from cpscan.analysis.refusals.calls import Calls
from cpscan.analysis.refusals.candidate import Candidate
from cpscan.analysis.refusals.program import Program
from cpscan.core.classfile import PUBLIC
from cpscan.core.summary import Use as SiteUse
from cpscan.formats.names import binary_name, internal_name
from cpscan.model.refusal import HiddenField, KnownRefusal, Refusal

_LOOKUPS = ("getDeclaredField", "getDeclaredFields", "getDeclaredMethod", "getDeclaredConstructor")
_SET_ACCESSIBLE = tuple(
    f"java.lang.reflect.{name}.setAccessible" for name in ("AccessibleObject", "Field", "Method", "Constructor")
)


class _Lookup(NamedTuple):
    """A member that is looked up and made accessible."""

    how: str
    class_: Value
    name: Value | None
    opener: Calls
    lookup_pc: int
    opening_pc: int


class Opened(NamedTuple):
    """A member of the JDK that is looked up and made accessible, straight or by a helper that is given its class."""

    owner: str
    name: str | None  # None: whichever field fits
    lookup: _Lookup
    caller: tuple[Calls, int] | None = None  # of the helper, with the offset of the call


def opened_members(program: Program, matters: Callable[[int], bool]) -> list[Opened]:
    summary = program.summary
    sites = program.sites_using(set(program.methods(_SET_ACCESSIBLE)))
    opened = []
    helpers: dict[int, list[_Lookup]] = {}
    for method in filter(matters, dict.fromkeys(map(summary.method_of, sites))):
        for lookup in _lookups_in(program.calls_in(method)):
            if lookup.class_ in lookup.opener.parameters:
                helpers.setdefault(method, []).append(lookup)
            elif owner := _class_named_by(lookup.class_):
                opened += _if_closed(program, Opened(owner, _name_of(lookup, lookup.name), lookup))
    for site in program.sites_using(set(helpers)):
        method = summary.method_of(site)
        if matters(method) and _names_a_class_of_the_jdk(program, method):
            helper = program.linking.links.member[summary.site_reference[site]]
            opened += _through_helper(program, program.calls_in(method), summary.pc_of(site), helpers[helper])
    return list(dict.fromkeys(opened))


def _lookups_in(calls: Calls) -> Iterator[_Lookup]:
    lookups = [(pc, call) for pc, call in calls.named(*_LOOKUPS) if call.owner == "java/lang/Class"]
    for opening_pc, opening in calls.named("setAccessible"):
        sources = [(pc, call) for pc, call in lookups if call == opening.arguments[0]]
        # A member that is picked from a list in a loop is not followed, but it can only come from that list.
        if len(lookups) == 1 and lookups[0][1].name == "getDeclaredFields":
            sources = lookups
        for pc, call in sources[:1] if opening.arguments[-1] == 1 else ():
            name = call.arguments[1] if call.name in ("getDeclaredField", "getDeclaredMethod") else None
            yield _Lookup(call.name, call.arguments[0], name, calls, pc, opening_pc)


def _name_of(lookup: _Lookup, name: Value | None) -> str | None:
    if lookup.how == "getDeclaredConstructor":
        return "<init>"
    return name if isinstance(name, str) else None


def _class_named_by(value: Value) -> str | None:
    if isinstance(value, Use) and value.name in ("forName", "loadClass"):
        return next((internal_name(x) for x in value.arguments if isinstance(x, str)), None)
    return value.name if isinstance(value, ClassObject) else None


def _names_a_class_of_the_jdk(program: Program, method: int) -> bool:
    summary, binding = program.summary, program.linking.binding
    references = (summary.site_reference[site] for site in summary.sites_of(method))
    named = (binding.owner(x) for x in references if summary.use_of(x) >= SiteUse.LITERAL)
    return any(class_ >= 0 and binding.is_platform(class_) for class_ in named)


def _through_helper(program: Program, caller: Calls, pc: int, lookups: list[_Lookup]) -> Iterator[Opened]:
    if pc not in caller.at:
        return  # a method reference
    for call_pc, call in caller.named(caller.at[pc].name):
        for lookup in lookups if caller.site_at(call_pc) == caller.site_at(pc) else ():
            given: dict[Value | None, Value] = dict(zip(lookup.opener.parameters, call.arguments))
            if owner := _class_named_by(given.get(lookup.class_, lookup.class_)):
                name = _name_of(lookup, given.get(lookup.name, lookup.name))
                yield from _if_closed(program, Opened(owner, name, lookup, (caller, call_pc)))


def _if_closed(program: Program, opened: Opened) -> list[Opened]:
    """A public member of a public class needs no opening, and one that is not there is never opened."""
    how = opened.lookup.how
    place = program.place_of(opened.owner)
    file = program.table.file_named(program.loader, opened.owner) if place and place.jdk else None
    if file is None or (opened.name is None and "Field" not in how):
        return []
    members = [x for x in (file.fields if "Field" in how else file.methods) if opened.name in (None, x.name)]
    are_public = [bool(member.flags & file.flags & PUBLIC) for member in members]
    if not members:
        return [opened] if program.engine.launch.java_home is None else []  # ct.sym has no private members
    is_public = all(are_public) if opened.name is None else any(are_public)
    return [] if is_public else [opened]


def of_opening(program: Program, known: KnownRefusal, opened: Opened, hidden: set[str]) -> Iterator[Candidate]:
    """`hidden` are the classes whose fields this JDK hides from reflection."""
    lookup = opened.lookup
    is_hidden = "Field" in lookup.how and binary_name(opened.owner) in hidden
    option = program.option_to_open(opened.owner, lookup.opener.class_)
    if isinstance(known.when, HiddenField):
        if is_hidden and opened.name:
            yield _candidate(program, known, opened, lookup.lookup_pc, "")
    elif option and not is_hidden:
        yield _candidate(program, known, opened, lookup.opening_pc, option)


def _candidate(program: Program, known: KnownRefusal, opened: Opened, pc: int, option: str) -> Candidate:
    opener = opened.lookup.opener
    user = opened.caller[0].class_ if opened.caller else opener.class_
    owner = binary_name(opened.owner)
    member = f"{owner}.{opened.name}" if opened.name else f"a field of {owner}"
    refusal = Refusal(
        known=known,
        entries=(program.table.entry_of(user),),
        classes=(opened.owner, program.table.name(user), program.table.name(opener.class_)),
        operands=(("member", member), ("option", option)),
    )
    inner = AtSite(opener.method, opener.site_at(pc))
    if opened.caller is None:
        return Candidate(refusal, (inner,), pc)
    caller, call_pc = opened.caller
    return Candidate(refusal, (AtSite(caller.method, caller.site_at(call_pc)),), call_pc, (inner, pc))
