"""Refusals that follow from which libraries are there, and in which releases."""

import re
from collections.abc import Iterator

from cpscan.analysis.conditions.state import constant
from cpscan.analysis.failures.suspect import AtEvent, AtSite
from cpscan.analysis.refusals.candidate import Candidate
from cpscan.analysis.refusals.program import Program, strings_in
from cpscan.core.steps import Event
from cpscan.formats.names import internal_name
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.refusal import (
    BackEnd,
    Generated,
    KnownRefusal,
    ListedMinor,
    NeedsOpen,
    NoProvider,
    Present,
    Refusal,
    SameMinor,
)

_SLF4J_SERVICE = "org/slf4j/spi/SLF4JServiceProvider"
_SLF4J_1_BINDER = "org/slf4j/impl/StaticLoggerBinder"
_NUMBERS = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,9})*")


def of_libraries(program: Program, known: KnownRefusal) -> Iterator[Candidate]:
    methods = [x for x in program.methods(known.at) if program.linking.binding.is_linked(_class_of(program, x))]
    if not methods:
        return
    match known.when:
        case Present():
            yield _on_entering(program, known, methods, [])
        case NoProvider(service=service) if not program.providers.by_service.get(internal_name(service)):
            yield _on_entering(program, known, methods, [], service)
        case BackEnd() as test:
            yield from _of_back_end(program, known, test, methods)
        case SameMinor() as test:
            yield from _of_family(program, known, test, methods)
        case ListedMinor() as test:
            yield from _of_list(program, known, test, methods)
        case Generated() as test:
            yield from _of_generated_code(program, known, test, methods)
        case NeedsOpen() as test:
            yield from _of_closed_package(program, known, test, methods)


def _class_of(program: Program, method: int) -> int:
    return program.summary.member_class[method]


def _on_entering(
    program: Program, known: KnownRefusal, methods: list[int], blamed: list[PlacedEntry], *names: str, **operands: str
) -> Candidate:
    classes = [_class_of(program, method) for method in methods]
    present = filter(None, map(program.place_of, known.present))
    named = [place for place in map(program.place_of, names) if place and not place.jdk]
    places = [*blamed, *present, program.table.place_of(classes[0]), *named]
    refusal = Refusal(
        known=known,
        entries=tuple(dict.fromkeys(place.info for place in places)),
        classes=(*map(internal_name, (*names, *known.present)), *map(program.table.name, dict.fromkeys(classes))),
        operands=tuple(operands.items()),
    )
    return Candidate(refusal, tuple(AtEvent(Event.ENTER, method) for method in methods))


def _of_back_end(program: Program, known: KnownRefusal, test: BackEnd, methods: list[int]) -> Iterator[Candidate]:
    marked = program.place_of(test.marker)
    bound = _bound_by_slf4j(program)
    if marked and bound and (bound is not marked) == test.passed_over:
        yield _on_entering(program, known, methods, [bound, marked], test.marker)


def _bound_by_slf4j(program: Program) -> PlacedEntry | None:
    """SLF4J 2 takes the first provider, and SLF4J 1 whichever copy of one class loads."""
    api = program.place_of("org/slf4j/LoggerFactory")
    if api is None or not api.entry.has_class(_SLF4J_SERVICE):
        return program.place_of(_SLF4J_1_BINDER)
    listed = program.providers.by_service.get(_SLF4J_SERVICE, [])
    ordered = (provider for place in program.places for provider in listed if provider.place is place)
    return next((program.place_of(provider.name) for provider in ordered), None)


def _numbers(version: str) -> tuple[int, ...]:
    found = _NUMBERS.match(version)
    return tuple(map(int, found[0].split("."))) if found else ()


def _version_of(place: PlacedEntry | None) -> tuple[int, ...]:
    return _numbers(place.info.coordinate.version) if place and place.info.coordinate else ()


def _dotted(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, numbers))


def _of_family(program: Program, known: KnownRefusal, test: SameMinor, methods: list[int]) -> Iterator[Candidate]:
    leader, follower = program.artifact(test.leader), program.artifact(test.follower)
    wanted, found = _version_of(leader)[:2], _version_of(follower)[:2]
    if not (leader and follower and found and wanted >= _numbers(test.leader_since)):
        return
    if found < wanted or (found > wanted and not test.may_be_newer):
        yield _on_entering(program, known, methods, [follower, leader], wanted=f"{_dotted(wanted)}.x")


def _of_list(program: Program, known: KnownRefusal, test: ListedMinor, methods: list[int]) -> Iterator[Candidate]:
    lister, follower = program.place_of(test.lister), program.artifact(test.follower)
    strings = strings_in(program.table.file_named(program.loader, internal_name(test.lister)))
    accepted = [text for text in strings if text.endswith(".x") and _numbers(text)]
    found = _version_of(follower)[:2]
    if lister and follower and found and accepted and found not in map(_numbers, accepted):
        yield _on_entering(program, known, methods, [lister, follower], test.lister, wanted=" or ".join(accepted))


def _of_generated_code(
    program: Program, known: KnownRefusal, test: Generated, methods: list[int]
) -> Iterator[Candidate]:
    table, summary = program.table, program.summary
    runtime = _class_of(program, methods[0])
    found = _runtime_version(program, runtime, test)
    # The classes of one package in one entry are generated together, so one of them speaks for all.
    packages: dict[tuple[PlacedEntry, int], list[AtSite]] = {}
    for site in program.sites_using(set(methods)) if found else ():
        method = summary.method_of(site)
        user = _class_of(program, method)
        packages.setdefault((table.place_of(user), summary.class_package[user]), []).append(AtSite(method, site))
    for (place, _), sites in packages.items():
        call = program.calls_in(sites[0].method).at.get(summary.pc_of(sites[0].site))
        wanted = _version_in(call.arguments) if call else ()
        if wanted and not _serves(found, wanted, test):
            refusal = Refusal(
                known=known,
                entries=(table.entry_of(runtime), place.info),
                classes=(table.name(runtime), *(table.name(_class_of(program, x.method)) for x in sites)),
                operands=(("wanted", _dotted(wanted)), ("found", _dotted(found))),
            )
            yield Candidate(refusal, tuple(sites))


def _runtime_version(program: Program, runtime: int, test: Generated) -> tuple[int, ...]:
    file = program.table.file(runtime)
    if file is None:
        return ()
    indexes = {field.name: field.attributes.get("ConstantValue") for field in file.fields}
    return _version_in(tuple(constant(file, int.from_bytes(x)) for x in map(indexes.get, test.constants) if x))


def _version_in(values: tuple[object, ...]) -> tuple[int, ...]:
    """A version is given as numbers, or else as the first text."""
    numbers = tuple(value for value in values if isinstance(value, int))
    return numbers or next((_numbers(value) for value in values if isinstance(value, str)), ())


def _serves(runtime: tuple[int, ...], generator: tuple[int, ...], test: Generated) -> bool:
    if change := _numbers(test.format_changed_in):
        return (runtime < change) == (generator < change)
    return runtime >= generator


def _of_closed_package(
    program: Program, known: KnownRefusal, test: NeedsOpen, methods: list[int]
) -> Iterator[Candidate]:
    for class_ in dict.fromkeys(_class_of(program, method) for method in methods):
        file = program.table.file(class_)
        option = program.option_to_open(internal_name(test.target), class_)
        if file and option and test.other_way.encode() not in file.data:
            own = [method for method in methods if _class_of(program, method) == class_]
            yield _on_entering(program, known, own, [], test.target, option=option)
