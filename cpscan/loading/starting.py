"""The method that starts a program or an agent, sought as the JDK's LauncherHelper and InstrumentationImpl do."""

from collections.abc import Iterable, Sequence

from cpscan.core.classfile import ABSTRACT, INTERFACE, PRIVATE, PUBLIC, STATIC, ClassFile, Member
from cpscan.loading.engine import Engine
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.errors import FormatError
from cpscan.model.launch import Role

_NO_PARAMETERS = "()"
_ARGUMENTS = "([Ljava/lang/String;)"
_AGENT_PARAMETERS = ("(Ljava/lang/String;Ljava/lang/instrument/Instrumentation;)", "(Ljava/lang/String;)")
_JAVAFX_APPLICATION = "javafx/application/Application"

_FIRST_WITH_LAUNCHER_AGENTS = 9
_FIRST_WITH_STRICT_AGENTS = 17  # the method must be public, and the agent's own
_FIRST_WITH_INSTANCE_MAIN_PREVIEW = 21
_FIRST_WITH_INSTANCE_MAIN = 25  # JEP 512


def objection_to(engine: Engine, place: PlacedEntry, name: str, role: Role) -> str | None:
    """Why a class that loads cannot be started in this role, as words that follow its name."""
    try:
        lineage = _lineage(engine, place, name)
    except FormatError:
        return None  # a supertype that cannot be read may hold the method
    release = engine.jdk.release
    if role == "spring-boot":
        return _boot_objection(lineage[0])
    if role == "agentmain" and release < _FIRST_WITH_LAUNCHER_AGENTS:
        return None
    if role != "main":
        return _agent_objection(lineage, role, release)
    if any(file.superclass == _JAVAFX_APPLICATION for file in lineage):
        return None  # JavaFX's own launcher starts it
    first = _FIRST_WITH_INSTANCE_MAIN_PREVIEW if engine.launch.vm.enable_preview else _FIRST_WITH_INSTANCE_MAIN
    objection = _main_objection(lineage)
    if release >= first or _has_classic_main(lineage):
        return objection
    if objection:
        return "has no method `public static void main(String[])`"
    return f"has a main method that only Java {_FIRST_WITH_INSTANCE_MAIN} and later start"


def _lineage(engine: Engine, place: PlacedEntry, name: str) -> list[ClassFile]:
    """The class and its supertypes, in the order in which reflection searches them: superclasses first."""
    files: dict[str, ClassFile] = {}
    waiting = [(place, name)]
    while waiting:
        place, name = waiting.pop()
        if name in files:
            continue
        file = files[name] = ClassFile(place.entry.read_class(name))
        for supertype in reversed([*filter(None, [file.superclass]), *file.interfaces]):
            if holder := engine.find(engine.loaders[place.loader], supertype):
                waiting.append((holder, supertype))
    return list(files.values())


def _find(lineage: Sequence[ClassFile], name: str, parameters: str, *, public: bool = False) -> Member | None:
    for file in lineage:
        for method in file.methods:
            if method.name != name or not method.descriptor.startswith(parameters):
                continue
            inherited = file is lineage[0] or not (file.flags & INTERFACE and method.flags & STATIC)
            if inherited and (method.flags & PUBLIC or not public):
                return method
    return None


def _first(methods: Iterable[Member | None]) -> Member | None:
    return next(filter(None, methods), None)


def _is_void(method: Member) -> bool:
    return method.descriptor.endswith(")V")


def _has_classic_main(lineage: Sequence[ClassFile]) -> bool:
    main = _find(lineage, "main", _ARGUMENTS, public=True)
    return bool(main and main.flags & STATIC and _is_void(main))


def _main_objection(lineage: Sequence[ClassFile]) -> str | None:
    """By the rules of Java 25: `main` need not be public or static, nor take arguments."""
    with_arguments = _find(lineage, "main", _ARGUMENTS, public=True) or _find(lineage, "main", _ARGUMENTS)
    candidates = filter(None, [with_arguments, _find(lineage, "main", _NO_PARAMETERS)])
    main = _first(method for method in candidates if _is_void(method) and not method.flags & PRIVATE)
    if main is None:
        return "has no main method that returns void and is not private"
    if main.flags & STATIC:
        return None
    if lineage[0].flags & ABSTRACT:
        return "is abstract, and its main method is not static"
    constructor = _find(lineage[:1], "<init>", _NO_PARAMETERS)
    if constructor is None or constructor.flags & PRIVATE:
        return "has a main method that is not static, and no constructor without parameters that is not private"
    return None


def _agent_objection(lineage: Sequence[ClassFile], name: str, release: int) -> str | None:
    strict = release >= _FIRST_WITH_STRICT_AGENTS
    method = _first(_find(lineage[:1], name, parameters) for parameters in _AGENT_PARAMETERS)
    if method is None and not strict:
        method = _first(_find(lineage, name, parameters, public=True) for parameters in _AGENT_PARAMETERS)
    if method is None:
        return f"declares no method `{name}(String)` or `{name}(String, Instrumentation)`"
    if not method.flags & STATIC:
        return f"has a method `{name}` that is not static"
    if strict and not method.flags & PUBLIC:
        return f"has a method `{name}` that is not public"
    return None


def _boot_objection(file: ClassFile) -> str | None:
    """Spring Boot's launcher calls a declared method of any access. Its newer versions need no parameters."""
    main = _first(_find([file], "main", parameters) for parameters in (_ARGUMENTS, _NO_PARAMETERS))
    return None if main and main.flags & STATIC else "declares no static main method"
