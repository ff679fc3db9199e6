"""Calls to the JDK that link, and throw on this release or with this classpath."""

from collections.abc import Callable, Iterator

from cpscan.analysis.conditions.values import ClassObject, Use, Value
from cpscan.analysis.failures.suspect import AtSite
from cpscan.analysis.refusals.candidate import Candidate
from cpscan.analysis.refusals.program import Program, strings_in
from cpscan.core.binding import MISSING
from cpscan.core.summary import METHOD
from cpscan.core.summary import Use as SiteUse
from cpscan.core.uses import references_with, sites_on, sites_with
from cpscan.formats.names import binary_name
from cpscan.model.refusal import Called, KnownRefusal, LoaderCast, NoEngine, Refusal

_URL_LOADER = "java/net/URLClassLoader"
_ENGINE_FACTORY = "javax/script/ScriptEngineFactory"


def of_the_platform(program: Program, known: KnownRefusal, matters: Callable[[int], bool]) -> Iterator[Candidate]:
    summary = program.summary
    if isinstance(known.when, LoaderCast):
        target = program.class_named(_URL_LOADER)
        sites = [] if target is None else sites_on(program.linking.links, {target})
    else:
        sites = program.sites_using(set(program.methods(known.at)))
    for at in (AtSite(summary.method_of(site), site) for site in sites):
        if not matters(at.method):
            continue
        match known.when:
            case Called():
                yield _at(program, known, at)
            case LoaderCast() if _casts_the_application_loader(program, at, sites):
                yield _at(program, known, at)
            case NoEngine(names=names):
                yield from _of_engine(program, known, at, names)


def of_named_classes(program: Program, known: KnownRefusal, matters: Callable[[int], bool]) -> Iterator[Candidate]:
    summary, links = program.summary, program.linking.links
    for shards in program.table.shards.values():
        for shard in shards:
            named = references_with(links, shard, SiteUse.FOR_NAME, SiteUse.FOR_NAME)
            missing = [reference for reference in named if links.binding.owner(reference) == MISSING]
            for site in sites_with(links, shard, missing):
                if matters(method := summary.method_of(site)):
                    name = summary.type_name(summary.reference_type[summary.site_reference[site]])
                    yield _at(program, known, AtSite(method, site), name=binary_name(name))


def _at(program: Program, known: KnownRefusal, at: AtSite, **operands: str) -> Candidate:
    table, summary = program.table, program.summary
    user = summary.member_class[at.method]
    used = summary.reference_type[summary.site_reference[at.site]]
    classes = summary.type_name(used), table.name(user)
    refusal = Refusal(known=known, entries=(table.entry_of(user),), classes=classes, operands=tuple(operands.items()))
    return Candidate(refusal, (at,))


def _casts_the_application_loader(program: Program, at: AtSite, on_the_type: list[int]) -> bool:
    summary = program.summary
    uses = {x: summary.use_of(summary.site_reference[x]) for x in on_the_type if x in summary.sites_of(at.method)}
    if uses[at.site] != SiteUse.CAST or SiteUse.INSTANCE_OF in uses.values():
        return False
    calls = program.calls_in(at.method)
    source = calls.result_before(summary.pc_of(at.site))
    if source is None:
        return False
    if source.name == "getSystemClassLoader":
        return True
    if program.table.place_of(calls.class_).loader != "app" or program.loader.name != "app":
        return False
    if source.name == "getClassLoader" and source.owner == "java/lang/Class":
        class_ = source.arguments[0]
        if isinstance(class_, ClassObject):
            return bool((place := program.place_of(class_.name)) and place.loader == "app")
        return isinstance(class_, Use) and class_.name == "getClass"
    return source.name == "getContextClassLoader"


def _of_engine(program: Program, known: KnownRefusal, at: AtSite, names: tuple[str, ...]) -> Iterator[Candidate]:
    calls = program.calls_in(at.method)
    pc = program.summary.pc_of(at.site)
    name = calls.at[pc].arguments[-1] if pc in calls.at else None
    if not isinstance(name, str) or name not in names or _has_engine(program, name):
        return
    kept_as = calls.kept_as(pc)
    own_name = program.table.name(calls.class_)

    def is_engine(value: Value) -> bool:
        return value == calls.at[pc] or (isinstance(value, Use) and (value.owner, value.name) == (own_name, kept_as))

    methods = program.summary.members_with(calls.class_, METHOD, METHOD) if kept_as else [at.method]
    users = [program.calls_in(method) for method in methods]
    if any(is_engine(value) for user in users for value in user.tested):
        return
    for user in users:
        for use_pc, call in user.at.items():
            if call.owner.startswith("javax/script/") and call.arguments and is_engine(call.arguments[0]):
                yield _at(program, known, AtSite(user.method, user.site_at(use_pc)), name=name)._replace(pc=use_pc)


def _has_engine(program: Program, name: str) -> bool:
    """A factory gives its names as constants."""
    factories = program.providers.by_service.get(_ENGINE_FACTORY, [])
    files = (program.table.file_named(program.loader, factory.name) for factory in factories)
    return any(name.lower() in map(str.lower, strings_in(file)) for file in files)
