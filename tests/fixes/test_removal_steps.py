"""The steps that a scan's plan gives for jars that a Maven build should lose."""

import re

import pytest

import cpscan
from tests.inputs.making import dependencies, install, jar, pom, write


@pytest.fixture
def library(home, repository):
    """Installs a jar. All of them have the same one class, so each but the first adds nothing."""

    def make(coordinate, *needs, empty=False):
        members = {} if empty else {"text/Text.class": repository.old["text/Text.class"]}
        jar(install(home / ".m2/repository", coordinate, dependencies(*needs)), members | {"name": coordinate})

    return make


def steps(tree):
    return cpscan.scan(str(write("tree.txt", tree))).classpaths[0].plan.steps


def excluded(step):
    return re.findall(r"<exclusion>\s*<groupId>g</groupId>\s*<artifactId>(\w+)", step.snippet)


def test_two_jars_behind_one_dependency_take_one_step(library):
    library("g:all:1", "g:a:1", "g:b:1")
    library("g:a:1")
    library("g:b:1")
    write("pom.xml", pom("g:app", dependencies("g:all:1"), "1"))
    (step,) = steps("g:app:jar:1\n\\- g:all:jar:1:compile\n   +- g:a:jar:1:compile\n   \\- g:b:jar:1:compile\n")
    assert (step.text, excluded(step)) == ("exclude g:a and g:b from all in pom.xml", ["a", "b"])


def test_no_snippet_undoes_another(library):
    library("g:all:1", "g:a:1", "g:b:1")
    library("g:other:1", "g:b:1", empty=True)
    library("g:a:1")
    library("g:b:1")
    write("pom.xml", pom("g:app", dependencies("g:all:1", "g:other:1"), "1"))
    first, second = steps(
        "g:app:jar:1\n+- g:all:jar:1:compile\n|  +- g:a:jar:1:compile\n|  \\- g:b:jar:1:compile\n"
        "\\- g:other:jar:1:compile\n"
    )
    assert (first.text, excluded(first)) == ("exclude g:a from all in pom.xml", ["a", "b"])
    assert (second.text, excluded(second)) == ("exclude g:b from all and other in pom.xml", ["a", "b", "b"])


def test_each_declaration_of_a_build_is_edited_once(library, repository):
    """`app` gets the jar through `core`, and through `kit`, which only its tests use."""
    library("g:all:1", "g:a:1")
    library("g:a:1")
    modules = {"core": ["g:all:1"], "kit": ["g:all:1"], "app": ["g:kit:1:test", "g:core:1"]}
    listed = "".join(f"<module>{name}</module>" for name in modules)
    write("pom.xml", pom("g:top", f"<packaging>pom</packaging><modules>{listed}</modules>", "1"))
    for name, needs in modules.items():
        write(f"{name}/pom.xml", pom(f"g:{name}", dependencies(*needs), "1"))
        write(f"{name}/target/classes/{name}.properties")
    both = "\\- g:all:jar:1:compile\n   \\- g:a:jar:1:compile\n"
    found = steps(
        f"g:core:jar:1\n{both}g:kit:jar:1\n{both}"
        "g:app:jar:1\n+- g:kit:jar:1:test\n|  \\- g:all:jar:1:compile\n|     \\- g:a:jar:1:compile\n"
        "\\- g:core:jar:1:compile\n"
    )
    assert [step.text for step in found] == [f"exclude g:a from all in {name}/pom.xml" for name in ("core", "kit")]
