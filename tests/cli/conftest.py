import shutil

import pytest

from cpscan.cli import run
from tests.cli.running import ROOT, Outcome
from tests.gate.conftest import empty_folder  # noqa: F401


@pytest.fixture
def example(tmp_path):
    """The example's `app.jar` and `lib`, in the current folder."""
    shutil.copy(ROOT / "docs/example/app.jar", tmp_path)
    shutil.copytree(ROOT / "docs/example/lib", tmp_path / "lib")


@pytest.fixture
def cli(capfd):
    """Runs a command line in this process."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capfd.readouterr())

    return call
