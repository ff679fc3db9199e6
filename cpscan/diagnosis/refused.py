"""From an exception that is no linkage error, back to the refusal that this classpath meets."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from cpscan.analysis.analysis import Analysis
from cpscan.analysis.refusals.candidate import Candidate
from cpscan.analysis.refusals.judging import Refusals
from cpscan.checks import refusals
from cpscan.diagnosis.stack_traces import ReportedError, frame_name, other_errors
from cpscan.formats.names import binary_name
from cpscan.model.finding import Finding
from cpscan.model.refusal import Called, HiddenField, KnownRefusal, Opening, Refusal


def reported_refusals(text: str, known: Sequence[KnownRefusal]) -> Iterator[ReportedError]:
    errors = other_errors(text, [words for each in known for words in each.says])
    return (error for error in errors if any(_is_thrown_by(error, each) for each in known))


def _is_thrown_by(error: ReportedError, known: KnownRefusal) -> bool:
    if any(words in str(error) for words in known.says):
        return True
    if not known.throws.endswith(f".{error.throws}"):
        return False
    if isinstance(known.when, HiddenField):
        return bool(error.frames) and error.frames[0] == ("java/lang/Class", "getDeclaredField")
    return isinstance(known.when, Called) and any(frame_name(frame) in known.at for frame in error.frames[:1])


def refusals_behind(analysis: Analysis, error: ReportedError) -> Iterator[Finding]:
    known = [each for each in analysis.knowledge.refusals if _is_thrown_by(error, each)]
    if not known:
        return
    table = analysis.linking.table
    running = {name for name, _ in error.frames}
    finder = Refusals(analysis.prediction, analysis.knowledge.refusals)
    candidates = finder.candidates(lambda x: not running or table.name(table.summary.member_class[x]) in running)
    found = [
        replace(x.refusal, method=finder.method_of(x.triggers[0]))
        for x in candidates
        if x.refusal.known in known and _fits(x, error)
    ]
    found = found or [x for each in known if isinstance(each.when, Opening) for x in _opening(finder, each, error)]
    yield from refusals.check(replace(refusal, confidence="certain") for refusal in found)


def _fits(candidate: Candidate, error: ReportedError) -> bool:
    """Where the message names the member, it must be this one."""
    refusal = candidate.refusal
    if isinstance(refusal.known.when, HiddenField):
        return dict(refusal.operands)["member"].endswith(f".{error.message}")
    return not isinstance(refusal.known.when, Opening) or binary_name(refusal.classes[0]) in error.message


def _opening(finder: Refusals, known: KnownRefusal, error: ReportedError) -> Iterator[Refusal]:
    """No constant names the class, as when a serialiser meets an object of the JDK. The message does."""
    program = finder.program
    callers = ((frame, program.class_named(frame[0])) for frame in error.frames)
    linked = [(frame, x) for frame, x in callers if x is not None and program.linking.binding.is_linked(x)]
    declared = error.message.partition(" accessible")[0].partition("(")[0].split()[-1:]
    for (frame, user), member in zip(linked, declared):
        owner = next((x for x in (member, member.rpartition(".")[0]) if program.place_of(x)), "").replace(".", "/")
        if option := program.option_to_open(owner, user):
            yield Refusal(
                known=known,
                entries=(program.table.entry_of(user),),
                classes=(owner, frame[0]),
                operands=(("member", member), ("option", option)),
                method=frame_name(frame),
            )
