"""The loaders of one launch, each with its entries in search order."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property

from cpscan.formats.files import real_path
from cpscan.loading.jdk.layout import Jdk, children, meta_index_filter
from cpscan.loading.jdk.resolution import BootLayer
from cpscan.loading.scanner import Scanner
from cpscan.loading.search_path import PlacedEntry, Skipped
from cpscan.model.launch import Launch, LoaderSpec, PathElement


class Loader:
    def __init__(self, spec: LoaderSpec, parent: "Loader | None", listing: Sequence[PlacedEntry | Skipped]) -> None:
        self.spec, self.name, self.parent, self.listing = spec, spec.name, parent, listing
        self.path = [place for place in listing if isinstance(place, PlacedEntry)]
        self.resource_path = self.path
        self.modules: list[PlacedEntry] = []
        self.assumed: list[PlacedEntry] = []
        self.built_in = False
        for place in self.path:
            place.loader = self.name

    @cached_property
    def holders(self) -> dict[str, list[PlacedEntry]]:
        """The entries of its path that serve each package."""
        holders: dict[str, list[PlacedEntry]] = {}
        for place in self.path:
            for package in place.entry.package_names:
                if place.serves_package(package):
                    holders.setdefault(package, []).append(place)
        return holders

    @cached_property
    def lineage(self) -> list["Loader"]:
        """From boot down to this loader."""
        return [*(self.parent.lineage if self.parent else ()), self]


def build_loaders(launch: Launch, jdk: Jdk, layer: BootLayer | None, scanner: Scanner) -> dict[str, Loader]:
    boot = _boot_loader(launch, jdk, scanner)
    second = (
        _ext_loader(launch, jdk, scanner, boot) if layer is None else Loader(LoaderSpec("platform", "boot"), boot, [])
    )
    loaders = {"boot": boot, second.name: second}
    for spec in launch.loaders:
        parent = second if spec.parent in ("ext", "platform") else loaders[spec.parent]
        listing = scanner.search_path(spec.path, jdk.release, follow=spec.follows_class_path)
        loaders[spec.name] = Loader(spec, parent, [x for x in listing if x.path not in launch.removed])
    for loader in (boot, second, loaders["app"]):
        loader.built_in = True
    for module in layer.modules.values() if layer else ():
        loaders[module.places[-1].loader].modules += module.places
    if layer is None and jdk.home is None:
        # A table cannot tell which names Java 8 has outside `java.`, so it yields to any entry that has them.
        boot.assumed = [PlacedEntry(PathElement(module.path), module) for module in jdk.modules]
        boot.assumed[0].jdk = True
    opened = (scanner.open(element, jdk.release) for element in launch.compile_only)
    loaders[launch.application].assumed += [place for place in opened if isinstance(place, PlacedEntry)]
    for loader in loaders.values():
        for place in loader.assumed:
            place.loader, place.assumed = loader.name, True
    return loaders


def _elements(paths: Iterable[str], unordered: str | None = None) -> list[PathElement]:
    return [PathElement(real_path(path), unordered=unordered) for path in paths]


def _boot_loader(launch: Launch, jdk: Jdk, scanner: Scanner) -> Loader:
    vm = launch.vm
    elements = _elements(vm.boot_prepend)
    for folder in jdk.endorsed_dirs if vm.endorsed_dirs is None else vm.endorsed_dirs:
        elements += _elements(children(folder, (".jar", ".zip")), folder)
    elements += _elements([*(jdk.boot_path if vm.boot_replace is None else vm.boot_replace), *vm.boot_append])
    # The VM reads its classes and ignores manifests; URLClassPath reads its resources and does not.
    listing = [scanner.open(element, jdk.release, plain=True) for element in dict.fromkeys(elements)]
    loader = Loader(LoaderSpec("boot", ""), None, listing)
    loader.resource_path = [x for x in scanner.search_path(elements, jdk.release) if isinstance(x, PlacedEntry)]
    for place in loader.path + loader.resource_path:
        place.loader, place.jdk = "boot", place.path in jdk.boot_path
    return loader


def _ext_loader(launch: Launch, jdk: Jdk, scanner: Scanner, boot: Loader) -> Loader:
    listing: list[PlacedEntry | Skipped] = []
    for folder in jdk.ext_dirs if launch.vm.ext_dirs is None else launch.vm.ext_dirs:
        for child in children(folder):
            serves = meta_index_filter(child)
            found = scanner.search_path(_elements([child], folder), jdk.release, follow=serves is None)
            for place in found:
                if isinstance(place, PlacedEntry):
                    place.serves = place.serves or serves
                    place.jdk = _is_jdk_extension(place, folder, jdk)
            # The folder may hold any file, so only a jar that will not open is worth a word.
            known = {place.path for place in listing}
            listing += [
                x for x in found if x.path not in known and (isinstance(x, PlacedEntry) or x.path.endswith(".jar"))
            ]
    return Loader(LoaderSpec("ext", "boot"), boot, listing)


_JDK_EXTENSIONS = ("sun", "cldrdata", "dnsns", "jaccess", "localedata", "nashorn", "zipfs", "jfxrt", "access-bridge")


def _is_jdk_extension(place: PlacedEntry, folder: str, jdk: Jdk) -> bool:
    """Users drop their own jars in the JDK's folder too; a vendor's are in `meta-index` or have the usual names."""
    in_jdk = bool(jdk.ext_dirs) and os.path.realpath(folder) == os.path.realpath(jdk.ext_dirs[0])
    return in_jdk and (place.serves is not None or place.name.startswith(_JDK_EXTENSIONS))
