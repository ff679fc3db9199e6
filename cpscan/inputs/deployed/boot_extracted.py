"""What Spring Boot's `-Djarmode=tools extract` writes: a thin jar with `lib` beside it, or a folder for each layer."""

import os
from collections.abc import Sequence
from urllib.parse import unquote

from msgspec.structs import replace

from cpscan.formats import files
from cpscan.inputs import paths
from cpscan.inputs.context import Context
from cpscan.inputs.deployed import spring_boot
from cpscan.inputs.deployed.package import Exploded
from cpscan.inputs.launches import amend, flat, loader_of, run_by
from cpscan.model.artifact_names import without_version
from cpscan.model.launch import Launch, PathElement

_LAYER_INDEXES = ("BOOT-INF/layers.idx", "WEB-INF/layers.idx")
_MOST_LAYERS = 32


def is_thin_jar(path: str, context: Context) -> bool:
    manifest = context.manifest(path)
    return {"spring-boot-version", "main-class", "class-path"} <= manifest.keys() and "start-class" not in manifest


def with_own_thin_jar(launch: Launch, context: Context) -> Launch:
    """It holds what was BOOT-INF/classes, whose beans Spring finds with no call that leads to them."""
    path = loader_of(launch).path
    if launch.loaders[1:] or not path or not is_thin_jar(path[0].path, context):
        return launch
    launch = amend(launch, path=(replace(path[0], own=True), *path[1:]))
    return replace(launch, name=without_version(os.path.basename(path[0].path)))


def read_extracted(folder: str, context: Context) -> Launch | None:
    children = [paths.real_path(name, folder) for name in sorted(paths.listing(folder))]
    if files.is_folder(os.path.join(folder, "lib")) and (jar := _sole_thin_jar([folder], context)):
        return _run(jar, [], context)
    layers = [child for child in children if files.is_folder(child)]
    if not 1 < len(layers) <= _MOST_LAYERS or paths.jars_in(folder):
        return None
    if sum(any(map(Exploded(layer).has, _LAYER_INDEXES)) for layer in layers) == 1:
        return _read_layers_with_launcher(layers, context)
    jar = _sole_thin_jar(layers, context)
    if not jar or _is_whole(jar, folder):
        return None
    # A Dockerfile copies the layers into one folder, where the Class-Path finds them.
    merged = Layers(os.path.dirname(jar), layers)
    named = map(unquote, context.manifest(jar)["class-path"].split())
    libraries = [PathElement(merged.entry(name)) for name in named if merged.has(name)]
    return amend(_run(jar, libraries, context), follows_class_path=False) if libraries else None


def _is_whole(jar: str, folder: str) -> bool:
    """Whether the jar's folder is an application among other things, and not the layer of a project's own modules."""
    has_libraries = files.is_folder(os.path.join(os.path.dirname(jar), "lib"))
    return has_libraries and not files.is_folder(os.path.join(folder, "dependencies"))


def _sole_thin_jar(folders: Sequence[str], context: Context) -> str | None:
    names = [(name, folder) for folder in folders for name in paths.listing(folder) if name.endswith((".jar", ".war"))]
    if len(names) != 1:
        return None
    jar = paths.real_path(*names[0])
    return jar if is_thin_jar(jar, context) else None


def _run(jar: str, libraries: Sequence[PathElement], context: Context) -> Launch:
    return with_own_thin_jar(run_by(context.manifest(jar)["main-class"], [PathElement(jar), *libraries]), context)


def _read_layers_with_launcher(layers: Sequence[str], context: Context) -> Launch | None:
    """`extract --layers --launcher`, or the older `-Djarmode=layertools extract`."""
    with_launcher = [layer for layer in layers if Exploded(layer).has("org/springframework/boot/loader/")]
    if len(with_launcher) != 1 or any(map(Exploded(with_launcher[0]).has, _LAYER_INDEXES)):
        return None
    merged = Layers(with_launcher[0], layers)
    manifest = merged.manifest()
    main = manifest.get("main-class", "")
    launch = spring_boot.with_boot_loader(flat([PathElement(merged.path)], filter(None, [main])), merged, main, context)
    return replace(launch, name=manifest.get("implementation-title") or "application")


class Layers(Exploded):
    """Folders that are copied over each other. `path` is the one that stands for them all."""

    def __init__(self, path: str, folders: Sequence[str]) -> None:
        super().__init__(path)
        self._layers = [Exploded(folder) for folder in dict.fromkeys([path, *folders])]

    def _holder(self, member: str) -> Exploded:
        return next((layer for layer in self._layers if layer.has(member)), self._layers[0])

    def entry(self, member: str) -> str:
        return self._holder(member).entry(member)

    def has(self, member: str) -> bool:
        return self._holder(member).has(member)

    def files(self, folder: str) -> list[str]:
        return list(dict.fromkeys(name for layer in self._layers for name in layer.files(folder)))

    def read(self, member: str) -> bytes | None:
        return self._holder(member).read(member)
