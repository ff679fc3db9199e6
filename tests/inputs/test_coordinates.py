"""Coordinates as inputs, resolved by real Maven from a repository that the test makes."""

import os

import pytest

from cpscan.inputs.coordinate_input import named_by_input
from cpscan.model.errors import InputError
from tests.inputs.making import dependencies, install, jar, launch, loader, shown
from tests.inputs.real_builds import QUICK_JVM
from tests.support.tools import program

OFFLINE = {"maven_repo": "repo", "build_args": ("--offline",)}


@pytest.fixture
def repository(monkeypatch):
    program("mvn")
    monkeypatch.setenv("MAVEN_OPTS", QUICK_JVM)
    needs = dependencies("demo:text:1.0", "demo:api:1.0:provided", "demo:extra:1.0")
    install("repo", "demo:lib:1.0", needs.replace("extra</artifactId>", "extra</artifactId><optional>true</optional>"))
    for coordinate in ("demo:text:1.0", "demo:text:2.0", "demo:api:1.0", "demo:extra:1.0"):
        install("repo", coordinate, "")


def names(found, loader_name=None):
    return [os.path.basename(path) for path in shown(found, loader_name)]


def test_a_consumer_gets_neither_optional_nor_provided_dependencies(repository):
    found = launch("demo:lib:1.0", provided=("demo:api:1.0",), **OFFLINE)
    assert (found.name, names(found)) == ("demo:lib", ["lib-1.0.jar", "text-1.0.jar"])
    assert names(found, "provided") == ["api-1.0.jar"]


def test_coordinates_are_resolved_together_and_keep_their_place(repository):
    found = launch(jar("first.jar"), "demo:lib:1.0", jar("last.jar"), "demo:text:2.0", **OFFLINE)
    assert names(found) == ["first.jar", "lib-1.0.jar", "text-2.0.jar", "last.jar"]
    assert str(loader(found).path[2].coordinate) == "demo:text:2.0"
    assert [x.requested for x in found.build.dependencies if x.source == "demo:lib:1.0"] == ["1.0"]


def test_an_unknown_coordinate(repository):
    with pytest.raises(InputError, match=r"Maven cannot resolve demo:lib:9\.0"):
        launch("demo:lib:9.0", **OFFLINE)


@pytest.mark.parametrize("given", ["a.b:c:1.0", "junit:junit:4.13:tests", "a:b:v3-rev1", "a:b:[1,2)", "a:b:Hoxton.SR3"])
def test_coordinates(given):
    assert str(named_by_input(given)) == given


@pytest.mark.parametrize("given", ["a.jar:b.jar:1.jar", "classes:conf:lib", "a:b:1.0/x", "a:b", "a:b:11", "<a>:b:1"])
def test_classpaths_are_no_coordinates(given):
    os.mkdir("11")
    assert named_by_input(given) is None
