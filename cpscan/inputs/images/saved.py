"""The images in a `docker save` archive or an OCI layout, as a tarball or a folder."""

import os
from collections.abc import Callable, Iterator
from typing import TypeVar

import msgspec
from msgspec import Struct

from cpscan.formats import limits
from cpscan.formats.image_files import ImageFiles
from cpscan.formats.image_layers import apply_layer, is_likely_read
from cpscan.formats.source import FileSource, Source
from cpscan.formats.tar import TarReader
from cpscan.model.errors import FormatError, InputError, LimitError

_DOCKER_MANIFEST, _OCI_INDEX = "manifest.json", "index.json"
_NAME_ANNOTATIONS = ("io.containerd.image.name", "org.opencontainers.image.ref.name")
_USUAL_ARCHITECTURE = "amd64"

Document = TypeVar("Document")


class RunConfig(Struct, rename="pascal"):
    entrypoint: list[str] | None = None
    cmd: list[str] | None = None
    env: list[str] | None = None
    working_dir: str | None = None
    volumes: dict[str, object] | None = None


class _Config(Struct):
    config: RunConfig | None = None
    os: str = "linux"
    architecture: str = _USUAL_ARCHITECTURE


class _DockerManifest(Struct, rename="pascal"):
    config: str
    layers: list[str] | None = None
    repo_tags: list[str] | None = None


class _Descriptor(Struct):
    digest: str
    size: int | None = None
    annotations: dict[str, str] | None = None

    @property
    def blob(self) -> str:
        return "blobs/" + self.digest.replace(":", "/")


class _OciManifest(Struct):
    """An index has `manifests`; an image has the other two."""

    manifests: list[_Descriptor] | None = None
    config: _Descriptor | None = None
    layers: list[_Descriptor] | None = None


class SavedImage(Struct):
    names: list[str]
    config: _Config
    layers: list[tuple[str, int | None]]  # each one's file, and the size that the manifest states

    @property
    def run(self) -> RunConfig:
        return self.config.config or RunConfig()


class SavedImages:
    def __init__(self, path: str) -> None:
        self._path, self._tars = path, TarReader(path)
        self._find = self._in_folder if os.path.isdir(path) else self._in_tarball()

    def _in_folder(self, name: str) -> Source | None:
        file = os.path.realpath(os.path.join(self._path, name.replace("\0", "")))
        if not file.startswith(os.path.join(self._path, "")):
            raise InputError(f"{self._path}: {name} leads out of the image; copy the image with its links resolved")
        try:
            return FileSource(file)
        except (FileNotFoundError, NotADirectoryError, FormatError):
            return None
        except OSError as error:
            raise InputError(f"cannot read {file}: {error.strerror}") from None

    def _in_tarball(self) -> Callable[[str], Source | None]:
        members = ImageFiles()
        apply_layer(members, self._tars.members(FileSource(self._path), self._path, lambda *_: True), self._path)
        return lambda name: node if isinstance(node := members.find(name), Source) else None

    def _open(self, name: str) -> Source:
        if source := self._find(name):
            return source
        raise InputError(f"{self._path} is incomplete: it has no {name}; save the image again")

    def _json(self, name: str, shape: type[Document]) -> Document:
        source = self._open(name)
        if source.size > limits.LISTING_SIZE:
            raise LimitError(f"{name} in {self._path} holds more than {limits.LISTING_SIZE:,} bytes, the limit")
        try:
            text = source.read(0, source.size).decode("utf-8-sig", errors="replace")
            return msgspec.json.decode(text, type=shape)
        except (msgspec.DecodeError, RecursionError, OSError) as error:
            raise InputError(f"{name} in {self._path} cannot be read as an image's: {error}") from None

    def images(self) -> list[SavedImage]:
        """Of an image that is built for several platforms, one."""
        if self._find(_DOCKER_MANIFEST):
            found = [self._from_docker(x) for x in self._json(_DOCKER_MANIFEST, list[_DockerManifest])]
        elif self._find(_OCI_INDEX):
            found = list(self._from_oci())
        else:
            raise InputError(
                f"{self._path} is no container image: it has neither {_DOCKER_MANIFEST} nor {_OCI_INDEX}; "
                "write an image with `docker save`, or unpack this file and scan the folder"
            )
        # Attestations are stored as images too, of the system `unknown`.
        usable = [image for image in found if image.config.os in ("linux", "")]
        if not usable:
            raise InputError(f"{self._path} holds no Linux image whose files were saved")
        chosen: list[SavedImage] = []
        for image in sorted(usable, key=lambda x: x.config.architecture != _USUAL_ARCHITECTURE):
            if twin := next((x for x in chosen if (x.config, x.layers) == (image.config, image.layers)), None):
                twin.names += image.names
            elif not any(_differ_in_platform(image, other) for other in chosen):
                chosen.append(image)
        return chosen

    def _from_docker(self, manifest: _DockerManifest) -> SavedImage:
        layers: list[tuple[str, int | None]] = [(name, None) for name in manifest.layers or ()]
        return SavedImage(manifest.repo_tags or [], self._json(manifest.config, _Config), layers)

    def _from_oci(self) -> Iterator[SavedImage]:
        pending: list[tuple[str, list[str]]] = [(_OCI_INDEX, [])]
        for file, names in pending:
            if len(pending) > limits.IMAGE_MANIFESTS:
                raise LimitError(f"{self._path} lists more than {limits.IMAGE_MANIFESTS:,} manifests, the limit")
            manifest = self._json(file, _OciManifest)
            # An index also lists the platforms that were not pulled.
            pending += [(x.blob, names or _names_in(x)) for x in manifest.manifests or () if self._find(x.blob)]
            if manifest.config:
                layers = [(layer.blob, layer.size) for layer in manifest.layers or ()]
                yield SavedImage([*names], self._json(manifest.config.blob, _Config), layers)

    def files_of(self, image: SavedImage) -> ImageFiles:
        if len(image.layers) > limits.IMAGE_LAYERS:
            raise LimitError(f"{self._path} has {len(image.layers):,} layers; the limit is {limits.IMAGE_LAYERS}")
        sources = [self._open(name) for name, _ in image.layers]
        files = ImageFiles()
        for (name, size), source in zip(image.layers, sources):
            label = f"the layer {name} of {self._path}"
            if size not in (None, source.size):
                raise InputError(f"{label} is damaged: it has {source.size:,} bytes, not {size:,}; copy it again")
            apply_layer(files, self._tars.members(source, label, is_likely_read), label)
        return files


def _names_in(descriptor: _Descriptor) -> list[str]:
    annotations = descriptor.annotations or {}
    return [annotations[key] for key in _NAME_ANNOTATIONS if key in annotations]


def _differ_in_platform(one: SavedImage, other: SavedImage) -> bool:
    return one.names == other.names and one.config.architecture != other.config.architecture
