"""Loading a class: finding it, then the checks of `defineClass` (JVMS 5.3.5), with the JVM's errors."""

from enum import Enum, auto
from typing import NamedTuple

from cpscan.core.classfile import (
    FINAL,
    INTERFACE,
    PREVIEW_MINOR,
    PRIVATE,
    PROTECTED,
    PUBLIC,
    RELEASE_TO_MAJOR,
    STATIC,
    ClassFile,
    version_of,
)
from cpscan.formats.names import binary_name, package_of
from cpscan.loading.engine import Engine
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.errors import FormatError

NOT_FOUND = "ClassNotFoundException"
NO_CLASS_DEF = "NoClassDefFoundError"
INCOMPATIBLE = "IncompatibleClassChangeError"
ILLEGAL_ACCESS = "IllegalAccessError"
TOO_NEW = "UnsupportedClassVersionError"
_FIRST_WITH_INCOMPATIBLE_FINAL = 16
DEEPEST = 200  # far past any real hierarchy; the JVM's own stack gives out too


class LoadErrorKind(Enum):
    ABSENT = auto()  # no entry has the culprit
    UNREADABLE = auto()  # its bytes cannot be had
    MALFORMED_MANIFEST = auto()
    STALE_SIGNATURE = auto()  # the signature file does not fit the manifest
    ALTERED = auto()  # the class has changed since it was signed
    PROHIBITED_PACKAGE = auto()
    TOO_NEW = auto()
    PREVIEW = auto()  # it uses the preview features of its release, which this launch does not have
    INVALID_VERSION = auto()
    MALFORMED = auto()
    WRONG_NAME = auto()
    CIRCULAR = auto()
    TOO_DEEP = auto()
    EXTENDS_INTERFACE = auto()
    IMPLEMENTS_CLASS = auto()
    EXTENDS_FINAL = auto()
    NOT_PERMITTED = auto()  # the supertype is sealed
    NOT_PUBLIC = auto()  # the supertype is private to another run-time package
    NOT_READ = auto()  # the class's module does not read the supertype's
    NOT_EXPORTED = auto()  # the supertype's module does not export its package
    OVERRIDES_FINAL = auto()


class Objection(NamedTuple):
    """A `LoadError` that is not yet tied to a class."""

    kind: LoadErrorKind
    throws: str
    message: str


class LoadError(NamedTuple):
    """What the JVM throws, and the class that is at fault: the one being defined, or a supertype of it."""

    kind: LoadErrorKind
    throws: str
    message: str
    name: str  # the class whose definition fails first
    place: PlacedEntry | None
    culprit: str
    version: tuple[int, int] | None = None  # TOO_NEW, PREVIEW, INVALID_VERSION: the class file's major and minor
    method: tuple[str, str] | None = None  # OVERRIDES_FINAL: its name and descriptor
    declared_name: str | None = None  # WRONG_NAME: the class that the file holds


class FinalMethod(NamedTuple):
    owner: str
    package: tuple[str, str] | None  # the loader and package that alone can see it, if it is package-private


class Defined(NamedTuple):
    """What defining a subclass needs to know."""

    flags: int
    permitted: list[str] | None
    final_methods: dict[tuple[str, str], FinalMethod]  # by name and descriptor, inherited ones too


class Definer:
    """Remembers each outcome, as a loader remembers the classes that it has loaded."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._outcomes: dict[tuple[PlacedEntry, str], Defined | LoadError] = {}
        self._under_way: set[tuple[PlacedEntry, str]] = set()

    def load_class(
        self, loader: Loader, name: str, *, assume: bool = True
    ) -> tuple[PlacedEntry | None, LoadError | None]:
        place = self._engine.find(loader, name, assume=assume)
        if place is None:
            return None, LoadError(LoadErrorKind.ABSENT, NOT_FOUND, binary_name(name), name, None, name)
        return place, None if place.jdk or place.assumed else self.error_of(place, name)

    def error_of(self, place: PlacedEntry, name: str) -> LoadError | None:
        outcome = self._define(place, name)
        return outcome if isinstance(outcome, LoadError) else None

    def _define(self, place: PlacedEntry, name: str) -> Defined | LoadError:
        key = place, name
        if key in self._under_way:
            return LoadError(LoadErrorKind.CIRCULAR, "ClassCircularityError", name, name, place, name)
        if len(self._under_way) > DEEPEST:
            message = f"{name} has too many superclasses"
            return LoadError(LoadErrorKind.TOO_DEEP, "StackOverflowError", message, name, place, name)
        if key not in self._outcomes:
            self._under_way.add(key)
            self._outcomes[key] = self._check(place, name)
            self._under_way.remove(key)
        return self._outcomes[key]

    def _check(self, place: PlacedEntry, name: str) -> Defined | LoadError:
        if refusal := refusal_of(place, package_of(name), self._engine.jdk.release):
            return LoadError(*refusal, name, place, name)
        try:
            data = place.entry.read_class(name)
        except FormatError as error:
            return LoadError(LoadErrorKind.UNREADABLE, NOT_FOUND, f"{binary_name(name)} ({error})", name, place, name)
        if place.facts and place.facts.is_altered(place.entry.member(f"{name}.class") or "", data):
            message = f"digest error for {name}.class"
            return LoadError(LoadErrorKind.ALTERED, "SecurityException", message, name, place, name)
        try:
            version = version_of(data)
            if objection := self._version_objection(name, *version):
                return LoadError(*objection, name, place, name, version=version)
            file = ClassFile(data)
            permitted = file.class_list("PermittedSubclasses") if file.major >= 61 else None
        except FormatError as error:
            message = f"{error} in class file {name}"
            return LoadError(LoadErrorKind.MALFORMED, "ClassFormatError", message, name, place, name)
        if file.name != name:
            message = f"{name} (wrong name: {file.name})"
            return LoadError(
                LoadErrorKind.WRONG_NAME, NO_CLASS_DEF, message, name, place, name, declared_name=file.name
            )
        if not (place.jdk or place.assumed):
            for supertype in (*file.interfaces, *filter(None, [file.superclass])):
                if failure := self._check_supertype(place, file, supertype):
                    return failure
        inherited = self._final_methods_above(place, file)
        if failure := self._check_overriding(place, file, inherited):
            return failure
        package = place.loader, package_of(name)
        own = {
            (x.name, x.descriptor): FinalMethod(name, None if x.flags & (PUBLIC | PROTECTED) else package)
            for x in ([] if file.flags & FINAL else file.methods)
            if x.flags & (FINAL | PRIVATE) == FINAL
        }
        return Defined(file.flags, permitted, inherited | own if own else inherited)

    def _final_methods_above(self, place: PlacedEntry, file: ClassFile) -> dict[tuple[str, str], FinalMethod]:
        if not file.superclass or not (
            holder := self._engine.find(self._engine.loaders[place.loader], file.superclass)
        ):
            return {}
        parent = self._define(holder, file.superclass)
        return parent.final_methods if isinstance(parent, Defined) else {}

    def _check_overriding(
        self, place: PlacedEntry, file: ClassFile, inherited: dict[tuple[str, str], FinalMethod]
    ) -> LoadError | None:
        for method in file.methods:
            final = None if method.flags & (PRIVATE | STATIC) else inherited.get((method.name, method.descriptor))
            if final and final.package in (None, (place.loader, package_of(file.name))):
                overridden = f"{binary_name(final.owner)}.{method.name}{method.descriptor}"
                message = f"class {binary_name(file.name)} overrides final method {overridden}"
                throws = INCOMPATIBLE if self._engine.jdk.release >= _FIRST_WITH_INCOMPATIBLE_FINAL else "VerifyError"
                objection = Objection(LoadErrorKind.OVERRIDES_FINAL, throws, message)
                return LoadError(*objection, file.name, place, final.owner, method=(method.name, method.descriptor))
        return None

    def _version_objection(self, name: str, major: int, minor: int) -> Objection | None:
        newest, version = self._engine.jdk.release + RELEASE_TO_MAJOR, f"(class file version {major}.{minor})"
        if major > newest:
            message = (
                f"{name} has been compiled by a more recent version of the Java Runtime {version}, "
                f"this version of the Java Runtime only recognizes class file versions up to {newest}.0"
            )
            return Objection(LoadErrorKind.TOO_NEW, TOO_NEW, message)
        if minor == PREVIEW_MINOR and major >= 55 and not (major == newest and self._engine.launch.vm.enable_preview):
            return Objection(LoadErrorKind.PREVIEW, TOO_NEW, f"Preview features are not enabled for {name} {version}")
        if major < 45:
            message = f"{name} {version} was compiled with an invalid major version"
            return Objection(LoadErrorKind.INVALID_VERSION, TOO_NEW, message)
        return None

    def _check_supertype(self, place: PlacedEntry, file: ClassFile, supertype: str) -> LoadError | None:
        holder = self._engine.find(self._engine.loaders[place.loader], supertype)
        if holder is None:
            return LoadError(LoadErrorKind.ABSENT, NO_CLASS_DEF, supertype, file.name, place, supertype)
        parent = self._define(holder, supertype)
        if isinstance(parent, LoadError):
            return parent._replace(throws=NO_CLASS_DEF) if parent.throws == NOT_FOUND else parent
        objection = None if holder.entry.opaque else self._objection(place, file, holder, supertype, parent)
        return LoadError(*objection, file.name, place, supertype) if objection else None

    def _objection(
        self, place: PlacedEntry, file: ClassFile, holder: PlacedEntry, name: str, parent: Defined
    ) -> Objection | None:
        child, above, extends = f"class {binary_name(file.name)}", binary_name(name), name == file.superclass
        if extends and parent.flags & INTERFACE:
            message = f"{child} has interface {above} as super class"
            return Objection(LoadErrorKind.EXTENDS_INTERFACE, INCOMPATIBLE, message)
        if not extends and not parent.flags & INTERFACE:
            message = f"{child} can not implement {above}, because it is not an interface"
            return Objection(LoadErrorKind.IMPLEMENTS_CLASS, INCOMPATIBLE, message)
        if extends and parent.flags & FINAL:
            if self._engine.jdk.release < _FIRST_WITH_INCOMPATIBLE_FINAL:
                return Objection(LoadErrorKind.EXTENDS_FINAL, "VerifyError", "Cannot inherit from final class")
            message = f"{child} cannot inherit from final class {above}"
            return Objection(LoadErrorKind.EXTENDS_FINAL, INCOMPATIBLE, message)
        if parent.permitted is not None and (file.name not in parent.permitted or holder.loader != place.loader):
            verb = "inherit from sealed class" if extends else "implement sealed interface"
            return Objection(LoadErrorKind.NOT_PERMITTED, INCOMPATIBLE, f"{child} cannot {verb} {above}")
        layer, package = self._engine.layer, package_of(name)
        role = "superclass" if extends else "superinterface"
        message = f"{child} cannot access its {role} {above}"
        if layer and (denial := layer.denial(place.module, holder.module, package)):
            reads = layer.reads(place.module, holder.module)
            kind = LoadErrorKind.NOT_EXPORTED if reads else LoadErrorKind.NOT_READ
            return Objection(kind, ILLEGAL_ACCESS, f"{message} because {denial}")
        same_package = package == package_of(file.name) and (holder.loader == place.loader or holder.assumed)
        if not (parent.flags & PUBLIC or same_package):
            return Objection(LoadErrorKind.NOT_PUBLIC, ILLEGAL_ACCESS, message)
        return None


def refusal_of(place: PlacedEntry, package: str, release: int) -> Objection | None:
    """Why no class of this package can be defined from this entry, whatever its bytes."""
    if place.jdk or place.assumed:
        return None
    if malformed := place.malformed_for(package):
        message = f"the manifest of {place.name} is malformed ({malformed})"
        return Objection(LoadErrorKind.MALFORMED_MANIFEST, NOT_FOUND, message)
    if place.facts and not place.module and place.facts.stale_signature:
        message = "Invalid signature file digest for Manifest main attributes"
        return Objection(LoadErrorKind.STALE_SIGNATURE, "SecurityException", message)
    trusted = place.loader == "boot" or (place.loader == "platform" and release > 8)
    if not trusted and f"{package}/".startswith("java/"):
        message = f"Prohibited package name: {binary_name(package)}"
        return Objection(LoadErrorKind.PROHIBITED_PACKAGE, "SecurityException", message)
    return None
