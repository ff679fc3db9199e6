"""A declared dependency that only a library's optional code names."""

import pytest

from cpscan.api.session import Session
from cpscan.model.launch import Build, Dependency, Launch, LoaderSpec, PathElement
from cpscan.model.request import Request
from tests.jvm.kit import Jdk, Workspace, main
from tests.jvm.programs import java, only


@pytest.mark.parametrize(
    ("body", "askers", "expected"),
    [
        ("new web.Page();", ["app"], ["sheets.jar"]),
        ("new web.SheetView();", ["app"], []),
        ("new web.Page();", ["app", "web"], []),
    ],
)
def test_optional_mention_does_not_reach_a_declared_dependency(tmp_path, body, askers, expected):
    w = Workspace(tmp_path.resolve(), Jdk.of(17))
    view = "class web.SheetView { Object book = new sheets.Book(); }"
    built = w.compile(main(body), *map(java, ["class web.Page { }", view, "class sheets.Book { }"]))
    own = PathElement(str(w.folder("classes", only(built, "app/"))), own=True)
    jars = [PathElement(str(w.jar(f"{name}.jar", only(built, f"{name}/"))), node=name) for name in ("web", "sheets")]
    build = Build("maven", "app", (Dependency("app", "web"), *(Dependency(asker, "sheets") for asker in askers)))
    launch = Launch(name="app", loaders=(LoaderSpec("app", "platform", (own, *jars)),), release=17, build=build)
    session = Session(Request(cache=False))
    assert [entry.name for entry in session.analysis(session.engine(launch)).unreached_entries] == expected
