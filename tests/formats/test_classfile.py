"""The class reader against `javap`, and on mutated classes."""

import random
import re
import subprocess

from cpscan.core import bytecode
from cpscan.core.classfile import ClassFile, Tag
from cpscan.graph.likeness import compare
from tests.formats.properties import check_class, check_likeness, check_module
from tests.formats.specimens import class_file, image_of, jdk_classes, mutated, newest_jdk

REFS = (Tag.FIELDREF, Tag.METHODREF, Tag.INTERFACE_METHODREF)


def as_javap_says(text):
    text = text.replace('"', "")
    pool, members = re.split(r"(?m)^\{$", text, maxsplit=1)
    counts = re.search(r"interfaces: (\d+), fields: (\d+), methods: (\d+), attributes: (\d+)", pool).groups()
    return {
        "names": re.findall(r"(?m)^  (?:this|super)_class: #\d+ +// (\S+)", pool),
        "version": [int(re.search(rf"{part} version: (\d+)", pool)[1]) for part in ("major", "minor")],
        "counts": list(map(int, counts)),
        "flags": [int(x, 16) for x in re.findall(r"(?m)^ +flags: \((0x\w+)\)", text)],
        "descriptors": re.findall(r"(?m)^    descriptor: (\S+)\n    flags", members),
        "references": re.findall(r"(?m)^ +#(\d+) = (?:Field|Method|InterfaceMethod)ref .*?// (\S+)", pool),
        "instructions": re.findall(r"(?m)^ +(\d+): (?!case)[a-z]\w+(?: +#(\d+))?(?=[ ,\n])", members),
        "handlers": [tuple(map(int, x)) for x in re.findall(r"(?m)^ +(\d+) +(\d+) +(\d+)   (?:Class|any)", members)],
    }


def as_we_say(file):
    members, codes = file.fields + file.methods, [code for x in file.methods if (code := file.code(x.number))]
    return {
        "names": list(filter(None, [file.name, file.superclass])),
        "version": [file.major, file.minor],
        "counts": list(map(len, (file.interfaces, file.fields, file.methods, file.attributes))),
        "flags": [file.flags, *(member.flags for member in members)],
        "descriptors": [member.descriptor for member in members],
        "references": [(str(x), "{}.{}:{}".format(*file.member_ref(x))) for x in file.slots() if file.tag(x) in REFS],
        "instructions": [
            (str(at), str(bytecode.pool_index(body, at)) if bytecode.uses_constant(body[at]) else "")
            for body in (code.bytecode for code in codes)
            for at in bytecode.offsets(body)
        ],
        "handlers": [(x.start_pc, x.end_pc, x.handler_pc) for code in codes for x in code.handlers],
    }


def test_jdk_classes_read_as_javap_reads_them(tmp_path):
    classes = list(jdk_classes(150).values())
    paths = [tmp_path / f"{number}.class" for number in range(len(classes))]
    for path, data in zip(paths, classes):
        path.write_bytes(data)
    listing = subprocess.run([newest_jdk() / "bin/javap", "-v", "-p", *paths], capture_output=True, check=True).stdout
    texts = re.split(r"(?m)^Classfile ", listing.decode(errors="replace"))[1:]
    for text, data in zip(texts, classes, strict=True):
        assert as_we_say(ClassFile(data)) == as_javap_says(text)


def small_classes():
    return [data for data in jdk_classes(150).values() if len(data) < 4000]


def test_a_mutated_class_is_read_or_refused():
    chance, classes = random.Random(0), small_classes()
    for _ in range(2000):
        check_class(mutated(chance.choice(classes), chance))


def test_a_mutated_module_descriptor_is_read_or_refused():
    chance, data = random.Random(0), image_of(newest_jdk()).read("/java.sql/module-info.class")
    for _ in range(2000):
        check_module(mutated(data, chance))


def test_a_mutated_class_compares_alike_from_either_side():
    chance, classes = random.Random(0), small_classes()
    for original in chance.choices(classes, k=600):
        check_likeness(original, mutated(original, chance))


def test_any_change_to_an_instruction_is_other_code():
    code = bytes([3, 16, 7, 96, 87, 177])
    for at in range(len(code)):
        changed = code[:at] + bytes([code[at] + 1]) + code[at + 1 :]
        assert compare("A", class_file("A", code=code), class_file("A", code=changed)).likeness == "other code"
