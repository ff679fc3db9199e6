"""What a launch answers when code asks about its surroundings: classes, members, resources and properties."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from cpscan.analysis.conditions import pure_methods
from cpscan.analysis.conditions.state import unknown_from
from cpscan.analysis.conditions.values import ANYTHING, Array, ClassObject, Known, Outcome, Use, Value, throwing, thrown
from cpscan.analysis.linking import Linking
from cpscan.core.classfile import PUBLIC, RELEASE_TO_MAJOR, ClassFile, Member
from cpscan.core.hashing import hash_text
from cpscan.core.summary import SETS_PROPERTIES
from cpscan.formats.names import binary_name, internal_name, package_of, types_in
from cpscan.loading.loaders import Loader

# The JVM sets these itself, from the machine that it runs on.
_SET_BY_THE_JVM = ("java.", "jdk.", "sun.", "os.", "user.", "file.", "path.", "line.", "native.", "std", "awt.")
# A member that these find can be used. One that the others find may yet be refused by setAccessible.
_PUBLIC_LOOKUPS = {"getMethod": "NoSuchMethodException", "getField": "NoSuchFieldException"}
_MEMBER_LOOKUPS = (*_PUBLIC_LOOKUPS, "getDeclaredMethod", "getDeclaredField")
_KNOWN_OWNERS = frozenset(
    [
        *(f"java/lang/{name}" for name in ("Class", "ClassLoader", "Runtime", "Runtime$Version", "String", "System")),
        *pure_methods.BOXES,
        "java/security/AccessController",
    ]
)
_CANNOT_FAIL = ("getClassLoader", "getContextClassLoader", "getSystemClassLoader", "currentThread", "setAccessible")


class Environment:
    def __init__(self, linking: Linking) -> None:
        self._linking = linking
        self._table = linking.table
        self._engine = linking.engine

    def may_know(self, call: Use) -> bool:
        """Whether the arguments of a call to the JDK are worth working out."""
        return call.name in _CANNOT_FAIL or call.owner in _KNOWN_OWNERS or call.name == "equals"

    def outcome_of(self, call: Use, arguments: list[Value]) -> Outcome | None:
        """Of a call to the JDK. None if nothing is known of it."""
        name = call.name
        text = next((x for x in arguments if isinstance(x, str)), None)
        if name in _CANNOT_FAIL:
            return Outcome()
        if name in ("forName", "loadClass") and call.descriptor.endswith(")Ljava/lang/Class;"):
            found = None if text is None else self.class_named(self._table.loader_of(call.user), internal_name(text))
            return _as_probe(found, arguments, "ClassNotFoundException")
        if call.owner == "java/lang/Class":
            outcome = self._of_class(call, arguments)
            return _as_probe(outcome, arguments, _PUBLIC_LOOKUPS[name]) if name in _PUBLIC_LOOKUPS else outcome
        if call.owner == "java/lang/ClassLoader" and "Resource" in name and "Resources" not in name and text:
            return self._resource(call, text)
        if call.owner == "java/lang/Runtime$Version" and name in ("feature", "major"):
            return Outcome(self._engine.jdk.release, probed=True)
        if (call.owner, name) == ("java/lang/System", "getSecurityManager"):
            return Outcome(Known.NOTHING if "java.security.manager" in self._properties else Known.NULL)
        if call.owner in ("java/lang/System", "java/lang/Runtime") and name in ("exit", "halt"):
            return Outcome(None)
        if name in ("getProperty", "getBoolean", "getInteger") and arguments and isinstance(arguments[0], str):
            return self._of_property(call, arguments[0], arguments[1:])
        return pure_methods.outcome_of(call.owner, name, arguments)

    def is_absent(self, user: int, name: str) -> bool:
        return self._engine.find(self._table.loader_of(user), internal_name(name)) is None

    def class_named(self, loader: Loader, name: str) -> Outcome:
        looked_up = frozenset([name])
        place = self._engine.find(loader, name) or self._engine.find(self._engine.loader(None), name)
        class_ = self._table.class_in(place, name) if place else None
        if place is None:
            return Outcome(None, frozenset([thrown("ClassNotFoundException")]), True, looked_up)
        if class_ is not None and (error := self._linking.error_of(class_)):
            return Outcome(None, frozenset([thrown(error.throws)]), True, looked_up)
        if place.entry.opaque or (place.assumed and not place.jdk):  # it may be there, or it may not
            return Outcome(ClassObject(name), frozenset([thrown("ClassNotFoundException")]), True, looked_up)
        return Outcome(ClassObject(name), looked_up=looked_up)

    def _of_class(self, call: Use, arguments: list[Value]) -> Outcome | None:
        class_ = arguments[0] if arguments else None
        text = arguments[1] if len(arguments) > 1 else None
        if not isinstance(class_, ClassObject):
            return None
        if call.name == "getName":
            return Outcome(binary_name(class_.name))
        if call.name in ("getResource", "getResourceAsStream") and isinstance(text, str):
            is_absolute = text.startswith("/")
            return self._resource(call, text[1:] if is_absolute else f"{package_of(class_.name)}/{text}".lstrip("/"))
        if call.name == "getDeclaredConstructor" and len(arguments) > 1:
            return self._member(call, class_.name, "<init>", arguments[1])
        if call.name in _MEMBER_LOOKUPS and isinstance(text, str):
            return self._member(call, class_.name, text, arguments[2] if len(arguments) > 2 else None)
        return None

    def _resource(self, call: Use, name: str) -> Outcome:
        """Only a class file is sure to stay away: a deployment may add any other resource."""
        loader = self._table.loader_of(call.user)
        if self._engine.get_resources(loader, name):
            return Outcome(Known.NOT_NULL)
        return Outcome(Known.NULL, probed=True) if name.endswith(".class") else Outcome()

    def _member(self, call: Use, owner: str, name: str, parameters: Value | None) -> Outcome | None:
        loader = self._table.loader_of(call.user)
        is_declared = "Declared" in call.name
        files = list(self._files_above(loader, owner, inherited=not is_declared))
        place = self._engine.find(loader, owner)
        # ct.sym has no private members.
        if None in files or place is None or (is_declared and place.jdk and self._engine.launch.java_home is None):
            return None
        members = [x for file in files if file for x in (file.fields if "Field" in call.name else file.methods)]
        fits = [_fits(x, parameters) for x in members if x.name == name and (is_declared or x.flags & PUBLIC)]
        if True in fits:
            return Outcome(Known.NOT_NULL)
        if None in fits:
            return Outcome(Known.NOT_NULL, frozenset([thrown("NoSuchMethodException")]))
        return throwing("NoSuchFieldException" if "Field" in call.name else "NoSuchMethodException")

    def _files_above(self, loader: Loader, name: str, *, inherited: bool) -> Iterator[ClassFile | None]:
        """None stands for a class of which nothing is known."""
        names = [name]
        for each in names:
            place = self._engine.find(loader, each)
            file = self._table.file_named(loader, each) if place and not place.entry.opaque else None
            yield file
            if file and inherited:
                names += [x for x in (file.superclass, *file.interfaces) if x and x not in names]

    @cached_property
    def _properties(self) -> dict[str, str]:
        release = self._engine.jdk.release
        specification = "1.8" if release == 8 else str(release)
        return {
            "java.specification.version": specification,
            "java.vm.specification.version": specification,
            "java.version": "1.8.0_400" if release == 8 else f"{release}.0.1",  # a late update stands for them all
            "java.class.version": f"{release + RELEASE_TO_MAJOR}.0",
            "java.vm.name": "OpenJDK 64-Bit Server VM",
            "java.runtime.name": "OpenJDK Runtime Environment",
        } | dict(self._engine.launch.vm.properties)

    @cached_property
    def _settable(self) -> set[int]:
        """The hashes of the names that the program may set as properties itself."""
        summary = self._linking.summary
        return {x for shard in self._linking.binding.shards for x in summary.strings_of_classes(shard, SETS_PROPERTIES)}

    def _of_property(self, call: Use, name: str, defaults: list[Value]) -> Outcome | None:
        if call.owner not in ("java/lang/System", "java/lang/Boolean", "java/lang/Integer"):
            return None
        value = self._properties.get(name)
        if value is None and (name.startswith(_SET_BY_THE_JVM) or hash_text(name) in self._settable):
            return Outcome(probed=name.endswith(".version") and name.startswith("java."))
        if call.name == "getBoolean":
            return Outcome(int(value is not None and value.lower() == "true"))
        if value is None:
            return Outcome(defaults[0] if defaults else Known.NULL)
        if call.name == "getInteger":
            return pure_methods.outcome_of(call.owner, "valueOf", [value])
        return Outcome(value, probed=name.endswith(".version"))


def _as_probe(outcome: Outcome | None, arguments: list[Value], if_absent: str) -> Outcome:
    outcome = outcome or Outcome(unknown_from(*arguments), ANYTHING.throws)
    return replace(outcome, if_absent=thrown(if_absent), is_found=not outcome.throws)


def _fits(member: Member, parameters: Value | None) -> bool | None:
    """Whether a method has these parameters, as far as they are known. A field has none to compare."""
    if parameters is None:
        return True
    if parameters is Known.NULL:
        parameters = Array(())
    if not isinstance(parameters, Array):
        return None
    types = types_in(member.descriptor)[:-1]
    return len(types) == len(parameters.elements) and all(
        not isinstance(wanted, ClassObject) or type_ in (wanted.name, f"L{wanted.name};")
        for type_, wanted in zip(types, parameters.elements)
    )
