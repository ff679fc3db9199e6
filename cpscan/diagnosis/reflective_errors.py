"""Reported errors that no instruction shows, as when a call is reflective: ask the loaders directly."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from cpscan.analysis.analysis import Analysis
from cpscan.core.classfile import ABSTRACT, PUBLIC, Member, Tag
from cpscan.core.hashing import hash_text, signature_of
from cpscan.core.resolution import CONFLICT, select_method
from cpscan.diagnosis.stack_traces import TYPE_NOT_PRESENT, ReportedError
from cpscan.formats.names import binary_name, classes_in, internal_name, java_member
from cpscan.loading.defining import ILLEGAL_ACCESS, INCOMPATIBLE, NO_CLASS_DEF, NOT_FOUND, Definer
from cpscan.loading.entries import Entry
from cpscan.loading.loaders import Loader
from cpscan.model.errors import FormatError
from cpscan.model.failure import Failure, FailureKind

MEMBER_ERRORS = ("NoSuchMethodError", "NoSuchFieldError", "AbstractMethodError")
NOT_INITIALISED = "Could not initialize class "
OF_AN_ABSENT_CLASS = (NO_CLASS_DEF, NOT_FOUND, TYPE_NOT_PRESENT)
_LAMBDA_HOST = re.compile(r"(?<![\w$.])([\w$.]+)\$\$Lambda")


def failures_behind(analysis: Analysis, error: ReportedError) -> Iterator[Failure]:
    dispatched = error.throws == ILLEGAL_ACCESS and not re.search("access|final", error.message)
    if error.throws == "AbstractMethodError" and "$$Lambda" in error.message:
        yield from _of_lambda(analysis, error)
    elif error.throws == INCOMPATIBLE and error.message.startswith("Conflicting default methods"):
        yield from _of_default_methods(analysis, error)
    elif error.message.endswith("not a subtype") or "does not implement the requested interface" in error.message:
        yield from _of_subtype(analysis, error)
    elif error.throws in MEMBER_ERRORS or dispatched:
        if error.member and error.member[0]:
            yield from _of_member(analysis, error, *error.member)
    elif error.classes and not error.message.startswith(NOT_INITIALISED):
        yield from _of_class(analysis, error)


def classes_named(analysis: Analysis, names: list[str]) -> list[int]:
    """The classes of these names, as each loader finds them."""
    table = analysis.linking.table
    found = (table.find(loader, name) for name in names for loader in reversed(analysis.engine.loaders.values()))
    return [class_ for class_ in dict.fromkeys(found) if class_ is not None and class_ >= 0]


def _of_class(analysis: Analysis, error: ReportedError) -> Iterator[Failure]:
    name = error.classes[1 if error.classes[0].endswith("/class") else 0]  # a digest error names the file
    place, refusal = Definer(analysis.engine).load_class(analysis.engine.loader(None), name, assume=False)
    if refusal and place and refusal.throws in (error.throws, NOT_FOUND):
        yield analysis.prediction.classes.of_error(refusal)
    elif not place and error.throws in OF_AN_ABSENT_CLASS and _may_ask_for(analysis, error, name):
        yield replace(analysis.prediction.classes.missing(name, None), throws=error.throws, message=error.message)


def _may_ask_for(analysis: Analysis, error: ReportedError, name: str) -> bool:
    """Any classpath lacks most classes. This one must name the class, hold code that the trace shows running, or have
    an entry that the JVM skips."""
    binding = analysis.linking.binding
    running = classes_named(analysis, [frame for frame, _ in error.frames])
    if analysis.skipped_entries or any(map(binding.is_linked, running)) or binding.names(hash_text(name)):
        return True
    if error.throws == TYPE_NOT_PRESENT:
        return any(_mentions(place.entry, name) for place in analysis.engine.places if not place.jdk)
    named = (x for place in analysis.engine.places for x, _ in analysis.entry_cache.names_in_descriptors(place.entry))
    return binary_name(name) in named


def _mentions(entry: Entry, name: str) -> bool:
    """A generic type or an annotation may name a class that no instruction uses, so the summaries do not have it."""
    in_a_signature = re.compile(f"L{re.escape(name)}[;<]".encode())
    try:
        return any(in_a_signature.search(entry.read_class(class_)) for class_ in entry.classes)
    except FormatError:
        return True  # what cannot be read may name it


def _of_subtype(analysis: Analysis, error: ReportedError) -> Iterator[Failure]:
    """A service comes before its provider in the message, and an interface after its class."""
    table, hierarchy = analysis.linking.table, analysis.linking.hierarchy
    names = error.classes[::2]
    if len(names) != 2:
        return
    name, wanted = names if error.throws == INCOMPATIBLE else names[::-1]
    for loader in analysis.engine.loaders.values():
        class_, above = table.find(loader, name), table.find(loader, wanted)
        if class_ is None or above is None or min(class_, above) < 0 or hierarchy.is_incomplete(class_):
            continue
        if not hierarchy.is_subtype(class_, above):
            yield _failure(analysis, error, FailureKind.NOT_ASSIGNABLE, class_, above)


def _of_default_methods(analysis: Analysis, error: ReportedError) -> Iterator[Failure]:
    """The message names the two methods, and not the class that inherits both."""
    interfaces = classes_named(analysis, error.classes[1::2])
    name = error.message.rpartition(".")[2]
    file = analysis.linking.table.file(interfaces[0]) if len(interfaces) > 1 else None
    for method in (x for x in file.methods if x.name == name) if file else ():
        for receiver in _instantiable(analysis, interfaces):
            if _selected(analysis, receiver, method) == CONFLICT:
                member = java_member(name, method.descriptor)
                yield _failure(analysis, error, FailureKind.WRONG_KIND, receiver, interfaces[-1], member)


def _of_lambda(analysis: Analysis, error: ReportedError) -> Iterator[Failure]:
    """A lambda implements only the method that its interface had when it was compiled."""
    table = analysis.linking.table
    member = error.member[1] if error.member else ""
    for host in classes_named(analysis, [internal_name(x) for x in _LAMBDA_HOST.findall(error.message)[:1]]):
        file = table.file(host)
        made = [file.name_and_type(x) for x in file.slots() if file.tag(x) == Tag.INVOKE_DYNAMIC] if file else []
        for implemented, descriptor in made:
            for interface in classes_named(analysis, classes_in(descriptor)[-1:]):
                declared = table.file(interface)
                methods = [x for x in declared.methods if x.flags & ABSTRACT] if declared else []
                if any(x.name != implemented and java_member(x.name, x.descriptor) == member for x in methods):
                    failure = _failure(analysis, error, FailureKind.NO_IMPLEMENTATION, host, interface, member)
                    yield replace(failure, via=table.name(interface))


def _of_member(analysis: Analysis, error: ReportedError, owner: str, member: str) -> Iterator[Failure]:
    table, hierarchy, summary = analysis.linking.table, analysis.linking.hierarchy, analysis.linking.summary
    class_ = table.find(_loader_of_caller(analysis, error), owner)
    if class_ is None or class_ < 0 or hierarchy.is_incomplete(class_):
        return
    declarations = [
        (ancestor, x)
        for ancestor in hierarchy.ancestors_of(class_)
        if (file := table.file(ancestor))
        for x in file.members
        if member in (java_member(x.name, x.descriptor), x.name) and (ancestor == class_ or x.name != "<init>")
    ]
    if error.throws not in ("AbstractMethodError", ILLEGAL_ACCESS):
        yield from () if declarations else [_failure(analysis, error, FailureKind.NO_MEMBER, class_, None, member)]
    elif declarations:  # a call was dispatched to this class or, if it is abstract, to one below it
        declarer, method = declarations[0]
        for receiver in _instantiable(analysis, [class_]) if summary.class_flags[class_] & ABSTRACT else [class_]:
            selected = _selected(analysis, receiver, method)
            flags = summary.member_flags[selected] if selected >= 0 else PUBLIC | ABSTRACT
            if not flags & PUBLIC if error.throws == ILLEGAL_ACCESS else flags & ABSTRACT:
                yield _failure(analysis, error, FailureKind.NO_IMPLEMENTATION, receiver, declarer, member)


def _loader_of_caller(analysis: Analysis, error: ReportedError) -> Loader:
    """A reference is resolved through the loader of the class that makes it."""
    callers = classes_named(analysis, [frame for frame, _ in error.frames[:1]])
    has_own_loader = callers and not analysis.linking.table.entry_of(callers[0]).jdk
    return analysis.linking.table.loader_of(callers[0]) if has_own_loader else analysis.engine.loader(None)


def _instantiable(analysis: Analysis, supertypes: list[int]) -> list[int]:
    """The concrete classes that have all of these supertypes."""
    hierarchy = analysis.linking.hierarchy
    return [
        class_
        for class_ in hierarchy.subtypes_of({supertypes[0]})
        if not (hierarchy.summary.class_flags[class_] & ABSTRACT or hierarchy.is_incomplete(class_))
        and all(hierarchy.is_subtype(class_, supertype) for supertype in supertypes)
    ]


def _selected(analysis: Analysis, receiver: int, method: Member) -> int:
    return select_method(analysis.linking.hierarchy, receiver, signature_of(method.name, method.descriptor))


def _failure(
    analysis: Analysis, error: ReportedError, kind: FailureKind, culprit: int, other: int | None, member: str = ""
) -> Failure:
    """The top frame of the trace meets the fault."""
    table = analysis.linking.table
    caller = next(iter(classes_named(analysis, [name for name, _ in error.frames[:1]])), None)
    result, _, name = member.partition(" ") if "(" in member else member.rpartition(" ")
    return Failure(
        kind=kind,
        throws=error.throws,
        message=error.message,
        culprit=table.name(culprit),
        holder=table.entry_of(culprit),
        other=None if other is None else table.entry_of(other),
        member=member and f"{result} {binary_name(table.name(culprit))}.{name}".strip(),
        referrer="" if caller is None else table.name(caller),
        user=None if caller is None else table.entry_of(caller),
    )
