"""Fuzz a binary parser with atheris (`pip install atheris`). From the repository's root:

    python -m tests.fuzz.fuzz_binary TARGET CORPUS_FOLDER -max_total_time=120

TARGET is zip, manifest, class, index, likeness, module or image. The folder is seeded, in part from the newest JDK.
"""

import sys
import zipfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["cpscan"]):
    from tests.formats import properties, specimens
    from tests.inputs.making import zipped


def targets():
    classes = [data for data in specimens.jdk_classes(400).values() if len(data) < 3000]
    members = {"a/A.class": specimens.class_file("a/A"), "lib/b.jar": zipped({"b": "b"})}
    zips = [zipped(members, method, Main_Class="a.A") for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)]
    zipfile.ZIP64_LIMIT = -1
    image = specimens.image_of(specimens.newest_jdk())
    return {
        "zip": (properties.check_archive, [*zips, zipped(members)]),
        "manifest": (properties.check_manifest, [b"A: b\r\nClass-Path: a\r\n b\r\n\r\nName: c/\nSealed: true\n"]),
        "class": (properties.check_class, classes),
        "likeness": (lambda data: properties.check_likeness(data, data[:4] + b"\0\1" + data[6:]), classes),
        "module": (properties.check_module, [image.read(f"/{x}/module-info.class") for x in image.children("")]),
        "image": (properties.check_image, [specimens.small_image()]),
    }


if __name__ == "__main__":
    check, seeds = targets()[sys.argv.pop(1)]
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    atheris.Setup([*sys.argv, "-timeout=10", f"-artifact_prefix={corpus}-"], check)
    atheris.Fuzz()
