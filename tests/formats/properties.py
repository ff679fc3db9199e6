"""What must hold for any bytes. The tests try it on seeded mutations, and the fuzzers on their own."""

import contextlib

from cpscan.core.classfile import ClassFile
from cpscan.formats.annotations import read_annotations
from cpscan.formats.archive import Archive
from cpscan.formats.jimage import Image
from cpscan.formats.manifest import read_manifest
from cpscan.formats.module_info import read_module_info
from cpscan.formats.source import Memory
from cpscan.graph.likeness import compare
from cpscan.model.errors import FormatError, LimitError

refusal = contextlib.suppress(FormatError, LimitError)


def check_archive(data):
    with refusal:
        archive = Archive(Memory(data), "a.jar")
        rows = range(len(archive.names))
        for row, member in zip(rows, archive.read_rows(rows, 1 << 20, verify=True), strict=True):
            assert isinstance(member, FormatError) or len(member) == archive.size[row]
        archive.manifest_bytes()
        for name in archive.names[-1:]:
            archive.nested(name)


def check_manifest(data):
    for release in (8, 17):
        with refusal:
            main, _ = read_manifest(data, release)
            assert read_manifest(data, release, main_only=True)[0] == main


def check_class(data):
    with refusal:
        file = ClassFile(data)
        read_annotations(file, file.attributes)
        file.class_list("PermittedSubclasses")
        for method in file.methods:
            read_annotations(file, method.attributes)
            if code := file.code(method.number):
                assert code.bytecode


def check_module(data):
    with refusal:
        assert isinstance(read_module_info(data).name, str)


def check_image(data):
    with refusal:
        image = Image(Memory(data))
        for module in image.children("")[:4]:
            for name in image.children(module)[:8]:
                with refusal:
                    image.read(f"/{module}/{name}")


def check_likeness(original, data):
    one, other = compare("A", original, data), compare("A", data, original)
    assert one.likeness == other.likeness
    assert (one.likeness == "identical") == (original == data)
