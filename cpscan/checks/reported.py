"""From an error that a JVM threw, back to the failure of this classpath that produces it."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from msgspec import structs

from cpscan.binary.classfile import ABSTRACT
from cpscan.binary.names import binary_name, java_member
from cpscan.checks import duplicate_definition, module_graph, split_package
from cpscan.checks.failures import describe, groups
from cpscan.checks.linkage import rule_of
from cpscan.checks.subject import Subject
from cpscan.delegation.defining import INCOMPATIBLE, NO_CLASS_DEF, NOT_FOUND, Definer
from cpscan.inputs.stack_traces import ReportedError, frame_name
from cpscan.linking.failure import Failure
from cpscan.model.finding import Finding
from cpscan.scanner.index import signatures

_CERTAIN_KINDS = {"service-provider": "broken", "duplicate-definition": "crosses", "split-package": "fails"}
_MEMBER_ERRORS = ("NoSuchMethodError", "NoSuchFieldError", "AbstractMethodError")
NOT_INITIALISED = "Could not initialize class "
_SHOWN_FRAMES = 8


def findings_for(subject: Subject, error: ReportedError) -> list[Finding]:
    """The trace proves that the code runs, so reach and guards do not matter here."""
    findings = list(_structural(subject, error))
    if not findings:
        matching = [x for x in chain(subject.linker.failures, _verified(subject, error)) if _matches(subject, x, error)]
        callers = [name for name, _ in error.frames]
        nearest = min((callers.index(x.referrer) for x in matching if x.referrer in callers), default=None)
        matching = [x for x in matching if nearest is None or x.referrer == callers[nearest]] or list(
            _asked(subject, error)
        )
        for group in groups(matching, lambda x: (rule_of(x), x.throws, x.holder)):
            findings.append(
                describe(subject, [structs.replace(x, status="reached") for x in group], rule_of(group[0]), "reached")
            )
    frames = [frame for frame in error.frames if not frame[0].startswith(("java/", "jdk/", "sun/"))][:_SHOWN_FRAMES]
    return [
        structs.replace(
            finding,
            kind=_CERTAIN_KINDS.get(finding.rule, finding.kind),
            why="This classpath produces the reported error.",
            chain=tuple(map(frame_name, reversed(frames))) or finding.chain,
        )
        for finding in findings
    ]


def _structural(subject: Subject, error: ReportedError) -> Iterator[Finding]:
    names = {binary_name(name) for name in error.classes}
    if error.throws in ("LinkageError", "ClassCastException"):
        cast = [x for x in error.classes[::2] if error.classes[::2].count(x) > 1]  # a cast names one class twice
        names = names if error.throws == "LinkageError" else set(map(binary_name, cast))
        found = (x for x in duplicate_definition.check(subject) if names.intersection(x.classes))
        yield from (structs.replace(x, throws=error.throws) for x in found)
    elif error.throws == "SecurityException":
        sealing = "seal" in error.message
        found = (x for x in split_package.check(subject) if x.throws and ("sealing" in x.message) == sealing)
        yield from (
            x
            for x in found
            if names.intersection(x.members) or not names.intersection(map(binary_name, error.classes[1:]))
        )
    elif error.throws.endswith("Exception") and error.throws != NOT_FOUND:
        yield from module_graph.check(subject)


def _rows(subject: Subject, names: list[str]) -> Iterator[int]:
    """The classes of these names, as each loader finds them."""
    table = subject.linker.table
    rows = (table.find(loader, name) for name in names for loader in reversed(subject.engine.loaders.values()))
    return (row for row in dict.fromkeys(rows) if row is not None and row >= 0)


def _verified(subject: Subject, error: ReportedError) -> Iterator[Failure]:
    """The scan verifies only classes that it reaches, so verify those that the error and the trace name."""
    if error.throws in ("VerifyError", INCOMPATIBLE, NO_CLASS_DEF):
        for row in _rows(subject, error.classes + [name for name, _ in error.frames[:_SHOWN_FRAMES]]):
            yield from subject.linker.verification.of_class(row) if row < subject.linker.table.linked else ()


def _matches(subject: Subject, failure: Failure, error: ReportedError) -> bool:
    if error.message.startswith(NOT_INITIALISED):
        name = error.classes[0]
        calls = (
            map(subject.linker.table.method_name, subject.linker.reach.chain(failure.site))
            if failure.status == "reached"
            else ()
        )
        return f"{binary_name(name)}.<clinit>" in calls or _is_in_initialiser(subject, failure, name)
    if failure.throws != error.throws and {failure.throws, error.throws} != {NO_CLASS_DEF, NOT_FOUND}:
        return False
    if error.throws in _MEMBER_ERRORS and error.member:
        owner, member = error.member
        return owner in ("", failure.culprit) and _is_member(failure, member)
    if error.throws in (NO_CLASS_DEF, NOT_FOUND):
        return failure.culprit in error.classes[:1] + error.classes[2:3]
    if named := [name for name in error.classes if "/" in name]:
        return failure.culprit in named or (bool(failure.service) and failure.via in named)
    # Some messages name no class.
    return not error.frames or bool(failure.stage) or failure.referrer == error.frames[0][0]


def _is_in_initialiser(subject: Subject, failure: Failure, name: str) -> bool:
    table = subject.linker.table
    if failure.referrer != name or (failure.status == "optional" and failure.origin != "absent"):
        return False
    return failure.stage.startswith("verifying") or (
        failure.site >= 0 and table.member(table.method_of(failure.site)).name == "<clinit>"
    )


def _is_member(failure: Failure, reported: str) -> bool:
    result, _, rest = failure.member.partition(" ")
    declared = rest.removeprefix(f"{binary_name(failure.culprit)}.")
    return reported in (f"{result} {declared}", declared.partition("(")[0])


def _asked(subject: Subject, error: ReportedError) -> Iterator[Failure]:
    """No class here makes the reference, as when it is reflective or its maker was left out: ask the loaders directly."""
    linker, loader = subject.linker, subject.engine.loader(None)
    if error.throws in _MEMBER_ERRORS:
        if error.member and error.member[0]:
            yield from _asked_member(subject, error, *error.member)
    elif error.classes and not error.message.startswith(NOT_INITIALISED):
        name = error.classes[0]
        place, refusal = Definer(subject.engine).load_class(loader, name, assume=False)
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


def _asked_member(subject: Subject, error: ReportedError, owner: str, member: str) -> Iterator[Failure]:
    linker, table = subject.linker, subject.linker.table
    place = subject.engine.find(subject.engine.loader(None), owner)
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
    other = None
    if error.throws == "AbstractMethodError":
        if not declarations:
            return
        declarer, method = declarations[0]
        selected = linker.resolver.select(np.array([row]), signatures([(method.name, method.descriptor)]))[0]
        if selected >= 0 and not linker.resolver.member_flags[selected] & ABSTRACT:
            return
        other = table.place_of(declarer)
    elif declarations:
        return
    caller = next(_rows(subject, [name for name, _ in error.frames[:1]]), None)
    result, _, name = member.rpartition(" ") if "(" not in member else member.partition(" ")
    yield Failure(
        throws=error.throws, message=error.message, culprit=owner, holder=place, other=other,
        member=f"{result} {binary_name(owner)}.{name}".strip(),
        referrer="" if caller is None else table.names[caller], place=None if caller is None else table.place_of(caller),
    )  # fmt: skip
