"""The main classes and agents that the launcher will not start."""

from collections.abc import Iterator

from cpscan.formats.names import binary_name, internal_name
from cpscan.loading.defining import Definer
from cpscan.loading.engine import Engine
from cpscan.loading.starting import objection_to
from cpscan.model.flaws import NoMainClass, NoManifestHeader, StartRefusal, UnfitClass
from cpscan.model.launch import Role, Start


def start_refusals(engine: Engine) -> Iterator[StartRefusal]:
    definer = Definer(engine)
    for start in engine.launch.starts:
        yield from _of_class(engine, definer, start.role, start.name) if start.name else _of_manifest(engine, start)
    yield from _of_main_module(engine, definer)


def _of_class(engine: Engine, definer: Definer, role: Role, name: str) -> Iterator[StartRefusal]:
    loader = engine.loader(None if role == "spring-boot" else "app")
    place, error = definer.load_class(loader, internal_name(name))
    if place is None or error or place.entry.opaque:
        return  # the rules of linking report a class that does not load
    if objection := objection_to(engine, place, internal_name(name), role):
        yield UnfitClass(place.info, role, name, objection)


def _of_manifest(engine: Engine, start: Start) -> Iterator[StartRefusal]:
    place = next((place for place in engine.places if place.path == start.jar), None)
    if place is None or (place.facts and place.facts.malformed):
        return  # broken-entry reports a jar that cannot be read
    yield NoManifestHeader(place.info, start.role)


def _of_main_module(engine: Engine, definer: Definer) -> Iterator[StartRefusal]:
    """`--module NAME` with no class runs the one that the module's descriptor names."""
    module = engine.layer.modules.get(engine.launch.vm.main_module or "") if engine.layer else None
    if module is None or any(start.role == "main" for start in engine.launch.starts):
        return
    if main := module.descriptor.main_class:
        yield from _of_class(engine, definer, "main", binary_name(main))
    else:
        yield NoMainClass(module.places[-1].info, module.descriptor.name)
