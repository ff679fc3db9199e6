"""A library creates its providers, and one asks for another by a name that no listed provider has."""

from collections.abc import Iterator

from cpscan.analysis.failures.suspect import AtEvent
from cpscan.analysis.refusals.candidate import Candidate
from cpscan.analysis.refusals.program import Program, strings_in
from cpscan.core.steps import Event
from cpscan.core.summary import INITIALISER
from cpscan.formats.names import binary_name, internal_name
from cpscan.model.refusal import KnownRefusal, NoNamedProvider, Refusal


def of_named_providers(program: Program, known: KnownRefusal, test: NoNamedProvider) -> Iterator[Candidate]:
    table, summary = program.table, program.summary
    triggers = tuple(AtEvent(Event.ENTER, method) for method in program.methods(known.at))
    if not triggers:
        return
    service = internal_name(test.service)
    # A provider gives its name in a constant.
    names = {text for class_ in _listed(program, service) for text in strings_in(table.file(class_))}
    for site in program.sites_using(set(program.methods((test.lookup,)))):
        method = summary.method_of(site)
        asker = summary.member_class[method]
        if not (summary.member_flags[method] & INITIALISER and _is_set_up(program, asker, test)):
            continue
        call = program.calls_in(method).at.get(summary.pc_of(site))
        name = call.arguments[-1] if call and call.arguments else None
        if isinstance(name, str) and name not in names:
            refusal = Refusal(
                known=known,
                entries=(table.entry_of(asker),),
                classes=(table.name(asker), service),
                operands=(("name", name), ("service", binary_name(service))),
            )
            yield Candidate(refusal, triggers)


def _listed(program: Program, service: str) -> list[int]:
    listed = program.providers.by_service.get(service, ())
    return [x.class_ for x in listed if x.class_ is not None and x.class_ >= 0]


def _is_set_up(program: Program, class_: int, test: NoNamedProvider) -> bool:
    asker = internal_name(test.asked_by)
    return program.table.name(class_) == asker or class_ in _listed(program, asker)
