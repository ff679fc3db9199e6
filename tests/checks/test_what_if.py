"""Edits to a launch."""

import zipfile

import pytest

from cpscan.api.session import Session
from cpscan.core.stub import stub_class
from cpscan.model.edit import MoveBefore, Remove, Replace
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch, LoaderSpec, PathElement
from cpscan.model.request import Request


@pytest.fixture
def jar(tmp_path):
    def write(name, *classes, class_path=None):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            if class_path:
                archive.writestr("META-INF/MANIFEST.MF", f"Class-Path: {class_path}\n")
            for class_name in classes:
                archive.writestr(f"{class_name}.class", stub_class(class_name, []))
        return str((tmp_path / name).resolve())

    return write


def loader(name, parent, *paths, **fields):
    return LoaderSpec(name, parent, tuple(map(PathElement, paths)), **fields)


def analysis_of(*loaders):
    session = Session(Request(cache=False))
    return session.analysis(session.engine(Launch(name="test", loaders=loaders)))


def rivals(analysis):
    return [[entry.name for entry in shadowing.entries] for shadowing in analysis.shadows.shadowings]


def test_each_edit_changes_who_wins_and_leaves_the_original(jar):
    a, b, c = jar("a.jar", "p/A"), jar("b.jar", "p/A"), jar("c-2.0.jar", "p/A")
    before = analysis_of(loader("app", "platform", a, b))
    assert rivals(before.with_edits([Remove(a)])) == []
    assert rivals(before.with_edits([MoveBefore(b, a)])) == [["b.jar", "a.jar"]]
    assert rivals(before.with_edits([Replace(a, c), MoveBefore(b, c)])) == [["b.jar", "c-2.0.jar"]]
    assert rivals(before) == [["a.jar", "b.jar"]]


def test_a_what_if_opens_no_jar_again(jar):
    a, b = jar("a.jar", "p/A"), jar("b.jar", "p/A")
    before = analysis_of(loader("app", "platform", a, b))
    after = before.with_edits([Remove(a)])
    assert after.previous is before
    assert after.engine.places[0].entry is before.engine.places[1].entry
    assert (before.entries[1].position, after.entries[0].position) == (2, 1)


def test_jars_that_a_manifest_names_are_removed_one_after_another(jar):
    a, b = jar("a.jar", "p/A"), jar("b.jar", "p/A")
    before = analysis_of(loader("app", "platform", jar("app.jar", class_path="a.jar b.jar")))
    after = before.with_edits([Remove(a)]).with_edits([Remove(b)])
    assert [entry.name for entry in after.entries] == ["app.jar"]


@pytest.mark.parametrize("edit", [Remove("/no.jar"), MoveBefore("/no.jar", "/b.jar"), Replace("/no.jar", "/b.jar")])
def test_an_edit_of_an_unknown_entry_is_refused(jar, edit):
    with pytest.raises(InputError, match=r"/no\.jar"):
        analysis_of(loader("app", "platform", jar("a.jar"))).with_edits([edit])


@pytest.mark.parametrize("delegation", ["parent-first", "child-first", "webapp"])
def test_what_is_visible_is_what_the_loader_finds(jar, delegation):
    common = jar("common.jar", "p/A", "p/B", "javax/xml/XMLConstants", "alone/C")
    web = [jar("one.jar", "p/A", "p/D", "q/E", "javax/xml/Extra"), jar("two.jar", "q/E", "q/F", "java/lang/String")]
    engine = analysis_of(
        loader("app", "platform", common),
        loader("web", "app", *web, delegation=delegation),
        loader("sibling", "app", jar("sibling.jar", "p/A", "r/G")),
    ).engine
    names = {name for place in engine.places for name in place.entry.classes}
    for asked in engine.loaders.values():
        taken = [
            (name, place)
            for place, passed_over in engine.visible(asked)
            for row, name in enumerate(place.entry.classes)
            if row not in passed_over
        ]
        found = [(name, place) for name in names if (place := engine.find(asked, name)) and not place.jdk]
        assert len(taken) == len(found)
        assert dict(taken) == dict(found)
