"""Files that cannot be read, links that go round, and named pipes."""

import builtins
import errno
import os

import pytest

from tests.formats.specimens import class_file
from tests.inputs.making import jar, write
from tests.robustness.scanning import SCAN, assert_refused, assert_reported, conflict


@pytest.fixture(autouse=True)
def classes(empty_folder):
    write("classes/app/A.class", class_file("app/A"))
    write("classes/app/inner/B.class", class_file("app/inner/B"))


def forbid(monkeypatch, ending):
    """Permissions do not bind root, so the calls refuse instead."""

    def guarded(call):
        def refuse(path=".", *arguments, **options):
            if str(path).rstrip("/").endswith(ending):
                raise PermissionError(errno.EACCES, "Permission denied", path)
            return call(path, *arguments, **options)

        return refuse

    for module, name in ((builtins, "open"), (os, "open"), (os, "scandir"), (os, "listdir")):
        monkeypatch.setattr(module, name, guarded(getattr(module, name)))


@pytest.mark.parametrize("name", ["a.jar", "app/A.class", "app/inner"])
def test_an_unreadable_part_of_a_classpath(cli, monkeypatch, name):
    inputs = [jar("a.jar"), "classes", *conflict()]
    forbid(monkeypatch, name)
    assert_reported(cli(*SCAN, *inputs), name, "cannot be read")


@pytest.mark.parametrize("inputs", [["lib"], ["lib/*"], ["-cp", "classes:lib/*"], ["classes", "lib"]], ids=" ".join)
def test_an_unreadable_folder_of_jars_never_passes(cli, monkeypatch, inputs):
    jar("lib/a.jar")
    forbid(monkeypatch, "/lib")
    outcome = cli(*SCAN, *inputs)
    assert outcome.status in (1, 2)
    assert "cannot be read" in outcome.out or "Permission denied" in outcome.err


def test_an_unreadable_lib_folder_of_an_exploded_war_never_passes(cli, monkeypatch):
    jar("app/WEB-INF/lib/a.jar")
    write("app/WEB-INF/classes/app/A.class", class_file("app/A"))
    forbid(monkeypatch, "WEB-INF/lib")
    outcome = cli(*SCAN, "app")
    assert outcome.status in (1, 2)
    assert "cannot be read" in outcome.out or "Permission denied" in outcome.err


@pytest.mark.parametrize("inputs", [["odd.jar", "1.jar", "2.jar"], ["-cp", "odd.jar:1.jar:2.jar"], ["*"]], ids=" ".join)
@pytest.mark.parametrize(
    ("make", "cause"),
    [(os.mkfifo, "not a regular file"), (lambda path: os.symlink(path, path), "symbolic links")],
    ids=["pipe", "loop"],
)
def test_a_jar_that_is_no_file(cli, inputs, make, cause):
    conflict()
    make("odd.jar")
    assert_reported(cli(*SCAN, *inputs), "odd.jar", cause)


def test_a_pipe_as_the_input(cli):
    os.mkfifo("report.txt")
    assert_refused(cli(*SCAN, "report.txt"), "report.txt", "not a regular file")


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: os.symlink("C.class", path)], ids=["pipe", "loop"])
def test_a_class_that_is_no_file(cli, make):
    make("classes/app/C.class")
    assert_reported(cli(*SCAN, "classes", *conflict()), "app/C.class")


def test_a_pipe_as_a_resource_is_not_waited_for(cli):
    os.makedirs("classes/META-INF/services")
    for name in ("META-INF/MANIFEST.MF", "META-INF/services/app.A", "META-INF/spring.factories", "app.xml"):
        os.mkfifo(f"classes/{name}")
    assert_reported(cli(*SCAN, "classes", jar("a.jar", {"app.xml": "<a/>"}), *conflict()))


@pytest.mark.parametrize("target", [".", "..", "../..", "../../.."])
def test_a_link_up_the_tree_is_not_followed(cli, target):
    write("outside/Stray.class", "junk")
    before = cli(*SCAN, "classes")
    os.symlink(target, "classes/app/inner/up")
    assert cli(*SCAN, "classes") == before
    assert before.status == 0


def test_a_link_to_another_folder_is_followed(cli):
    write("elsewhere/C.class", class_file("more/C", "gone/Top"))
    os.symlink("../elsewhere", "classes/more")
    assert_reported(cli(*SCAN, "classes", *conflict()), "gone.Top", rule="missing-class")


def test_a_maze_of_links_is_refused(cli):
    for n in range(40):
        os.mkdir(f"classes/d{n}")
        for name in "ab":
            os.symlink(f"../d{n + 1}", f"classes/d{n}/{name}")
    assert_refused(cli(*SCAN, "classes"), "classes", "limit")
