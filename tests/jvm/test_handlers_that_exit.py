"""A handler that ends the program is no guard. The probe of the other cases would end with it, so these run plainly."""

import subprocess

import pytest

from tests.jvm.compiler import QUICK
from tests.jvm.judging import scan_faults
from tests.jvm.kit import RELEASES, Jdk, Run, main
from tests.jvm.programs import TEXT, TEXT_WITHOUT_TRIM, ship
from tests.jvm.trial import Trial, workspace


@pytest.mark.parametrize("ending", ["System.exit(3);", "Runtime.getRuntime().halt(3);", "quit();"])
def test_the_error_is_predicted(ending, tmp_path):
    work = workspace(tmp_path, Jdk.of(max(RELEASES)))
    body = f"try {{ lib.Text.trim(); }} catch (LinkageError e) {{ e.printStackTrace(); {ending} }}"
    args = ship(work, main(body, "static void quit() { System.exit(3); }"), TEXT, changed=[TEXT_WITHOUT_TRIM])
    trial = Trial(work, Run(args, culprit="lib.Text"))
    done = subprocess.run([trial.java, *QUICK, *args, "app.Main"], cwd=work.root, capture_output=True, text=True)
    assert (done.returncode, done.stderr.partition(":")[0]) == (3, "java.lang.NoSuchMethodError")
    assert list(scan_faults(trial, "NoSuchMethodError")) == []
