"""The build hook, on a copy of the project in which one small module is all that is compiled."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.cli.running import ROOT

PROBE = "cpscan/probe.py"
NO_COMPILER = {"CC": "/no/such/compiler"}
needs_compiler = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "project"
    built = shutil.ignore_patterns("*.so", "*.pyd", "compiled.sha256", "__pycache__")
    for folder in ("cpscan", "rules"):
        shutil.copytree(ROOT / folder, root / folder, ignore=built)
    for file in ("hatch_build.py", "README.md"):
        shutil.copy(ROOT / file, root)
    settings = (ROOT / "pyproject.toml").read_text()
    (root / "pyproject.toml").write_text(re.sub(r"(?ms)^compile = \[.*?^\]", f'compile = ["{PROBE}"]', settings))
    (root / PROBE).write_text("def answer() -> int:\n    return 1\n")
    return root


def python(folder, *arguments, **environment):
    variables = os.environ | {"CPSCAN_COMPILE": "", "CPSCAN_CACHE_DIR": str(folder / "cache")} | environment
    return subprocess.run([sys.executable, *arguments], cwd=folder, env=variables, capture_output=True, text=True)


def install(project, **environment):
    """The wheel's name, and a folder that holds its files."""
    done = python(project, "-m", "hatchling", "build", "--target", "wheel", **environment)
    assert done.returncode == 0, done.stderr
    (wheel,) = project.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(project.parent / "site")
    return wheel.name, project.parent / "site"


def probe(folder):
    """Its answer, and whether it is compiled."""
    done = python(folder, "-c", "from cpscan import probe; print(probe.answer(), probe.__file__)")
    answer, file = done.stdout.split(maxsplit=1)
    return int(answer), not file.strip().endswith(".py")


@needs_compiler
def test_the_wheel_is_compiled_and_tagged_for_its_platform(project):
    name, site = install(project)
    assert not name.endswith("-any.whl")
    assert probe(site) == (1, True)
    assert python(site, "-m", "cpscan", "--version").stderr == ""


def test_with_no_compiler_it_installs_and_says_so_once(project):
    name, site = install(project, **NO_COMPILER)
    first, second = (python(site, "-m", "cpscan", "--version") for _ in range(2))
    assert name.endswith("-none-any.whl")
    assert probe(site) == (1, False)
    assert "install a C compiler" in first.stderr
    assert (second.stdout, second.stderr) == (first.stdout, "")


def test_compiling_can_be_declined_and_what_an_earlier_build_left_is_not_shipped(project):
    (project / "cpscan/probe.abi3.so").write_bytes(b"stale")
    _, site = install(project, CPSCAN_COMPILE="0")
    assert probe(site) == (1, False)
    assert python(site, "-m", "cpscan", "--version").stderr == ""


@needs_compiler
def test_an_error_from_a_working_compiler_fails_the_build(project):
    # The macro breaks mypyc's C code, and leaves Python's headers alone.
    done = python(project, "-m", "hatchling", "build", "--target", "wheel", CFLAGS="-DCPyTagged=1")
    assert done.returncode != 0
    assert "CompileError" in done.stderr


@needs_compiler
def test_the_tests_never_run_a_stale_compiled_module(project):
    (project / "tests").mkdir()
    shutil.copy(ROOT / "tests/conftest.py", project / "tests")
    assert python(project, "hatch_build.py").returncode == 0
    assert "cpscan: compiled" in python(project, "-m", "pytest").stdout

    (project / PROBE).write_text("def answer() -> int:\n    return 2\n")
    assert probe(project) == (1, True)
    assert "cpscan: not compiled" in python(project, "-m", "pytest").stdout
    assert probe(project) == (2, False)

    assert python(project, "hatch_build.py").returncode == 0
    assert probe(project) == (2, True)
