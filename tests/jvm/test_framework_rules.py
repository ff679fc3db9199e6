"""Entry points that no case can show, and the data in rules/frameworks."""

import subprocess

from msgspec.structs import astuple

import cpscan
from cpscan.analysis.frameworks.rules import shipped_rules
from tests.jvm.cases.frameworks import SPRING, built_on
from tests.jvm.judging import explain_faults, scan_faults
from tests.jvm.kit import CASES, Jdk
from tests.jvm.programs import TEXT, TEXT_WITHOUT_TRIM, ship
from tests.jvm.trial import Trial, workspace


def test_each_rule_names_a_case_that_a_jvm_judges():
    cited = {f"frameworks.{rule.case}" for rules in astuple(shipped_rules()) for rule in rules}
    assert cited
    assert cited - {case.name for case in CASES} == set()


def test_instance_main_runs_its_constructor(tmp_path, monkeypatch):
    w = workspace(tmp_path, Jdk.of(25))
    source = "package app; class Main { Main() { lib.Text.trim(); } void main() { } }"
    command = [str(w.jdk.home / "bin/java"), *ship(w, source, TEXT, changed=[TEXT_WITHOUT_TRIM]), "app.Main"]
    monkeypatch.chdir(w.root)
    assert "NoSuchMethodError" in subprocess.run(command, capture_output=True, text=True).stderr
    report = cpscan.scan(cpscan.Request(command=" ".join(command)), cpscan.Settings(no_config=True))
    assert [x.throws for x in report.findings if x.severity == "error"] == ["NoSuchMethodError"]


def test_spring_reads_the_generic_type_of_a_bean(tmp_path):
    w = workspace(tmp_path, Jdk.of(17))
    shop = "package app; public class Shop { @Bean java.util.List<lib.Gone> all() { return null; } }"
    build = built_on(SPRING, "new AnnotationConfigApplicationContext(Shop.class);", shop, culprit="lib.Gone")
    trial = Trial(w, build(w))
    throws, trace = trial.run()
    assert throws == "TypeNotPresentException"
    assert len(trial.explain(trace)) == 1
    assert list(explain_faults(trial, trace)) == []
    assert list(explain_faults(trial, trace[trace.index("java.lang.TypeNot") :].splitlines()[0])) == []
    assert list(scan_faults(trial, "TypeNotPresentException")) == []
