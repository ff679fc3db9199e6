"""Dependencies that need a newer Java than the project declares."""

import zipfile

import pytest

from cpscan.api.session import Session
from cpscan.checks.registry import run_checks
from cpscan.core.classfile import RELEASE_TO_MAJOR
from cpscan.core.stub import stub_class
from cpscan.model.launch import Launch, LoaderSpec, PathElement
from cpscan.model.request import Request
from tests.jvm.programs import with_version

WARNING = "the project declares Java 8, but Java 11 is needed by lib.jar"


@pytest.mark.parametrize(
    ("declared", "releases", "expected"),
    [
        (8, {"p/A": 11}, [WARNING]),
        (11, {"p/A": 11}, []),
        (None, {"p/A": 11}, []),
        (8, {"p/A": 8, "p/B": 8, "p/Adapter": 11}, []),
        (8, {"p/A": 8, "META-INF/versions/11/p/A": 11}, []),
    ],
)
def test_jar_is_compared_with_the_declared_release(tmp_path, declared, releases, expected):
    jar = tmp_path.resolve() / "lib.jar"
    with zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", "Multi-Release: true\n")
        for member, release in releases.items():
            data = stub_class(member.removeprefix("META-INF/versions/11/"), [])
            archive.writestr(f"{member}.class", with_version(data, release + RELEASE_TO_MAJOR))
    loader = LoaderSpec("app", "platform", (PathElement(str(jar)),))
    session = Session(Request(cache=False))
    engine = session.engine(Launch(name="test", loaders=(loader,), release=17, declared_release=declared))
    assert [finding.message for finding in run_checks(session.analysis(engine), ["class-version"])] == expected
