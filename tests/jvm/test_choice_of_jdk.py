"""Which JDK is the target: options, shims on PATH, and JDKs that are merely installed."""

import os
import shutil
import subprocess
import sys

import pytest

import cpscan
from cpscan.inputs import installed_jdks
from tests.jvm.kit import Jdk, Workspace
from tests.support.tools import jdk

# As `jenv rehash` and `asdf reshim` write them.
SHIMS = {
    "jenv": '#!/bin/sh\nprogram="${0##*/}"\nexport JENV_ROOT="TOP"\nexec "TOP/bin/jenv" exec "$program" "$@"\n',
    "asdf": '#!/bin/sh\n# asdf-plugin: java temurin-17\nexec asdf exec "java" "$@"\n',
}


@pytest.fixture(autouse=True)
def no_jdk_at_hand(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("JAVA_HOME", raising=False)
    Workspace(tmp_path, Jdk.of(17)).jar("a.jar", "p.A")


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The only folder on PATH."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path / "bin"


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)


def target(**options):
    (classpath,) = cpscan.scan(cpscan.Request(inputs=("a.jar",), cache=False, **options)).classpaths
    return classpath.java_home, classpath.release


@pytest.mark.parametrize("manager", SHIMS)
def test_version_manager_is_asked_and_no_jvm_starts(manager, programs, tmp_path):
    script(programs / "java", SHIMS[manager].replace("TOP", str(tmp_path)))
    script(programs / manager, f'#!/bin/sh\necho "$*" >> calls\necho {jdk(17)}/bin/java\n')
    assert target() == (str(jdk(17)), 17)
    assert (tmp_path / "calls").read_text() == "which java\n"


@pytest.mark.skipif(not shutil.which("mise"), reason="mise is not installed")
def test_shim_of_mise(tmp_path, monkeypatch):
    mise = shutil.which("mise")
    for name in ("DATA", "CONFIG", "CACHE", "STATE"):
        monkeypatch.setenv(f"MISE_{name}_DIR", str(tmp_path / name))
    monkeypatch.setenv("MISE_OFFLINE", "1")
    (tmp_path / ".tool-versions").write_text("java 17\n")
    subprocess.run([mise, "link", "java@17", jdk(17)], check=True, capture_output=True)
    monkeypatch.setenv("PATH", str(tmp_path / "DATA/shims"))
    assert target() == (str(jdk(17)), 17)


def test_link_of_sdkman(tmp_path, monkeypatch):
    (tmp_path / "current").symlink_to(jdk(17))
    monkeypatch.setenv("PATH", str(tmp_path / "current/bin"))
    assert target() == (str(jdk(17)), 17)


def test_stub_of_macos(programs, monkeypatch):
    script(programs / "java", "")
    script(programs / "java_home", f"#!/bin/sh\necho {jdk(17)}\n")
    monkeypatch.setattr(installed_jdks, "_MACOS_STUB", os.path.realpath(programs / "java"))
    monkeypatch.setattr(installed_jdks, "_MACOS_JAVA_HOME", str(programs / "java_home"))
    monkeypatch.setattr(sys, "platform", "darwin")
    assert installed_jdks.home_on_path() == str(jdk(17))


def test_any_other_script_is_run_without_the_options_of_the_environment(programs, monkeypatch):
    script(programs / "java", f'#!/bin/sh\nexec {jdk(17)}/bin/java "$@"\n')
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+NoSuchOption")
    assert target() == (str(jdk(17)), 17)


def test_shim_that_leads_nowhere_is_no_jdk(programs):
    script(programs / "java", SHIMS["asdf"])
    assert target()[0] is None


def test_jdks_beside_the_default_count_for_a_named_release(programs, tmp_path, monkeypatch):
    old, new = tmp_path.resolve() / "jdks/old", tmp_path.resolve() / "jdks/new"
    for home, release in [(old, 8), (new, 17)]:
        home.mkdir(parents=True)
        for child in jdk(release).iterdir():
            (home / child.name).symlink_to(child)
    monkeypatch.setenv("JAVA_HOME", str(old))
    assert target() == (str(old), 8)
    assert target(release=17) == (str(new), 17)
    assert target(release=11) == (f"{new}/lib/ct.sym", 11)
    assert target(release=21) == (None, 21)


@pytest.mark.parametrize("release", [-1, 7, 170])
def test_unknown_release_is_refused(release):
    with pytest.raises(cpscan.CpscanError, match=f"Java {release} is not a release"):
        target(release=release)


def test_release_must_agree_with_java_home():
    assert target(release=17, java_home=str(jdk(17))) == (str(jdk(17)), 17)
    with pytest.raises(cpscan.CpscanError, match="--release 11 contradicts --java-home"):
        target(release=11, java_home=str(jdk(17)))
