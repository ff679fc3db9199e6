"""`which`: where classes and resources come from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import translate

from cpscan.api.session import Session
from cpscan.formats.names import binary_name, internal_name, package_of
from cpscan.loading.defining import Definer, LoadError
from cpscan.loading.engine import Engine, serves_resource
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.entry import order_is_guaranteed
from cpscan.model.errors import InputError
from cpscan.model.launch import VmOptions
from cpscan.model.report import Answer, Copy

_WORTH_AN_INDEX = 3000  # names


def which(session: Session, names: Sequence[str], *, resource: bool = False, loader: str | None = None) -> list[Answer]:
    """Where the input has several classpaths, those that have a name must agree on it."""
    session.warn_of_skipped_entries()
    engines = [engine for engine in session.unchecked_engines if engine.places and loader in (None, *engine.loaders)]
    first, *others = [_answers(session, x, names, resource, loader) for x in engines or session.unchecked_engines[:1]]
    merged = {answer.name: answer for answer in first}
    for answer in (answer for answers in others for answer in answers if answer.entry):
        known = merged.setdefault(answer.name, answer)
        if known.entry is None:
            merged[answer.name] = answer
        elif (known.entry, known.error) != (answer.entry, answer.error):
            choices = ", ".join(engine.launch.name for engine in engines)
            raise InputError(f"the answer for {answer.name} depends on the module; choose with --project: {choices}")
    # The JDK and its options can be asked about with no entry at all. Otherwise "not found" would then mislead.
    is_plain_jdk = all(x.vm == VmOptions(properties=x.vm.properties) for x in session.launches)
    if is_plain_jdk and not any(x.entry for x in merged.values()):
        session.require_an_entry()
    return list(merged.values())


def _answers(
    session: Session, engine: Engine, names: Sequence[str], resource: bool, loader: str | None
) -> list[Answer]:
    asked = engine.loader(loader)
    if resource:
        return [_resource(engine, asked, x) for name in names for x in _expand(name, _resource_names(engine, asked))]
    # Users paste names as stack traces and zip listings have them.
    wanted = [(x, not _is_glob(name)) for name in names for x in _expand(_binary(name), _class_names(asked))]
    sound = session.analysis(engine).loadable_classes() if len(wanted) > _WORTH_AN_INDEX else {}
    definer = Definer(engine)
    return [_class(engine, definer, asked, name, sound, traced) for name, traced in wanted]


def _binary(name: str) -> str:
    return binary_name(name.removesuffix(".class") if "/" in name else name)


def _is_glob(name: str) -> bool:
    return "*" in name or "?" in name


def _expand(name: str, candidates: Iterable[str]) -> list[str]:
    if not _is_glob(name):
        return [name]
    return sorted(filter(re.compile(translate(name)).match, set(candidates))) or [name]


def _class_names(loader: Loader) -> Iterator[str]:
    places = (place for above in loader.lineage for place in above.modules + above.path if not place.jdk)
    return (binary_name(name) for place in places for name in place.entry.classes if "-INF/" not in name)


def _resource_names(engine: Engine, loader: Loader) -> Iterator[str]:
    places = (place for place in engine.resource_order(loader) if not place.jdk)
    return (name for place in places for name in place.entry.files if serves_resource(place, name))


def _class(
    engine: Engine, definer: Definer, loader: Loader, name: str, sound: dict[PlacedEntry, set[str]], traced: bool
) -> Answer:
    internal = internal_name(name)
    place, error = engine.find(loader, internal, assume=False), None
    if place is None or internal not in sound.get(place, ()):
        place, error = definer.load_class(loader, internal, assume=False)
    others = [other for other in engine.copies(loader, internal) if other is not place]
    return Answer(
        name=name,
        loader=place.loader if place else None,
        entry=place.path if place else None,
        member=place.entry.member(f"{internal}.class") if place else None,
        error=error.throws if error else None,
        reason=error.message if error else None,
        shadowed=tuple(Copy(other.loader, other.path) for other in others),
        order_guaranteed=not (place and others) or order_is_guaranteed(place.info, *(x.info for x in others)),
        trace=tuple(_trace(engine, loader, internal, place, error)) if traced else (),
    )


def _trace(
    engine: Engine, loader: Loader, name: str, found: PlacedEntry | None, error: LoadError | None
) -> Iterator[str]:
    package = package_of(name)
    yield f"{loader.name}: is asked, and has not loaded it yet ({loader.spec.delegation})"
    for step in engine.route(loader, package):
        module = step.places[-1].module if step.where == "module" else None
        owns = (
            f"the module {module.name} owns the package {binary_name(package)}, so no other entry is tried; "
            if module
            else ""
        )
        if found in step.places:
            assert found
            yield f"{step.loader.name}: {owns}found in {found.name}"
            break
        yield f"{step.loader.name}: {owns}not found"
    if found and error:
        yield f"{found.loader}: cannot define it: {error.throws}: {error.message}"
    elif found:
        yield f"{found.loader}: defines it" + (
            f"; {loader.name} is an initiating loader" if found.loader != loader.name else ""
        )


def _resource(engine: Engine, loader: Loader, name: str) -> Answer:
    places = engine.get_resources(loader, name)
    first = places[0] if places else None
    order = dict.fromkeys(place.loader for place in engine.resource_order(loader, name))
    return Answer(
        name=name,
        loader=first.loader if first else None,
        entry=first.path if first else None,
        member=first.entry.member(name) if first else None,
        shadowed=tuple(Copy(other.loader, other.path) for other in places[1:]),
        order_guaranteed=not places or order_is_guaranteed(*(place.info for place in places)),
        trace=(f"{loader.name}: searches {', then '.join(order)}",),
    )


def class_names(session: Session, pattern: str) -> dict[str, list[str]]:
    """The classes of each entry whose binary names match a glob."""
    matches = re.compile(translate(pattern)).match
    entries = {place.path: place.entry for engine in session.engines for place in engine.places}
    found = {path: sorted(filter(matches, map(binary_name, entry.classes))) for path, entry in entries.items()}
    return {path: names for path, names in found.items() if names}


def winners(session: Session) -> dict[str, dict[str, str]]:
    """For each classpath, the entry that its application loader takes each class from."""
    found = {}
    for engine in session.engines:
        loader = engine.loader(None)
        places = ((name, engine.find(loader, internal_name(name), assume=False)) for name in set(_class_names(loader)))
        found[engine.launch.name] = {name: place.path for name, place in places if place}
    return found
