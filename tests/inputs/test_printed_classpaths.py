"""What sbt, coursier and Clojure's tools print."""

import os

import pytest

from cpscan.model.errors import InputError
from tests.inputs.making import jar, launch, launches, loader, shown, write

WELCOME = "[info] welcome to sbt 1.12.6 (Debian Java 17.0.15)\n[info] loading project definition from /shop/project\n"
SUCCESS = "[success] Total time: 0 s, completed Jan 2, 2027, 12:45:37 PM\n"
APP = ["app/target/scala-2.13/classes", "lib (old)/a-1.0.jar"]
CORE = ["core/target/scala-2.13/classes"]


@pytest.fixture(autouse=True)
def files():
    write(f"{APP[0]}/A.class")
    write(f"{CORE[0]}/C.class")
    jar(APP[1])


def exported(path):
    return os.pathsep.join(map(os.path.abspath, path))


def listed(path):
    return "List(" + ", ".join(f"Attributed({os.path.abspath(x)})" for x in path) + ")"


def starred(path, prefix=""):
    return "\n".join(f"{prefix}* Attributed({os.path.abspath(x)})" for x in path)


@pytest.mark.parametrize(
    "spell", [exported, starred, lambda path: starred(path, "[info] "), lambda path: f"[info] {listed(path)}"]
)
@pytest.mark.parametrize("around", [(WELCOME, SUCCESS), ("", "")])
def test_one_sbt_project(spell, around):
    found = launch(write("sbt.log", f"{around[0]}{spell(APP)}\n{around[1]}"))
    assert (shown(found), found.gaps) == (APP, ())
    assert [x.own for x in loader(found).path] == [True, False]


@pytest.mark.parametrize(
    "spell",
    [
        lambda key, path: f"{key}\n{exported(path)}\n",
        lambda key, path: f"{key}\n\t{listed(path)}\n",
        lambda key, path: f"[info] {key}\n[info] \t{listed(path)}\n",
    ],
)
def test_the_projects_of_an_sbt_build_stay_apart(spell):
    os.makedirs("target/scala-2.13")
    values = {"core / ": CORE, "app / ": APP, "": ["target/scala-2.13/classes"]}
    log = write("sbt.log", "".join(spell(f"{x}Runtime / fullClasspath", path) for x, path in values.items()))
    core, app, root = launches(log)
    assert [(x.name, shown(x)) for x in (core, app)] == [("core", CORE), ("app", APP)]
    assert loader(root).path[0].build_output
    assert launch(log, project="app") == app


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[error] A.scala:1:7: not found: type B\n", "build failed.*not found: type B"),
        (SUCCESS, "holds no classpath"),
        ("[info] * Attributed(${CSR_CACHE}/a.jar)\n", "placeholder"),
    ],
)
def test_sbt_output_without_a_classpath(text, cause):
    with pytest.raises(InputError, match=cause):
        launch(write("sbt.log", WELCOME + text))


def test_coursier_with_its_progress():
    folder = "cache/v1/https/example.org/maven2/org/demo/a/1.0"
    jar(f"{folder}/a-1.0.jar")
    progress = "Downloading https://example.org/a.pom\nhttps://example.org/a.jar\n  100.0% [#####] 1 KiB (2 KiB / s)\n"
    found = launch(write("fetched.txt", progress + exported([f"{folder}/a-1.0.jar"])))
    assert (shown(found), found.gaps) == ([f"{folder}/a-1.0.jar"], ())


def test_clojure_lists_folders_that_a_project_does_not_have():
    write("src/shop.clj")
    jar("m2/clojure-1.12.5.jar")
    download = "Downloading: org/clojure/clojure/1.12.5/clojure-1.12.5.jar from central\n"
    found = launch(write("path.txt", f"{download}src:resources:m2/clojure-1.12.5.jar:m2/absent.jar\n"))
    assert (shown(found), found.gaps) == (["src", "m2/clojure-1.12.5.jar", "m2/absent.jar"], ())
    assert "resources" in shown(launch(write("java.txt", f"src:resources:{APP[1]}")))
