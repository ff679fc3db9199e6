"""The files of a JVM in a container lie under /proc/PID/root, and must not be taken for this machine's."""

import os

import pytest

from cpscan.formats.archive import Archives
from cpscan.loading.jdk.layout import read_jdk
from cpscan.loading.jdk.module_path import ModulePath
from cpscan.loading.scanner import Scanner
from cpscan.model.errors import InputError
from cpscan.model.launch import PathElement
from tests.inputs.making import jar

pytestmark = pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="--pid needs Linux")


@pytest.fixture
def folder():
    return f"/proc/{os.getpid()}/root{os.getcwd()}"


def test_class_path_of_a_manifest(folder):
    jar("lib/near.jar")
    jar("app.jar", Class_Path=f"lib/near.jar {jar('far.jar')}")
    found = Scanner(Archives()).search_path([PathElement(f"{folder}/app.jar")], 17)
    assert [x.path for x in found] == [f"{folder}/{name}" for name in ("app.jar", "lib/near.jar", "far.jar")]


def test_module_path(folder):
    jar("modules/shop.jar")
    found = ModulePath([f"{folder}/modules"], Scanner(Archives()), 17)
    assert found.modules["shop"].path == f"{folder}/modules/shop.jar"


def test_jdk(folder):
    with pytest.raises(InputError, match=f"^{folder}/jdk is not a JDK"):
        read_jdk(f"{folder}/jdk", Archives())
