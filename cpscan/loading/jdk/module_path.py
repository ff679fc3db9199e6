"""The modules on a module path, as java.lang.module.ModulePath finds them."""

import os
import re
from collections.abc import Iterable

from msgspec.structs import replace

from cpscan.core.classfile import RELEASE_TO_MAJOR, version_of
from cpscan.formats.files import real_path
from cpscan.formats.module_info import MODULE_INFO, ModuleDescriptor, read_module_info
from cpscan.formats.names import binary_name, internal_name, package_of
from cpscan.loading.entries import Entry
from cpscan.loading.jdk.layout import children
from cpscan.loading.scanner import Scanner
from cpscan.loading.search_path import PlacedEntry, Skipped
from cpscan.loading.services import service_files
from cpscan.model.errors import FormatError
from cpscan.model.flaws import ModuleRefusal, RefusalKind
from cpscan.model.launch import PathElement

_KEYWORDS = """_ abstract assert boolean break byte case catch char class const continue default do double else enum
extends false final finally float for goto if implements import instanceof int interface long native new null package
private protected public return short static strictfp super switch synchronized this throw throws transient true try
void volatile while"""
_RESERVED = frozenset(_KEYWORDS.split())


class ModulePath:
    def __init__(self, paths: Iterable[str], scanner: Scanner, release: int) -> None:
        self.modules: dict[str, PlacedEntry] = {}
        self.hidden: list[tuple[PlacedEntry, PlacedEntry]] = []  # a module, and a later one of its name
        self.skipped: list[Skipped] = []
        self.refusals: list[ModuleRefusal] = []
        for path in paths:
            in_folder: dict[str, PlacedEntry] = {}
            for candidate in _candidates(path):
                place = scanner.open(PathElement(real_path(candidate)), release)
                if isinstance(place, Skipped):
                    self.skipped.append(place)
                    if place.kind != "absent":
                        self._refuse("invalid-module", f"Error reading module: {place.name}", place.path)
                    continue
                try:
                    place.module = module = _descriptor(place.entry, os.path.basename(candidate), release)
                except FormatError as error:
                    message = f"Unable to derive module descriptor for {place.name}: {error}"
                    self._refuse("invalid-module", message, place.path)
                    continue
                if (twin := in_folder.setdefault(module.name, place)) is not place:
                    self._refuse("two-versions", f"Two versions of module {module.name} found", twin.path, place.path)
                elif (first := self.modules.setdefault(module.name, place)).path != place.path:
                    self.hidden.append((first, place))

    def _refuse(self, kind: RefusalKind, message: str, *entries: str) -> None:
        self.refusals.append(ModuleRefusal(kind, "FindException", message, entries))


def _candidates(path: str) -> list[str]:
    if not os.path.isdir(path) or os.path.exists(f"{path}/{MODULE_INFO}"):
        return [path]
    return [x for x in sorted(children(path)) if x.endswith(".jar") or os.path.exists(f"{x}/{MODULE_INFO}")]


def _is_legal(name: str, separator: str) -> bool:
    return all(part.replace("$", "_").isidentifier() and part not in _RESERVED for part in name.split(separator))


def packages_of(files: Iterable[str]) -> tuple[str, ...]:
    return tuple(package for package in dict.fromkeys(map(package_of, files)) if _is_legal(package, "/"))


def _explicit(entry: Entry, data: bytes, release: int) -> ModuleDescriptor:
    major, minor = version_of(data)
    if major > release + RELEASE_TO_MAJOR:
        raise FormatError(f"Unsupported major.minor version {major}.{minor}")
    module = read_module_info(data)
    packages = module.packages or packages_of(entry.files)
    classes = [*(name for names in module.provides.values() for name in names), *filter(None, [module.main_class])]
    for package in (*module.exports, *module.opens, *map(package_of, classes)):
        if package not in packages:
            raise FormatError(f"Package {binary_name(package)} not found in module")
    return replace(module, packages=packages)


def _descriptor(entry: Entry, file_name: str, release: int) -> ModuleDescriptor:
    if member := entry.member(MODULE_INFO):
        return _explicit(entry, entry.read(member), release)
    stem = re.split(r"-\d+(?:\.|$)", file_name.removesuffix(".jar"))[0]
    name = entry.attributes.get("automatic-module-name") or re.sub(r"[^A-Za-z0-9]+", ".", stem).strip(".")
    if not _is_legal(name, "."):
        raise FormatError(f"{name} is not a valid module name")
    if top := list(entry.packages.get("", ())):
        raise FormatError(f"{top[0]}.class found in top-level directory (unnamed package not allowed in module)")
    packages, provides = packages_of(entry.classes), service_files(entry)
    for provider in (provider for providers in provides.values() for provider in providers):
        if package_of(provider) not in packages:
            raise FormatError(f"Provider class {binary_name(provider)} not in module")
    main = internal_name(entry.attributes.get("main-class", "")) or None
    return ModuleDescriptor(name, provides=provides, packages=packages, main_class=main, open=True, automatic=True)
