"""The image reader against the JDK's own."""

import random
import subprocess

import pytest

from cpscan.formats.jimage import Image
from cpscan.formats.source import Memory
from cpscan.loading.jdk.image import ImageModule
from cpscan.model.errors import FormatError
from tests.formats.properties import check_image
from tests.formats.specimens import image_of, mutated, newest_jdk, small_image
from tests.support.tools import JDKS, absent


def assert_as_jimage_extracts(tools, home, module, pattern, folder):
    command = ["extract", "--dir", folder, "--include", f"regex:/{module}/{pattern}.*", home / "lib/modules"]
    subprocess.run([tools / "bin/jimage", *command], check=True)
    root = folder / module
    expected = {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}
    entry = ImageModule(image_of(home), module, "boot")
    assert len(expected) > 50
    assert {name: entry.read(name) for name in entry.files if name.startswith(pattern)} == expected
    assert entry.member("java/lang/Absent.class") is None


@pytest.mark.parametrize("release", [release for release in JDKS if release > 8])
def test_an_installed_image(release, tmp_path):
    assert_as_jimage_extracts(JDKS[release], JDKS[release], "java.sql", "", tmp_path)


@pytest.mark.parametrize("level", ["1", "2"], ids=["shared strings", "zip"])
def test_a_compressed_image(level, tmp_path):
    homes = [home for home in JDKS.values() if (home / "jmods").is_dir()] or absent("a JDK with jmods")
    options = ["--add-modules", "java.base", "--compress", f"{level}:filter=/java.base/java/time/**"]
    subprocess.run([homes[0] / "bin/jlink", *options, "--output", tmp_path / "jre"], check=True, capture_output=True)
    assert b"\xfa\xfa\xfe\xca" in (tmp_path / "jre/lib/modules").read_bytes()
    assert_as_jimage_extracts(homes[0], tmp_path / "jre", "java.base", "java/time/", tmp_path)


def test_a_mutated_image_is_read_or_refused():
    chance, data = random.Random(0), small_image()
    assert Image(Memory(data)).children("m") == ["plain.txt", "zip.txt", "A.class"]
    assert Image(Memory(data)).read("/m/zip.txt") == b"packed"
    for _ in range(3000):
        check_image(mutated(data, chance))


def test_a_resource_past_the_end_of_a_cut_image_is_refused():
    with open(newest_jdk() / "lib/modules", "rb") as file:
        image = Image(Memory(file.read(4 << 20)))
    with pytest.raises(FormatError, match="cut short"):
        image.read("/java.sql/java/sql/Driver.class")
