"""A class that fails verification or its signature, and whose name is only known at run time."""

import zipfile

import pytest

from tests.jvm.kit import Jdk, Run, main
from tests.jvm.programs import java, ship, sign
from tests.jvm.trial import Trial, workspace

LOAD = main('Class.forName("mid.job".replace("job", "Job"));')


def unverifiable(w):
    job = java("class mid.Job { static Thread make() { return new lib.Worker(); } }")
    return ship(w, LOAD, job, java("class lib.Worker extends Thread { }"), changed=[java("class lib.Worker { }")])


def altered(w):
    args = ship(w, LOAD, java("class mid.Job { }"))
    sign(w, "mid.jar")
    with zipfile.ZipFile(w.root / "mid.jar") as signed:
        members = {name: signed.read(name) for name in signed.namelist()}
    w.jar("mid.jar", members | w.compile(java("class mid.Job { int patched; }")))
    return args


@pytest.mark.parametrize(("build", "throws"), [(unverifiable, "VerifyError"), (altered, "SecurityException")])
def test_it_is_a_warning_without_an_entry_point_and_an_error_once_named(build, throws, tmp_path):
    work = workspace(tmp_path, Jdk.of(17))
    trial = Trial(work, Run(build(work)))
    assert trial.run().throws == throws

    def severities(*options):
        report = trial.cpscan("scan", *options, entry_points=False)[1]
        return [x["severity"] for x in report["classpaths"][0]["findings"] if x["throws"] == throws]

    assert severities() == ["warning"]
    assert severities("--main", "mid.Job") == ["error"]
