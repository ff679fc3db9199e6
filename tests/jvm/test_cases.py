"""Every case in `cases`, on each JDK that it applies to. The JVM's answer is the expected one."""

import importlib
from pathlib import Path

import pytest

from tests.jvm.compiler import QUICK
from tests.jvm.judging import explain_faults, mended_faults, scan_faults
from tests.jvm.kit import CASES, RELEASES, Jdk, Lookup
from tests.jvm.trial import Trial, workspace

for module in sorted(Path(__file__).with_name("cases").glob("*.py")):
    importlib.import_module(f"tests.jvm.cases.{module.stem}")

TRIALS = [pytest.param(x, n, id=f"{x.name}-{n}") for x in CASES for n in RELEASES if x.since <= n <= x.until]


@pytest.mark.parametrize(("case", "release"), TRIALS)
def test_agrees_with_the_jvm(case, release, tmp_path, monkeypatch):
    monkeypatch.setenv("MAVEN_OPTS", " ".join(QUICK), prepend=" ")  # for the cases that fetch published jars
    work = workspace(tmp_path, Jdk.of(release))
    ask = case.build(work)
    trial = Trial(work, ask)
    if isinstance(ask, Lookup):
        truth, said = trial.lookups([ask.start])
        assert said == truth
        return
    throws, trace = trial.run()
    assert bool(throws) == bool(ask.culprit), f"the case is wrong about the JVM: {throws}\n{trace}"
    faults = list(scan_faults(trial, throws))
    if throws:
        faults += explain_faults(trial, trace)
        faults += mended_faults(trial, trace) if work.mended else []
    assert not faults, "\n".join([*faults, trace])
