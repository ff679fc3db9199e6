"""The built-in table of each release's packages, which stands in when no JDK is at hand.

`python -m cpscan.loading.jdk.table JDK...` writes it anew from the given JDKs.
"""

import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import msgspec

from cpscan.core.classfile import ABSTRACT, INTERFACE, OBJECT, PUBLIC, ClassFile
from cpscan.core.stub import stub_class
from cpscan.formats.archive import Archives
from cpscan.formats.module_info import ModuleDescriptor
from cpscan.formats.names import package_of
from cpscan.loading.jdk.image import SystemModule
from cpscan.loading.jdk.layout import Jdk, read_jdk
from cpscan.model.errors import InputError

_TABLE = Path(__file__).with_name("packages.jsonl")
_CALLBACKS = Path(__file__).with_name("callbacks.json")
_CALLING_BACK = ("java/io", "java/lang", "java/lang/reflect", "java/util", "java/util/concurrent", "java/util/function")
_OBJECT_METHODS = [
    *[(name, "()V") for name in ("<init>", "finalize", "notify", "notifyAll", "wait")],
    *[("wait", "(J)V"), ("wait", "(JI)V"), ("hashCode", "()I"), ("equals", "(Ljava/lang/Object;)Z")],
    *[("toString", "()Ljava/lang/String;"), ("getClass", "()Ljava/lang/Class;"), ("clone", "()Ljava/lang/Object;")],
]


class _Row(msgspec.Struct, array_like=True):
    releases: list[int]
    loader: str
    descriptor: ModuleDescriptor


class TableModule(SystemModule):
    """Any class in one of its packages is taken to exist, with whatever members are asked of it."""

    opaque = True

    @property
    def files(self) -> Sequence[str]:
        return ()

    def member(self, name: str) -> str | None:
        return name if name.endswith(".class") and package_of(name) in self.packages else None

    def read(self, member: str) -> bytes:
        name = member.removesuffix(".class")
        return stub_class(name, _OBJECT_METHODS if name == OBJECT else _callbacks().get(name, ()))


@cache
def _callbacks() -> dict[str, list[tuple[str, str]]]:
    """The abstract methods of the core interfaces, through which the JDK calls an application's code."""
    return msgspec.json.decode(_CALLBACKS.read_bytes(), type=dict[str, list[tuple[str, str]]])


@cache
def _rows() -> list[_Row]:
    return msgspec.json.Decoder(_Row).decode_lines(_TABLE.read_bytes())


def _releases() -> set[int]:
    return {number for row in _rows() for number in row.releases}


def nearest_in_table(release: int) -> int:
    """The last release before it; 9 and 10 have modules, and so are nearer to 11."""
    return max(number for number in _releases() if number <= (11 if release in (9, 10) else release))


def require_known(release: int, installed: Iterable[Jdk]) -> None:
    newest = max(*_releases(), *(jdk.release for jdk in installed))
    if not 8 <= release <= newest:
        remedy = "; for a later one, give its JDK with --java-home" if release > newest else ""
        raise InputError(f"Java {release} is not a release that cpscan knows: it knows 8 to {newest}{remedy}")


def table_jdk(release: int | None) -> Jdk:
    """None is the newest release in the table."""
    release = release or max(_releases())
    rows, nearest = _rows(), nearest_in_table(release)
    modules = [TableModule(row.descriptor, row.loader) for row in rows if nearest in row.releases]
    still_open = [x for row in rows if 8 in row.releases and release < 16 for x in row.descriptor.packages or ()]
    return Jdk(release=release, home=None, modules=modules, open_to_class_path=frozenset(still_open))


def _describe(jdk: Jdk, archives: Archives) -> list[tuple[str, ModuleDescriptor]]:
    if jdk.modules:
        return [(module.loader, _reduced(module.descriptor)) for module in jdk.modules]
    jars = [*jdk.boot_path, *map(str, Path(jdk.ext_dirs[0]).glob("*.jar"))]
    packages = {package_of(name) for jar in jars for name in archives.open(jar).names if name.endswith(".class")}
    return [("boot", ModuleDescriptor("java", packages=tuple(sorted(packages))))]


def _reduced(module: ModuleDescriptor) -> ModuleDescriptor:
    """Only what module resolution and access from the class path need."""
    return msgspec.structs.replace(
        module,
        exports={package: () for package, targets in sorted(module.exports.items()) if not targets},
        opens={},
        provides=dict.fromkeys(sorted(module.provides), ()),
        packages=tuple(sorted(module.packages or ())),
    )


def _write_callbacks(jdk: Jdk) -> None:
    base = next(module for module in jdk.modules if module.descriptor.name == "java.base")
    files = (
        ClassFile(base.read(x)) for x in sorted(base.files) if x.endswith(".class") and package_of(x) in _CALLING_BACK
    )
    methods = {
        file.name: [(x.name, x.descriptor) for x in file.methods if x.flags & ABSTRACT]
        for file in files
        if file.flags & INTERFACE and file.flags & PUBLIC
    }
    _CALLBACKS.write_bytes(msgspec.json.encode({name: some for name, some in methods.items() if some}) + b"\n")


def write_table(homes: Sequence[str]) -> None:
    archives, rows = Archives(), dict[bytes, _Row]()
    jdks = sorted((read_jdk(home, archives) for home in homes), key=lambda jdk: jdk.release)
    _write_callbacks(jdks[-1])
    for jdk in jdks:
        for loader, descriptor in _describe(jdk, archives):
            row = rows.setdefault(msgspec.json.encode([loader, descriptor]), _Row([], loader, descriptor))
            row.releases.append(jdk.release)
    _TABLE.write_bytes(msgspec.json.Encoder().encode_lines(sorted(rows.values(), key=lambda row: row.descriptor.name)))


if __name__ == "__main__":
    write_table(sys.argv[1:])
