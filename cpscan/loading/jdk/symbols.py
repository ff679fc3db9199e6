"""A release that is not installed, read from the `lib/ct.sym` of a later JDK, as `javac --release` reads it.

ct.sym holds the documented API as class files with no code and no private or package members. What it leaves out
is served by stand-ins, so that its absence from ct.sym is never taken for a fault.

Two limits follow. A use of a private member is taken for a missing one, where the JVM throws IllegalAccessError. And a
jar's copy of a JDK class is compared with the API alone, so it may be said to differ where it does not.
"""

import os
import string
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from cpscan.core.classfile import OBJECT, PUBLIC, RELEASE_TO_MAJOR, ClassFile
from cpscan.core.stub import stub_class
from cpscan.formats.archive import Archive, Archives
from cpscan.formats.module_info import ModuleDescriptor, read_module_info
from cpscan.formats.names import package_of
from cpscan.loading.jdk.image import SystemModule
from cpscan.loading.jdk.layout import Jdk
from cpscan.loading.jdk.table import TableModule, nearest_in_table, table_jdk
from cpscan.model.errors import FormatError, InputError

_RELEASE_DIGITS = string.digits + string.ascii_uppercase
# Updates of a release add members here, and ct.sym omits the classes that exist on only one operating system.
_INCOMPLETE_PACKAGES = "com/sun/"
# Java 9 and 10 have the Java EE modules, but resolve them only on request (JEP 320). ct.sym does not record that.
_NOT_ROOTS = (
    "java.activation",
    "java.corba",
    "java.transaction",
    "java.xml.bind",
    "java.xml.ws",
    "java.xml.ws.annotation",
)


class Symbols:
    """The part of ct.sym that describes one release.

    A member is `RELEASES/MODULE/CLASS.sig`, where RELEASES has a base-36 digit for each release that shares it.
    Java 11 and earlier leave out MODULE, except in `RELEASES-modules/MODULE/module-info.sig`.
    """

    def __init__(self, archive: Archive, release: int) -> None:
        self._archive, self._release = archive, release
        self.classes: dict[str, str] = {}  # the member of ct.sym for each name such as java/lang/Object.class
        self.modules: dict[str, str] = {}  # the member of ct.sym for each module's descriptor
        for member in archive.names:
            releases, _, path = member.partition("/")
            if not path.endswith(".sig") or _RELEASE_DIGITS[release] not in releases:
                continue
            folder, _, rest = path.partition("/")
            if rest == "module-info.sig":
                self.modules[folder] = member
            else:
                name = rest if "." in folder else path
                self.classes[name.removesuffix(".sig") + ".class"] = member

    def descriptors(self) -> dict[str, ModuleDescriptor]:
        return {name: read_module_info(self._archive.read(member)) for name, member in self.modules.items()}

    def read(self, name: str) -> bytes:
        """ct.sym gives each class the version of the JDK that ships it, which the target would refuse."""
        data = self._archive.read(self.classes[name])
        version = bytes(2) + (self._release + RELEASE_TO_MAJOR).to_bytes(2)
        return data[:4] + version + data[8:]


class ApiModule(SystemModule):
    """The public and protected API of a module's documented packages. Java 8 is one such module."""

    def __init__(
        self, descriptor: ModuleDescriptor, loader: str, documented: Iterable[str], symbols: Symbols, host: Jdk
    ) -> None:
        super().__init__(descriptor, loader)
        self._symbols, self._host = symbols, host
        self._documented = {package for package in documented if not package.startswith(_INCOMPLETE_PACKAGES)}
        internal = tuple(package for package in descriptor.packages or () if package not in self._documented)
        self.undocumented = TableModule(replace(descriptor, packages=internal), loader)

    @cached_property
    def files(self) -> Sequence[str]:
        return [name for name in self._symbols.classes if package_of(name) in self._documented]

    def member(self, name: str) -> str | None:
        if package_of(name) not in self._documented:
            return None
        return name if name in self._symbols.classes or self._is_package_private(name) else None

    def read(self, member: str) -> bytes:
        if member in self._symbols.classes:
            return self._symbols.read(member)
        return stub_class(member.removesuffix(".class"))

    def _is_package_private(self, name: str) -> bool:
        """In the later JDK. Such a class hides a jar's copy, and code loads some by name: java.nio.DirectByteBuffer."""
        for module in self._host.modules:
            if package_of(name) in module.packages and module.has_class(name.removesuffix(".class")):
                return not ClassFile(module.read(name)).flags & PUBLIC
        return False


def symbol_jdk(release: int, installed: Iterable[Jdk], archives: Archives) -> Jdk | None:
    """None if no JDK describes the release. The newest is asked first: it knows most of the release's updates."""
    for host in sorted(installed, key=lambda jdk: -jdk.release):
        if host.release > release and host.symbols and os.path.isfile(host.symbols):
            try:
                if jdk := _described_by(host, archives.open(host.symbols), release):
                    return jdk
            except (OSError, FormatError) as error:
                raise InputError(f"{host.symbols} cannot be read: {error}") from error
    return None


def _described_by(host: Jdk, archive: Archive, release: int) -> Jdk | None:
    table = table_jdk(release)
    symbols = Symbols(archive, release)
    if f"{OBJECT}.class" not in symbols.classes:
        return None
    if release == 8:
        (everything,) = table.modules
        documented = set(map(package_of, symbols.classes))
        return replace(
            table, home=host.symbols, modules=[ApiModule(everything.descriptor, "boot", documented, symbols, host)]
        )
    # The table may describe a neighbouring release, with modules that this one does not have.
    absent = Symbols(archive, nearest_in_table(release)).modules.keys() - symbols.modules.keys()
    tabled = {module.descriptor.name: module for module in table.modules if module.descriptor.name not in absent}
    described = symbols.descriptors()
    modules = []
    for descriptor in _merged(described, {name: module.descriptor for name, module in tabled.items()}):
        loader = tabled[descriptor.name].loader if descriptor.name in tabled else "platform"
        exports = descriptor.exports if descriptor.name in described else {}
        documented = {package for package, targets in exports.items() if not targets}
        modules.append(ApiModule(descriptor, loader, documented, symbols, host))
    return replace(table, home=host.symbols, modules=modules)


def _merged(
    described: Mapping[str, ModuleDescriptor], tabled: Mapping[str, ModuleDescriptor]
) -> list[ModuleDescriptor]:
    """ct.sym says what each module exports. The table adds internal packages, providers, and modules with no API."""
    names = described.keys() | tabled.keys()
    exported = {package for module in described.values() for package in module.exports}
    merged = []
    for name in sorted(names):
        known = tabled.get(name, ModuleDescriptor(name))
        module = described.get(name) or replace(known, exports={x: () for x in known.exports if x not in exported})
        internal = [x for x in known.packages or () if x not in known.exports and x not in exported]
        merged.append(
            replace(
                module,
                requires=tuple(other for other in module.requires if other in names),
                provides=known.provides | module.provides,
                packages=(*module.exports, *internal),
                resolved_by_default=name not in _NOT_ROOTS and not name.startswith("jdk.incubator."),
            )
        )
    return merged
