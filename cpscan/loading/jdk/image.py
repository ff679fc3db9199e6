"""The modules of a Java 9+ runtime image as entries."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from cpscan.core import bytecode
from cpscan.core.classfile import ClassFile, Tag
from cpscan.formats.jimage import Image
from cpscan.formats.module_info import MODULE_INFO, ModuleDescriptor, read_module_info
from cpscan.loading.entries import Entry
from cpscan.model.errors import FormatError

_LOADER_MAPS = ("ModuleLoaderMap$Modules", "ModuleLoaderMap")
_JAVA_8_PACKAGES = "/java.base/jdk/internal/module/jdk8_packages.dat"


class SystemModule(Entry):
    """A module of the JDK. Its classes are looked up by name and not listed, since a scan needs few of them."""

    undocumented: Entry | None = None  # an opaque stand-in for those of its packages that cannot be read

    def __init__(self, descriptor: ModuleDescriptor, loader: str) -> None:
        self.descriptor, self.loader, self.path = descriptor, loader, f"jrt:/{descriptor.name}"
        self._known: dict[str, bool] = {}

    @cached_property
    def packages(self) -> Mapping[str, Mapping[str, int]]:
        return {package: {} for package in self.descriptor.packages or ()}

    def has_class(self, name: str) -> bool:
        if name not in self._known:
            self._known[name] = self.member(f"{name}.class") is not None
        return self._known[name]


class ImageModule(SystemModule):
    def __init__(self, image: Image, name: str, loader: str) -> None:
        super().__init__(read_module_info(image.read(f"/{name}/{MODULE_INFO}")), loader)
        self._image, self._root = image, f"/{name}/"

    def member(self, name: str) -> str | None:
        return name if self._root + name in self._image else None

    def read_class(self, name: str) -> bytes:
        return self.read(f"{name}.class")

    def read(self, member: str) -> bytes:
        return self._image.read(self._root + member)

    @cached_property
    def files(self) -> Sequence[str]:
        return list(self._walk(""))

    def _walk(self, folder: str) -> Iterator[str]:
        for child in self._image.children(self._root[1:] + folder):
            yield from [folder + child] if self.member(folder + child) else self._walk(f"{folder}{child}/")


def system_modules(image: Image) -> list[SystemModule]:
    boot, platform = _loader_map(image)
    loaders = dict.fromkeys(boot, "boot") | dict.fromkeys(platform, "platform")
    return [ImageModule(image, name, loaders.get(name, "app")) for name in sorted(image.children(""))]


def java_8_packages(image: Image) -> frozenset[str]:
    """The packages that Java 9 to 15 leave open to the class path."""
    lines = image.read(_JAVA_8_PACKAGES).decode().split("\n") if _JAVA_8_PACKAGES in image else []
    return frozenset(line.strip().replace(".", "/") for line in lines if not line.startswith("#"))


def _loader_map(image: Image) -> tuple[list[str], list[str]]:
    """The boot and platform modules: the first two string arrays that ModuleLoaderMap builds."""
    for name in _LOADER_MAPS:
        if (member := f"/java.base/jdk/internal/module/{name}.class") not in image:
            continue
        file, arrays = ClassFile(image.read(member)), list[list[str]]()
        for code in [code.bytecode for code in (file.code(x.number) for x in file.methods) if code]:
            for at in bytecode.offsets(code):
                if code[at] == bytecode.ANEWARRAY:
                    arrays.append([])
                elif arrays and code[at] in (bytecode.LDC, bytecode.LDC_W):
                    index = bytecode.pool_index(code, at)
                    arrays[-1] += [file.named(index)] if file.tag(index) == Tag.STRING else []
        if len(arrays) >= 2:
            return arrays[0], arrays[1]
    raise FormatError("its image does not say which loader defines each module")
