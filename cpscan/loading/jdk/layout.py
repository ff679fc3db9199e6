"""Where a JDK or JRE keeps its classes."""

import os
import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from cpscan.core.classfile import OBJECT, RELEASE_TO_MAJOR, version_of
from cpscan.formats import files
from cpscan.formats.archive import Archives
from cpscan.formats.jimage import Image
from cpscan.loading.jdk.image import SystemModule, java_8_packages, system_modules
from cpscan.model.errors import FormatError, InputError

_BOOT_JARS = ("resources", "rt", "sunrsasign", "jsse", "jce", "charsets", "jfr")
_SHARED_EXT = "/usr/java/packages/lib/ext"


class Jdk(Struct, frozen=True, kw_only=True):
    """Java 8 has paths and folders; later releases have modules. With no home, a table of packages stands in."""

    release: int
    home: str | None  # a JDK, or the ct.sym that stands in for one
    symbols: str | None = None  # where a JDK of this layout keeps ct.sym, which describes earlier releases
    modules: Sequence[SystemModule] = ()
    open_to_class_path: frozenset[str] = frozenset()
    boot_path: tuple[str, ...] = ()
    endorsed_dirs: tuple[str, ...] = ()
    ext_dirs: tuple[str, ...] = ()


def read_jdk(home: str, archives: Archives) -> Jdk:
    """The release is read from java.lang.Object, since some builds have no `release` file."""
    home = files.real_path(home)
    try:
        for lib in (f"{home}/{folder}lib" for folder in ("", "jre/", "Contents/Home/", "Contents/Home/jre/")):
            if files.is_file(f"{lib}/modules"):
                return _modular(home, lib)
            if files.is_file(f"{lib}/rt.jar"):
                return _java_8(home, lib, archives)
    except (OSError, FormatError, KeyError) as error:
        raise InputError(f"the JDK at {home} cannot be read: {error}") from error
    raise InputError(f"{home} is not a JDK or JRE: it has neither lib/modules nor lib/rt.jar")


def _modular(home: str, lib: str) -> Jdk:
    image = Image(files.open_file(f"{lib}/modules"))
    release = version_of(image.read(f"/java.base/{OBJECT}.class"))[0] - RELEASE_TO_MAJOR
    still_open = java_8_packages(image) if release < 16 else frozenset()
    return Jdk(
        release=release,
        home=home,
        symbols=f"{lib}/ct.sym",
        modules=system_modules(image),
        open_to_class_path=still_open,
    )


def _java_8(home: str, lib: str, archives: Archives) -> Jdk:
    release = version_of(archives.open(files.real_path(f"{lib}/rt.jar")).read(f"{OBJECT}.class"))[0] - RELEASE_TO_MAJOR
    if release < 8:
        raise InputError(f"{home} is Java {release}; cpscan needs Java 8 or later")
    runtime = os.path.dirname(lib)
    names = _vendor_boot_path(lib) or [*(f"/lib/{name}.jar" for name in _BOOT_JARS), "/classes"]
    boot = tuple(files.real_path(runtime + name) for name in names if files.exists(runtime + name))
    ext_dirs = (f"{lib}/ext", files.root_of(home) + _SHARED_EXT)
    return Jdk(release=8, home=home, boot_path=boot, endorsed_dirs=(f"{lib}/endorsed",), ext_dirs=ext_dirs)


def _vendor_boot_path(lib: str) -> list[str]:
    """Vendors extend the list that is compiled into the VM. The VM is read only if `lib` hints at that."""
    known = {*_BOOT_JARS, "management-agent", "jfxswt", "javaws", "deploy", "plugin"}
    if all(name[:-4] in known for name in files.listing(lib) if name.endswith(".jar")):
        return []
    for folder, names in files.walk(os.path.dirname(lib)):
        for name in {"libjvm.so", "libjvm.dylib", "jvm.dll"}.intersection(names):
            source = files.open_file(f"{folder}/{name}")
            if found := re.search(rb"%/lib/resources\.jar[:;][^\0]*", source.read(0, source.size)):
                return [part.removeprefix("%") for part in re.split("[:;]", found[0].decode(errors="replace"))]
    return []


def children(folder: str, suffixes: tuple[str, ...] = ("",)) -> list[str]:
    """In the order of the directory listing, as the JVM takes them."""
    try:
        return [os.path.join(folder, name) for name in files.listing(folder) if name.endswith(suffixes)]
    except OSError:
        return []


def _meta_index(folder: str) -> dict[str, tuple[bool, list[str]]]:
    """For each jar, whether it serves only classes, and its prefixes."""
    try:
        lines = files.open_folder(folder).read("meta-index").decode("latin-1").splitlines()
    except FormatError:
        return {}
    jars: dict[str, tuple[bool, list[str]]] = {}
    prefixes: list[str] = []
    for line in lines[1:] if lines[:1] == ["% VERSION 2"] else []:
        if line[:1] in ("#", "!", "@"):
            _, prefixes = jars.setdefault(line[2:], (line[0] == "!", []))
        elif line and not line.startswith("%"):
            prefixes.append(line)
    return jars


def meta_index_filter(jar: str) -> Callable[[str], bool] | None:
    """Which names an extension jar serves, if its folder's `meta-index` lists it."""
    only_classes, prefixes = _meta_index(os.path.dirname(jar)).get(os.path.basename(jar), (False, []))
    if not prefixes:
        return None
    # A name that ends in a slash asks about a package, in which a prefix may name single classes.
    endings = (".class", "/") if only_classes else ("",)
    return lambda name: (
        name.endswith(endings) and any(name.startswith(x) or name == x.rpartition("/")[0] + "/" for x in prefixes)
    )
