"""Reported errors that the linker does not foresee, as when a call is reflective: ask the loaders directly."""

import re
from collections.abc import Iterator

import numpy as np
from msgspec import structs

from cpscan.analysis.analysis import Analysis
from cpscan.analysis.failure import Failure
from cpscan.analysis.resolution import CONFLICT
from cpscan.diagnosis.stack_traces import ReportedError
from cpscan.formats.arrays import Array, where
from cpscan.formats.classfile import ABSTRACT, PROTECTED, PUBLIC, STATIC, Member, Tag
from cpscan.formats.names import binary_name, classes_in, internal_name, java_member
from cpscan.loading.defining import ILLEGAL_ACCESS, INCOMPATIBLE, NO_CLASS_DEF, NOT_FOUND, Definer
from cpscan.loading.search_path import Place
from cpscan.store.index import signatures

MEMBER_ERRORS = ("NoSuchMethodError", "NoSuchFieldError", "AbstractMethodError")
NOT_INITIALISED = "Could not initialize class "


def rebuilt(analysis: Analysis, error: ReportedError) -> Iterator[Failure]:
    dispatched = error.throws == ILLEGAL_ACCESS and not re.search("access|final", error.message)
    if error.throws == "AbstractMethodError" and "$$Lambda" in error.message:
        yield from _asked_lambda(analysis, error)
    elif error.throws == INCOMPATIBLE and error.message.startswith("Conflicting default methods"):
        yield from _asked_defaults(analysis, error)
    elif error.message.startswith("Bad access to protected data"):
        yield from _asked_protected(analysis, error)
    elif "nest member" in error.message:
        yield from _asked_nest(analysis, error)
    elif error.message.endswith("not a subtype") or "does not implement the requested interface" in error.message:
        yield from _asked_subtype(analysis, error)
    elif error.throws in MEMBER_ERRORS or dispatched:
        if error.member and error.member[0]:
            yield from _asked_member(analysis, error, *error.member)
    elif error.classes and not error.message.startswith(NOT_INITIALISED):
        yield from _asked_class(analysis, error)


def rows_named(analysis: Analysis, names: list[str]) -> Iterator[int]:
    """The classes of these names, as each loader finds them."""
    table = analysis.linker.table
    rows = (table.find(loader, name) for name in names for loader in reversed(analysis.engine.loaders.values()))
    return (row for row in dict.fromkeys(rows) if row is not None and row >= 0)


def _asked_class(analysis: Analysis, error: ReportedError) -> Iterator[Failure]:
    linker, loader = analysis.linker, analysis.engine.loader(None)
    name = error.classes[error.classes[0].endswith("/class")]  # a digest error names the file
    place, refusal = Definer(analysis.engine).load_class(loader, name, assume=False)
    if refusal and place and refusal.throws in (error.throws, NOT_FOUND):
        yield linker.faults.of_error(refusal)
    elif not place and error.throws in (NO_CLASS_DEF, NOT_FOUND):
        holder = linker.faults.holder_of(loader, name, None)
        yield Failure(
            throws=error.throws,
            message=error.message,
            culprit=name,
            holder=holder,
            referrer="",
            place=None,
            missing=True,
        )


def _asked_subtype(analysis: Analysis, error: ReportedError) -> Iterator[Failure]:
    """A service comes before its provider in the message, and an interface after its class."""
    table, hierarchy, names = analysis.linker.table, analysis.linker.hierarchy, error.classes[::2]
    if len(names) == 2:
        name, wanted = names if error.throws == INCOMPATIBLE else names[::-1]
        for loader in analysis.engine.loaders.values():
            row, above = table.find(loader, name), table.find(loader, wanted)
            if row is None or above is None or min(row, above) < 0 or hierarchy.incomplete[row]:
                continue
            if not hierarchy.is_subtype(row, above):
                yield _failure(analysis, error, row, table.place_of(above), "")


def _asked_protected(analysis: Analysis, error: ReportedError) -> Iterator[Failure]:
    """A subclass in another package may use a protected member only on objects of its own class."""
    table, found = analysis.linker.table, re.search(r"Type '(\S+)' .*assignable to '(\S+)'", error.message)
    rows = list(rows_named(analysis, list(found.groups()))) if found else []
    if len(rows) == 2 and (owner := table.file(rows[0])) and (user := table.file(rows[1])):
        used = {user.member_ref(x) for x in user.slots() if user.tag(x) in (Tag.FIELDREF, Tag.METHODREF)}
        for x in (*owner.fields, *owner.methods):
            if x.flags & (PROTECTED | STATIC) == PROTECTED and (owner.name, x.name, x.descriptor) in used:
                yield _failure(analysis, error, rows[0], table.place_of(rows[1]), java_member(x.name, x.descriptor))


def _asked_nest(analysis: Analysis, error: ReportedError) -> Iterator[Failure]:
    """A nested class and its host must come from one compilation, and from one loader."""
    table = analysis.linker.table
    for row in rows_named(analysis, error.classes):
        if (file := table.file(row)) and (named := file.attributes.get("NestHost")):
            host = table.find(table.loader_of(row), file.class_name(int.from_bytes(named)))
            if host is not None and host >= 0 and (outer := table.file(host)):
                listed = file.name in (outer.class_list("NestMembers") or ())
                if not listed or table.package[host] != table.package[row]:
                    yield _failure(analysis, error, host, table.place_of(row), "")


def _asked_defaults(analysis: Analysis, error: ReportedError) -> Iterator[Failure]:
    """The message names the two methods, and not the class that inherits both."""
    table = analysis.linker.table
    interfaces, name = list(rows_named(analysis, error.classes[1::2])), error.message.rpartition(".")[2]
    file = table.file(interfaces[0]) if len(interfaces) > 1 else None
    for method in (x for x in file.methods if x.name == name) if file else ():
        for row, selected in _selections(analysis, _instantiable(analysis, interfaces), method):
            if selected == CONFLICT:
                yield _failure(
                    analysis, error, row, table.place_of(interfaces[-1]), java_member(name, method.descriptor)
                )


def _asked_lambda(analysis: Analysis, error: ReportedError) -> Iterator[Failure]:
    """A lambda implements only the method that its interface had when it was compiled."""
    table, member = analysis.linker.table, error.member[1] if error.member else ""
    for host in rows_named(analysis, [internal_name(x) for x in re.findall(r"([\w$.]+)\$\$Lambda", error.message)[:1]]):
        file = table.file(host)
        made = [file.name_and_type(x) for x in file.slots() if file.tag(x) == Tag.INVOKE_DYNAMIC] if file else []
        for implemented, descriptor in made:
            for row in rows_named(analysis, classes_in(descriptor)[-1:]):
                interface = table.file(row)
                methods = [x for x in interface.methods if x.flags & ABSTRACT] if interface else []
                if any(x.name != implemented and java_member(x.name, x.descriptor) == member for x in methods):
                    failure = _failure(analysis, error, host, table.place_of(row), member)
                    yield structs.replace(failure, via=table.names[row])


def _asked_member(analysis: Analysis, error: ReportedError, owner: str, member: str) -> Iterator[Failure]:
    linker, table = analysis.linker, analysis.linker.table
    place = analysis.engine.find(analysis.engine.loader(None), owner)
    row = table.row_of(place, owner) if place else None
    if row is None or linker.hierarchy.incomplete[row]:
        return
    declarations = [
        (ancestor, x)
        for ancestor in linker.hierarchy.ancestors(np.array([row]))[0].tolist()
        if (file := table.file(ancestor))
        for x in (*file.fields, *file.methods)
        if member in (java_member(x.name, x.descriptor), x.name) and (ancestor == row or x.name != "<init>")
    ]
    if error.throws not in ("AbstractMethodError", ILLEGAL_ACCESS):
        yield from () if declarations else [_failure(analysis, error, row, None, member)]
    elif declarations:  # a call was dispatched to this class or, if it is abstract, to one below it
        declarer, method = declarations[0]
        receivers = _instantiable(analysis, [row]) if table.flags[row] & ABSTRACT else np.array([row])
        for receiver, selected in _selections(analysis, receivers, method):
            flags = linker.resolver.member_flags[selected] if selected >= 0 else PUBLIC | ABSTRACT
            if not flags & PUBLIC if error.throws == ILLEGAL_ACCESS else flags & ABSTRACT:
                yield _failure(analysis, error, receiver, table.place_of(declarer), member)


def _instantiable(analysis: Analysis, supertypes: list[int]) -> Array:
    """The concrete classes that have all of these supertypes."""
    table, hierarchy = analysis.linker.table, analysis.linker.hierarchy
    rows = where((hierarchy.loads & ~hierarchy.incomplete & (table.flags & ABSTRACT == 0))[: table.linked])
    for supertype in supertypes:
        rows = rows[hierarchy.are_subtypes(rows, np.full(len(rows), supertype))]
    return rows


def _selections(analysis: Analysis, receivers: Array, method: Member) -> Iterator[tuple[int, int]]:
    wanted = signatures([(method.name, method.descriptor)]).repeat(len(receivers))
    return zip(receivers.tolist(), analysis.linker.resolver.select(receivers, wanted).tolist())


def _failure(analysis: Analysis, error: ReportedError, row: int, other: Place | None, member: str) -> Failure:
    """The class in this row is at fault, and the top frame of the trace meets the fault."""
    table = analysis.linker.table
    owner, place = table.names[row], table.place_of(row)
    caller = next(rows_named(analysis, [name for name, _ in error.frames[:1]]), None)
    result, _, name = member.rpartition(" ") if "(" not in member else member.partition(" ")
    return Failure(
        throws=error.throws,
        message=error.message,
        culprit=owner,
        holder=place,
        other=other,
        member=member and f"{result} {binary_name(owner)}.{name}".strip(),
        referrer="" if caller is None else table.names[caller],
        place=None if caller is None else table.place_of(caller),
    )
