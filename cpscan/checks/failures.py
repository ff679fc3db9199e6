"""A group of failures as a finding: the error, the way to it, the copy that loads, the cause and the fix."""

from collections.abc import Iterator

from cpscan.checks.entry_labels import binary_names, paths, position
from cpscan.checks.remedies import advice_for
from cpscan.formats.names import binary_name
from cpscan.model.failure import Call, Failure, FailureGroup, Reason
from cpscan.model.finding import Finding
from cpscan.model.knowledge import Knowledge
from cpscan.model.phrases import count, some

_WHY = {
    Reason.REACHED: "An entry point reaches this, and nothing on the way guards it.",
    Reason.UNREACHED: "No entry point is seen to reach this, but reflection or a later change may.",
    Reason.GUESSED_JDK_PATH: "An entry point may reach this through reflection, and it cannot run on this JDK.",
    Reason.REQUIRED_LIBRARY: "An entry point may reach this, and the jar's POM says that it needs the library.",
    Reason.HANDLED: "The code guards it: a handler recovers, or a test keeps it from running.",
    Reason.OPTIONAL_LIBRARY: "The jar says that it can do without this library.",
    Reason.RELEASED_THAT_WAY: "The jar was released with this fault, so the code is likely never run.",
    Reason.SHIPPED_TOGETHER: "A publisher ships these two versions together, so the code is likely never run.",
    Reason.NOT_LOADED: "No entry point is seen to load the class that has the fault.",
    Reason.FOR_ANOTHER_JDK: "Nothing is seen to run it, and it looks like an adapter for another Java release.",
    Reason.UNLIKELY_RECEIVER: "Many objects go through this interface of the JDK, so few calls can meet this one.",
    Reason.HALF_HIDDEN: "Nothing is seen to run it. It is what is left of a jar that another one hides.",
}
_NO_ENTRY_POINT = "With no entry point, it is not known whether this code runs."
_BY_A_GUESS = "An entry point may reach this, through reflection or a test whose answer is not known."
_HOW = {"callback": " (callback)", "provider": " (service provider)", "reflection": " (by reflection)"}
_WHILE = {
    "loading": "loading {}",
    "verifying": "verifying {}",
    "linking-call-site": "linking an invokedynamic in {}",
    "finding-main": "looking for the main method of {}",
    "listing": "{}",
    "loading-named": "loading the class that {} names",
}


def describe(group: FailureGroup, rule: str, kind: str, knowledge: Knowledge) -> Finding:
    first = group.worst[0]
    is_excused = first.status == "optional"
    broken = sorted(set(map(_broken, group.worst)))
    users = {failure.user for failure in group.worst}
    lesser = {_broken(failure) for failure in group.lesser if failure.user in users}
    advice = advice_for(group, knowledge)
    more = f" (and {len(broken) - 1:,} more)" if len(broken) > 1 else ""
    entries = [first.holder, *advice.entries, first.other, *(failure.user for failure in group.worst)]
    return Finding(
        rule=rule,
        kind=kind,
        message=f"{first.throws}: {first.message}{more}",
        why=_why(first) if group.has_entry_point or is_excused else _NO_ENTRY_POINT,
        fix=advice.fix,
        throws=None if is_excused else first.throws,
        confidence=None if is_excused else first.confidence,
        classes=binary_names(name for x in group.worst for name in (x.culprit, x.referrer, x.via, x.service)),
        entries=paths(filter(None, entries)),
        order_guaranteed=advice.order_guaranteed,
        subject=binary_name(first.service or group.library) or first.throws,
        members=tuple(broken),
        lesser_members=tuple(sorted(lesser.difference(broken))),
        chain=chain_of(group.path),
        details=(*_details(group), *advice.details),
        remedies=() if is_excused else advice.remedies,
    )


def chain_of(path: tuple[Call, ...]) -> tuple[str, ...]:
    return tuple(call.method + _HOW.get(call.how, "") for call in path)


def _why(failure: Failure) -> str:
    return _BY_A_GUESS if (failure.reason, failure.confidence) == (Reason.REACHED, "possible") else _WHY[failure.reason]


def _broken(failure: Failure) -> str:
    return failure.member or binary_name(failure.culprit)


def _details(group: FailureGroup) -> Iterator[tuple[str, str]]:
    first = group.worst[0]
    if first.stage:
        yield "while", _WHILE[first.stage.action].format(first.stage.subject)
    if first.user and (first.referrer != first.culprit or first.member):
        others = len({failure.referrer for failure in group.worst}) - 1
        also = f" and {count(others, 'other class')}" if others else ""
        yield "used by", f"{first.method or binary_name(first.referrer)} in {first.user.name}{also}"
    unreached = sorted({_broken(x) for x in group.lesser if x.status == "unreached"} - set(map(_broken, group.worst)))
    if unreached:
        yield "unreached", f"{some(unreached, 2)}: broken too, but no entry point is seen to lead there"
    if first.holder and not first.is_missing and not first.instead_of:
        yield "loads", f"{binary_name(first.inherited_from or first.culprit)} from {position(first.holder)}"
