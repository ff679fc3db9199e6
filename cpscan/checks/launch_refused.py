"""launch-refused: a main class or an agent that the launcher will not start."""

from collections.abc import Iterator

from cpscan.formats.names import binary_name, internal_name
from cpscan.loading.defining import Definer
from cpscan.loading.engine import Engine
from cpscan.loading.starting import objection_to
from cpscan.model.finding import Finding
from cpscan.model.launch import Start

RULE = "launch-refused"

_HEADERS = {"main": "Main-Class", "premain": "Premain-Class", "spring-boot": "Start-Class"}
_AGENT_METHOD = "public static void {}(String, Instrumentation)"
_METHODS = {
    "main": "public static void main(String[])",
    "spring-boot": "public static void main(String[])",
    "premain": _AGENT_METHOD.format("premain"),
    "agentmain": _AGENT_METHOD.format("agentmain"),
}


def check(engine: Engine) -> Iterator[Finding]:
    definer = Definer(engine)
    for start in engine.launch.starts:
        yield from _of_class(engine, definer, start, start.name) if start.name else _of_manifest(engine, start)
    yield from _of_main_module(engine, definer)


def _of_class(engine: Engine, definer: Definer, start: Start, name: str) -> Iterator[Finding]:
    loader = engine.loader(None if start.role == "spring-boot" else "app")
    place, error = definer.load_class(loader, internal_name(name))
    if place is None or error or place.entry.opaque:
        return  # the rules of linking report a class that does not load
    if objection := objection_to(engine, place, internal_name(name), start.role):
        fix = f"name the right class, or give this one `{_METHODS[start.role]}`"
        yield _finding(f"{name} in {place.name} {objection}", fix, place.path, subject=name, classes=(name,))


def _of_manifest(engine: Engine, start: Start) -> Iterator[Finding]:
    place = next((place for place in engine.places if place.path == start.jar), None)
    if place is None or (place.facts and place.facts.malformed):
        return  # broken-entry reports a jar that cannot be read
    header = _HEADERS[start.role]
    fix = f"add {header} to its manifest, or name the jar that has it"
    yield _finding(f"{place.name} has no {header} in its manifest", fix, place.path, subject=header)


def _of_main_module(engine: Engine, definer: Definer) -> Iterator[Finding]:
    """`--module NAME` with no class runs the one that the module's descriptor names."""
    module = engine.layer.modules.get(engine.launch.vm.main_module or "") if engine.layer else None
    if module is None or any(start.role == "main" for start in engine.launch.starts):
        return
    name, main = module.descriptor.name, module.descriptor.main_class
    if main:
        yield from _of_class(engine, definer, Start("main"), binary_name(main))
    else:
        fix = f"launch it as --module {name}/CLASS, or build its jar with --main-class"
        yield _finding(f"the module {name} names no main class", fix, module.places[-1].path, subject=name)


def _finding(message: str, fix: str, entry: str, *, subject: str, classes: tuple[str, ...] = ()) -> Finding:
    return Finding(
        rule=RULE,
        kind="fails",
        message=message,
        why="The launcher stops before the program starts.",
        fix=fix,
        classes=classes,
        entries=(entry,),
        subject=subject,
    )
