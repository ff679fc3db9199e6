"""From an error that a JVM threw, back to the failure of this classpath that produces it."""

from collections.abc import Iterator
from itertools import chain

from msgspec import structs

from cpscan.analysis.analysis import Analysis
from cpscan.analysis.failures.suspect import AtSite, Suspect
from cpscan.analysis.grouping import split_by
from cpscan.analysis.prediction import Judged
from cpscan.checks import duplicate_definition, linkage, module_graph, split_package
from cpscan.diagnosis.reflective_errors import (
    MEMBER_ERRORS,
    NOT_INITIALISED,
    OF_AN_ABSENT_CLASS,
    classes_named,
    failures_behind,
)
from cpscan.diagnosis.refused import refusals_behind
from cpscan.diagnosis.stack_traces import ReportedError, frame_name
from cpscan.formats.names import binary_name, internal_name, package_of
from cpscan.loading.defining import INCOMPATIBLE, NO_CLASS_DEF, NOT_FOUND
from cpscan.model.failure import Failure, FailureKind, Reason
from cpscan.model.finding import Finding
from cpscan.model.verdict import is_predicted

_CERTAIN_KINDS = {"service-provider": "broken", "duplicate-definition": "crosses", "split-package": "fails"}
_SHOWN_FRAMES = 8


def findings_for(analysis: Analysis, error: ReportedError) -> list[Finding]:
    """The trace proves that the code runs, so reach and guards do not matter here."""
    findings = list(refusals_behind(analysis, error))
    if not findings and error.is_of_linking:
        findings = list(_structural(analysis, error)) or list(_of_linking(analysis, error))
    frames = [frame for frame in error.frames if not frame[0].startswith(("java/", "jdk/", "sun/"))][:_SHOWN_FRAMES]
    return [
        structs.replace(
            finding,
            kind=finding.kind if is_predicted(finding) else _CERTAIN_KINDS.get(finding.rule, finding.kind),
            why="This classpath produces the reported error.",
            chain=tuple(map(frame_name, reversed(frames))) or finding.chain,
        )
        for finding in findings
    ]


def _of_linking(analysis: Analysis, error: ReportedError) -> Iterator[Finding]:
    named = (Judged(failure, triggers, None) for failure, triggers in _in_named_classes(analysis, error))
    matching = [x for x in chain(analysis.prediction.failures, named) if _matches(analysis, x, error)]
    callers = [name for name, _ in error.frames]
    if nearest := next((name for name in callers if any(x.failure.referrer == name for x in matching)), None):
        matching = [x for x in matching if x.failure.referrer == nearest]
    matching = matching or [Judged(failure, (), None) for failure in failures_behind(analysis, error)]
    certain = (
        x._replace(failure=structs.replace(x.failure, reason=Reason.REACHED, confidence="certain")) for x in matching
    )
    parts = split_by(certain, lambda x: (linkage.rule_of(x), x.throws, x.holder))
    return linkage.check(map(analysis.grouping.group, parts), analysis.knowledge)


def _structural(analysis: Analysis, error: ReportedError) -> Iterator[Finding]:
    names = {binary_name(name) for name in error.classes}
    if error.throws in ("LinkageError", "ClassCastException"):
        names = names if error.throws == "LinkageError" else _cast_to_a_namesake(analysis, error)
        crossings = (x for x in analysis.failure_groups if x.worst[0].kind is FailureKind.TWO_DEFINITIONS)
        twice = chain(
            linkage.check(crossings, analysis.knowledge), duplicate_definition.check(analysis.duplicate_definitions)
        )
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
    elif error.throws.endswith("Exception") and error.throws not in OF_AN_ABSENT_CLASS:
        yield from module_graph.check(analysis.module_refusals)


def _cast_to_a_namesake(analysis: Analysis, error: ReportedError) -> set[str]:
    """The target of the cast, if the object is of that name or has a supertype of it."""
    if not error.cast:
        return set()
    source, target = error.cast
    linking = analysis.linking
    above = (
        x for class_ in classes_named(analysis, [internal_name(source)]) for x in linking.hierarchy.ancestors_of(class_)
    )
    return {target} & {source, *(binary_name(linking.table.name(x)) for x in above)}


def _in_named_classes(analysis: Analysis, error: ReportedError) -> Iterator[Suspect]:
    """A scan says little of code that it does not see run, so look at the classes that the error and the trace name."""
    if error.throws in ("VerifyError", INCOMPATIBLE, NO_CLASS_DEF, NOT_FOUND):
        names = error.classes + [name for name, _ in error.frames[:_SHOWN_FRAMES]]
        for class_ in filter(analysis.linking.binding.is_linked, classes_named(analysis, names)):
            yield from analysis.prediction.verification.of_class(class_)
            yield from analysis.prediction.sites.in_class(class_)


def _matches(analysis: Analysis, judged: Judged, error: ReportedError) -> bool:
    failure = judged.failure
    if error.message.startswith(NOT_INITIALISED):
        return _is_in_initialiser(analysis, judged, error.classes[0])
    if failure.throws != error.throws and not {failure.throws, error.throws}.issubset(OF_AN_ABSENT_CLASS):
        return False
    if not error.classes and not error.member and not error.frames:  # a summary may keep only the kind of error
        return failure.status == "reached"
    if error.throws in MEMBER_ERRORS and error.member:
        owner, member = error.member
        # Java 8 may name the class that declares an abstract method, in place of the receiver.
        return owner in ("", failure.culprit, failure.via) and _is_member(failure, member)
    if error.throws in OF_AN_ABSENT_CLASS:
        return failure.culprit in error.classes[:1] + error.classes[2:3]
    if "Prohibited package" in error.message:
        return binary_name(package_of(failure.culprit)) == error.message.rpartition(" ")[2]
    if failure.service and "Illegal" in error.message:  # the file's syntax
        return failure.service == error.classes[0]
    if named := [name for name in error.classes if "/" in name]:
        # The old verifier names only the class that it refuses; conflicting defaults, only their interfaces.
        refused = failure.referrer if error.throws == "VerifyError" and "is not assignable" not in error.message else ""
        via = failure.via if failure.service or error.message.startswith("Conflicting") else ""
        via = failure.via if "nest member" in error.message else via
        return not {failure.culprit, refused, via}.isdisjoint(named)
    # Some messages name no class.
    return not error.frames or bool(failure.stage) or failure.referrer == error.frames[0][0]


def _is_in_initialiser(analysis: Analysis, judged: Judged, name: str) -> bool:
    failure, triggers, arrival = judged
    initialiser = f"{binary_name(name)}.<clinit>"
    path = analysis.prediction.search.path_to(arrival.step) if failure.status == "reached" and arrival else ()
    if any(call.method == initialiser for call in path):
        return True
    if failure.referrer != name or (failure.status == "optional" and failure.origin != "absent"):
        return False
    methods = (analysis.linking.table.method_name(x.method) for x in triggers if isinstance(x, AtSite))
    return (failure.stage is not None and failure.stage.action == "verifying") or initialiser in methods


def _is_member(failure: Failure, reported: str) -> bool:
    result, _, rest = failure.member.partition(" ")
    declared = rest.removeprefix(f"{binary_name(failure.culprit)}.")
    return reported in (f"{result} {declared}", declared.partition("(")[0])
