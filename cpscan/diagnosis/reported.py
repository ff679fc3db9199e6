"""From an error that a JVM threw, back to the failure of this classpath that produces it."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from msgspec import structs

from cpscan.analysis.analysis import Analysis
from cpscan.analysis.failure import Failure
from cpscan.checks import duplicate_definition, loader_failures, module_graph, split_package
from cpscan.checks.failures import describe, groups
from cpscan.checks.linkage import rule_of
from cpscan.diagnosis.rebuilt import MEMBER_ERRORS, NOT_INITIALISED, rebuilt, rows_named
from cpscan.diagnosis.stack_traces import ReportedError, frame_name
from cpscan.formats.names import binary_name, internal_name
from cpscan.loading.defining import INCOMPATIBLE, NO_CLASS_DEF, NOT_FOUND
from cpscan.model.finding import Finding

_CERTAIN_KINDS = {"service-provider": "broken", "duplicate-definition": "crosses", "split-package": "fails"}
_SHOWN_FRAMES = 8


def findings_for(analysis: Analysis, error: ReportedError) -> list[Finding]:
    """The trace proves that the code runs, so reach and guards do not matter here."""
    findings = list(_structural(analysis, error))
    if not findings:
        matching = [
            x for x in chain(analysis.linker.failures, _verified(analysis, error)) if _matches(analysis, x, error)
        ]
        callers = [name for name, _ in error.frames]
        nearest = min((callers.index(x.referrer) for x in matching if x.referrer in callers), default=None)
        matching = [x for x in matching if nearest is None or x.referrer == callers[nearest]] or list(
            rebuilt(analysis, error)
        )
        for group in groups(matching, lambda x: (rule_of(x), x.throws, x.holder)):
            findings.append(
                describe(analysis, [structs.replace(x, status="reached") for x in group], rule_of(group[0]), "reached")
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


def _structural(analysis: Analysis, error: ReportedError) -> Iterator[Finding]:
    names = {binary_name(name) for name in error.classes}
    if error.throws in ("LinkageError", "ClassCastException"):
        names = names if error.throws == "LinkageError" else _cast_to_a_namesake(analysis, error)
        twice = chain(loader_failures.crossings(analysis), duplicate_definition.check(analysis.duplicate_definitions))
        found = (x for x in twice if names.intersection(x.classes))
        yield from (structs.replace(x, throws=error.throws) for x in found)
    elif error.throws == "SecurityException":
        kind = "sealed" if "seal" in error.message else "signers"
        clashes = (clash for split in analysis.split_packages for clash in split.clashes)
        found = (split_package.describe_clash(clash) for clash in clashes if clash.kind == kind)
        yield from (
            x
            for x in found
            if names.intersection(x.members) or not names.intersection(map(binary_name, error.classes[1:]))
        )
    elif error.throws.endswith("Exception") and error.throws != NOT_FOUND:
        yield from module_graph.check(analysis.module_refusals)


def _cast_to_a_namesake(analysis: Analysis, error: ReportedError) -> set[str]:
    """The target of the cast, if the object is of that name or has a supertype of it."""
    if not error.cast:
        return set()
    (source, target), linker = error.cast, analysis.linker
    rows = np.array(list(rows_named(analysis, [internal_name(source)])), np.intp)
    above = (binary_name(linker.table.names[row]) for row in linker.hierarchy.ancestors(rows)[0].tolist())
    return {target} & {source, *above}


def _verified(analysis: Analysis, error: ReportedError) -> Iterator[Failure]:
    """The scan verifies only classes that it reaches, so verify those that the error and the trace name."""
    if error.throws in ("VerifyError", INCOMPATIBLE, NO_CLASS_DEF):
        for row in rows_named(analysis, error.classes + [name for name, _ in error.frames[:_SHOWN_FRAMES]]):
            yield from analysis.linker.verification.of_class(row) if row < analysis.linker.table.linked else ()


def _matches(analysis: Analysis, failure: Failure, error: ReportedError) -> bool:
    if error.message.startswith(NOT_INITIALISED):
        name = error.classes[0]
        calls = (
            map(analysis.linker.table.method_name, analysis.linker.reach.chain(failure.site))
            if failure.status == "reached"
            else ()
        )
        return f"{binary_name(name)}.<clinit>" in calls or _is_in_initialiser(analysis, failure, name)
    if failure.throws != error.throws and {failure.throws, error.throws} != {NO_CLASS_DEF, NOT_FOUND}:
        return False
    if error.throws in MEMBER_ERRORS and error.member:
        owner, member = error.member
        # Java 8 may name the class that declares an abstract method, in place of the receiver.
        return owner in ("", failure.culprit, failure.via) and _is_member(failure, member)
    if error.throws in (NO_CLASS_DEF, NOT_FOUND):
        return failure.culprit in error.classes[:1] + error.classes[2:3]
    if "Prohibited package" in error.message:
        return failure.message == error.message
    if failure.service and "Illegal" in error.message:  # the file's syntax
        return failure.service == error.classes[0]
    if named := [name for name in error.classes if "/" in name]:
        # The old verifier names only the class that it refuses; conflicting defaults, only their interfaces.
        refused = failure.referrer if error.throws == "VerifyError" and "is not assignable" not in error.message else ""
        via = failure.via if failure.service or error.message.startswith("Conflicting") else ""
        return not {failure.culprit, refused, via}.isdisjoint(named)
    # Some messages name no class.
    return not error.frames or bool(failure.stage) or failure.referrer == error.frames[0][0]


def _is_in_initialiser(analysis: Analysis, failure: Failure, name: str) -> bool:
    table = analysis.linker.table
    if failure.referrer != name or (failure.status == "optional" and failure.origin != "absent"):
        return False
    return failure.stage.startswith("verifying") or (
        failure.site >= 0 and table.member(table.method_of(failure.site)).name == "<clinit>"
    )


def _is_member(failure: Failure, reported: str) -> bool:
    result, _, rest = failure.member.partition(" ")
    declared = rest.removeprefix(f"{binary_name(failure.culprit)}.")
    return reported in (f"{result} {declared}", declared.partition("(")[0])
