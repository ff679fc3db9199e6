"""Container images for the tests to read."""

import gzip
import hashlib
import io
import json
import tarfile
from typing import NamedTuple

import pyzstd

from tests.inputs.making import write

COMPRESSORS = {"plain": bytes, "gzip": lambda data: gzip.compress(data, 1), "zstd": pyzstd.compress}


class Symlink(NamedTuple):
    target: str
    type: bytes = tarfile.SYMTYPE


def hard_link(target):
    return Symlink(target, tarfile.LNKTYPE)


def tarred(files):
    """A name that ends in a slash is a folder."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member, data = tarfile.TarInfo(name), b""
            if isinstance(content, Symlink):
                member.linkname, member.type = content
            elif name.endswith("/"):
                member.type = tarfile.DIRTYPE
            else:
                data = content.encode() if isinstance(content, str) else content
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def _config(run, architecture="amd64", os="linux"):
    return json.dumps({"architecture": architecture, "os": os, "config": run})


def docker_files(layers, compression="plain", tag="shop:1", **run):
    """What `docker save` writes. A layer is its files, or its bytes."""
    packed = [x if isinstance(x, bytes) else COMPRESSORS[compression](tarred(x)) for x in layers]
    blobs = {f"{tag}-{number}/layer.tar": data for number, data in enumerate(packed)}
    manifest = [{"Config": f"{tag}.json", "RepoTags": [tag], "Layers": list(blobs)}]
    return blobs | {f"{tag}.json": _config(run), "manifest.json": json.dumps(manifest)}


def image(*layers, path="image.tar", **options):
    return write(path, tarred(docker_files(layers, **options)))


class OciLayout:
    def __init__(self):
        self.files = {"oci-layout": '{"imageLayoutVersion": "1.0.0"}'}

    def blob(self, data):
        data = data.encode() if isinstance(data, str) else data
        digest = hashlib.sha256(data).hexdigest()
        self.files[f"blobs/sha256/{digest}"] = data
        return {"digest": f"sha256:{digest}", "size": len(data)}

    def manifest(self, layers, compression="gzip", architecture="amd64", os="linux", **run):
        blobs = [self.blob(COMPRESSORS[compression](tarred(layer))) for layer in layers]
        return self.blob(json.dumps({"config": self.blob(_config(run, architecture, os)), "layers": blobs}))

    def index(self, *manifests):
        return self.blob(json.dumps({"manifests": manifests}))

    def finish(self, *manifests):
        return self.files | {"index.json": json.dumps({"manifests": manifests})}


def as_folder(folder, files):
    for name, data in files.items():
        write(f"{folder}/{name}", data)
    return folder


def inside(launch, name=None):
    """A loader's path, as the image has it."""
    (loader,) = (x for x in launch.loaders if x.name == (name or launch.application))
    return [element.path.partition("!")[2] for element in loader.path]
