"""An image's containers, layers and limits."""

import gzip
import json
import os
import pickle
import random
import tarfile

import pytest

from cpscan.formats import files, limits
from cpscan.formats.archive import Archives
from cpscan.inputs import describe
from cpscan.inputs.images.saved import SavedImages
from cpscan.loading.scanner import Scanner
from cpscan.model.errors import InputError, LimitError
from cpscan.model.launch import PathElement
from cpscan.model.request import Request
from tests.inputs.imaging import (
    COMPRESSORS,
    OciLayout,
    Symlink,
    as_folder,
    docker_files,
    hard_link,
    image,
    inside,
    tarred,
)
from tests.inputs.making import jar, launch, launches, write, zipped

RUN = {"Entrypoint": ["java", "-cp", "/lib/*", "p.Main"]}
NOISE = random.Random(1).randbytes(200_000)


@pytest.fixture
def mounted():
    """Gives the root of an image, which stays mounted to the end of the test."""
    archives = Archives()

    def mount(path):
        saved = SavedImages(str(path))
        archives.mount(f"{path}!", saved.files_of(saved.images()[0]))
        return f"{path}!"

    return mount


def contents(root):
    tree = files.open_folder(root)
    return {name: tree.read(name).decode() for name in tree.files}


@pytest.mark.parametrize("compression", COMPRESSORS)
@pytest.mark.parametrize("form", ["docker", "oci"])
@pytest.mark.parametrize("container", ["folder", *COMPRESSORS])
def test_every_form_gives_the_same_files(mounted, work, compression, form, container):
    layers = [{"./a/one": "1", "a/two": "old"}, {}, {"/a/two": "2", "a/" + "ü" * 200: "long"}]
    layout = OciLayout()
    parts = (
        docker_files(layers, compression) if form == "docker" else layout.finish(layout.manifest(layers, compression))
    )
    saved = as_folder(work / "i", parts) if container == "folder" else write("i", COMPRESSORS[container](tarred(parts)))
    assert contents(mounted(saved)) == {"a/one": "1", "a/two": "2", "a/" + "ü" * 200: "long"}


def test_whiteouts_hide_only_what_lower_layers_brought(mounted):
    lower = dict.fromkeys(["gone", "tree/x/y", "opaque/old", "opaque/sub/old", "kept", "again"], "lower")
    upper = {
        ".wh.gone": "",
        ".wh.tree": "",
        "opaque/sub/new": "upper",
        "opaque/.wh..wh..opq": "",
        "opaque/new": "upper",
    }
    upper |= {"again": "upper", ".wh.again": ""}
    expected = {"kept": "lower"} | dict.fromkeys(["again", "opaque/sub/new", "opaque/new"], "upper")
    assert contents(mounted(image(lower, upper))) == expected


def test_links_and_changes_of_type(mounted):
    lower = {"usr/lib/a": "a", "lib": Symlink("usr/lib"), "was-folder/x": "x", "was-link": Symlink("/usr/lib")}
    upper = {"lib/b": "b", "was-folder": "file", "was-link/": "", "was-link/.wh..wh..opq": "", "h": hard_link("lib/a")}
    top = {"usr/lib/a": "new", "usr/lib/up": Symlink(".."), "loop": Symlink("loop")}
    root = mounted(image(lower, upper, top))
    shared = {f"{folder}/{name}": text for folder in ("lib", "usr/lib") for name, text in (("a", "new"), ("b", "b"))}
    assert contents(root) == shared | {"was-folder": "file", "h": "a"}
    assert files.real_path(f"{root}/lib/../lib/b") == f"{root}/usr/lib/b"


def test_no_name_or_link_leads_out_of_the_image(mounted, work):
    secret = write("secret", "of the host")
    layer = {
        "absolute": Symlink(str(secret)),
        "up": Symlink(f"../../../../../..{secret}"),
        "near": Symlink("../secret"),
    }
    root = mounted(image(layer | {"../../escaped": "x", "out": Symlink(str(work)), "out/written": "y"}))
    assert not any(files.exists(f"{root}/{name}") for name in ["absolute", "up", "near", "../secret", "out/secret"])
    assert files.is_file(f"{root}/escaped")
    assert sorted(os.listdir()) == ["image.tar", "secret"]


def test_no_path_of_a_launch_leads_out_of_the_image():
    host = jar("host.jar")
    named = f"{host} file:{host} ../../host.jar"
    archives = Archives()
    layer = {"app/a.jar": zipped(Class_Path=named), "args": f"-cp {host}:../host.jar:/app/a.jar"}
    request = Request(inputs=(str(image(layer, Cmd=["java", "@/../args", "p.Main"])),))
    (found,) = describe(request, archives, lambda home: 17)
    listing = Scanner(archives).search_path(found.loaders[0].path, 17)
    assert [(x.path.partition("!")[2], type(x).__name__) for x in listing] == [
        (str(host), "Skipped"),
        ("/host.jar", "Skipped"),
        ("/app/a.jar", "PlacedEntry"),
    ]


@pytest.mark.parametrize("name", ["../outside.tar", "link.tar"])
def test_no_layer_of_a_folder_lies_outside_it(name):
    outside = write("outside.tar", tarred({"lib/a.jar": zipped()}))
    manifest = json.dumps([{"Config": "shop:1.json", "Layers": [name]}])
    as_folder("saved", docker_files([], **RUN) | {"manifest.json": manifest})
    os.symlink(outside, "saved/link.tar")
    with pytest.raises(InputError, match="leads out of the image"):
        launch("saved")


def test_docker_links_a_repeated_layer_to_its_first_copy(mounted):
    parts = docker_files([{"a": "1"}, {"a": "2"}, {}]) | {"shop:1-2/layer.tar": Symlink("../shop:1-0/layer.tar")}
    assert contents(mounted(write("image.tar", tarred(parts)))) == {"a": "1"}


def test_one_platform_of_an_index_is_read():
    layout = OciLayout()
    arm, amd = (layout.manifest([{f"lib/{x}.jar": zipped()}], architecture=x, **RUN) for x in ("arm64", "amd64"))
    attestation = layout.manifest([], architecture="unknown", os="unknown")
    not_pulled = {"digest": "sha256:00", "size": 1}
    as_folder("oci", layout.finish(layout.index(not_pulled, arm, amd, attestation)))
    assert inside(launch("oci")) == ["/lib/amd64.jar"]


def test_each_image_of_a_tarball_is_a_classpath():
    shop, mail = (docker_files([{f"lib/{x}.jar": zipped()}], tag=f"{x}:1", **RUN) for x in ("shop", "mail"))
    manifest = json.loads(shop["manifest.json"]) + json.loads(mail["manifest.json"])
    write("both.tar", tarred(shop | mail | {"manifest.json": json.dumps(manifest)}))
    assert {x.name: inside(x) for x in launches("both.tar")} == {
        "shop": ["/shop_1!/lib/shop.jar"],
        "mail": ["/mail_1!/lib/mail.jar"],
    }
    assert launch("both.tar", project="mail").name == "mail"


def damaged(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


LAYER = tarred({"lib/a.jar": zipped({"noise": NOISE}), "lib/b.jar": zipped()})
SECOND_HEADER = LAYER.index(b"lib/b.jar")


@pytest.mark.parametrize(
    "layer",
    [
        LAYER[:100_000],
        LAYER[: SECOND_HEADER + 100],
        damaged(LAYER, SECOND_HEADER),
        gzip.compress(LAYER)[:100_000],
        damaged(gzip.compress(LAYER), 100_000),
        COMPRESSORS["zstd"](LAYER)[:100_000],
        tarred({"a": hard_link("absent")}),
        b"no tar at all",
    ],
    ids=range(8),
)
def test_a_damaged_layer_is_refused(layer):
    with pytest.raises(InputError, match=r"the layer shop:1-0/layer\.tar of .*image\.tar is damaged"):
        launch(image(layer, **RUN))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"shop:1-0/layer.tar": None}, "is incomplete: it has no shop:1-0/layer.tar"),
        ({"manifest.json": "[{"}, "manifest.json in .* cannot be read"),
        ({"shop:1.json": '{"config": {"Cmd": 3}}'}, r"Cmd"),
        ({"shop:1.json": '{"os": "windows"}'}, "no Linux image"),
        ({"shop:1.json": "{}"}, "no entrypoint and no command; give the launch line with --command"),
    ],
)
def test_a_faulty_image_names_the_cause(change, words):
    parts = {name: data for name, data in (docker_files([{}], **RUN) | change).items() if data is not None}
    with pytest.raises(InputError, match=words):
        launch(write("image.tar", tarred(parts)))


def test_a_blob_that_is_cut_between_two_files_is_refused():
    layout = OciLayout()
    parts = layout.finish(layout.manifest([{"lib/a.jar": zipped(), "lib/b.jar": zipped()}], "plain", **RUN))
    as_folder("oci", {name: data[:1024] if "blobs" in name else data for name, data in parts.items()})
    with pytest.raises(InputError, match="it has 1,024 bytes, not 10,240"):
        launch("oci")


def test_a_member_that_unpacks_too_far_is_refused_by_its_header():
    member = tarfile.TarInfo("zeros")
    member.size = limits.INFLATED_SIZE + 1
    with pytest.raises(LimitError, match="100 times its own size"):
        launch(image(gzip.compress(member.tobuf()), **RUN))


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [
        ("IMAGE_LAYERS", 1, "2 layers"),
        ("MEMBER_COUNT", 5, "more than 5 files"),
        ("IMAGE_MEMORY_SIZE", 100_000, "bytes of memory"),
        ("PATH_LENGTH", 30, "name of more than 30"),
        ("LISTING_SIZE", 10, "manifest.json"),
    ],
)
def test_limits(monkeypatch, limit, value, words):
    saved = image({"lib/a.jar": NOISE}, {"x" * 31: ""}, compression="gzip", **RUN)
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LimitError, match=words):
        launch(saved)


def test_native_code_takes_no_memory_until_it_is_read(mounted, monkeypatch):
    library = b"\x7fELF" + NOISE
    monkeypatch.setattr(limits, "IMAGE_MEMORY_SIZE", len(library) + 10)
    root = mounted(image({f"classes/{name}.so": library for name in "abc"}, compression="zstd"))
    assert files.open_folder(f"{root}/classes").read("b.so") == library


@pytest.mark.parametrize("compression", COMPRESSORS)
def test_entries_are_known_by_content_and_reach_a_spawned_worker(mounted, compression):
    def entries(path, version):
        layer = {"classes/p/A.class": version, "classes/n.so": b"\x7fELF", "a.jar": zipped({"p/B.class": version})}
        root = mounted(image({"padding": path}, layer, path=path, compression=compression))
        return [Scanner(Archives()).open(PathElement(f"{root}/{name}"), 17).entry for name in ("classes", "a.jar")]

    first, same, other = entries("1.tar", "v1"), entries("2.tar", "v1"), entries("3.tar", "v2")
    assert [x.digest() for x in first] == [x.digest() for x in same]
    assert not {x.digest() for x in first} & {x.digest() for x in other}
    assert [list(x.read_classes(x.classes)) for x in pickle.loads(pickle.dumps(first))] == [[b"v1"], [b"v1"]]


def test_a_large_file_of_a_compressed_layer_is_whole_and_reaches_a_spawned_worker(mounted):
    data = NOISE * ((3 << 20) // len(NOISE))
    source = files.open_file(f"{mounted(image({'a.jar': data}, compression='zstd'))}/a.jar")
    for copy in (source, pickle.loads(pickle.dumps(source))):
        assert (copy.size, copy.read(0, copy.size + 1)) == (len(data), data)
