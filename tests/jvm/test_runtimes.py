"""Targets other than a whole JDK: a jlinked runtime, and a release that is not installed."""

import dataclasses
import os
import subprocess

import pytest

from tests.jvm.compiler import QUICK
from tests.jvm.judging import scan_faults
from tests.jvm.kit import RELEASES, Jdk, Lookup, Run, main
from tests.jvm.programs import TEXT, TEXT_WITHOUT_TRIM, ship
from tests.jvm.trial import Trial, workspace

NAMES = ["java.util.List", "java.util.logging.Level", "java.sql.Date", "org.w3c.dom.Node", "org.w3c.dom.Extra"]
NAMES += ["javax.xml.bind.JAXB", "javax.net.Extra", "p.A"]
OLDEST_MODULAR, NEWEST = min((x for x in RELEASES if x > 8), default=17), max(*RELEASES, 17)


@pytest.mark.parametrize(("release", "compress"), [(OLDEST_MODULAR, "1"), (NEWEST, "2")])
def test_jlinked_runtime(release, compress, tmp_path):
    options = [*(f"-J{x}" for x in QUICK), "--add-modules=java.instrument,java.logging", f"--compress={compress}"]
    jlink = Jdk.of(release).home / "bin/jlink"
    subprocess.run([jlink, *options, "--output", tmp_path / "runtime"], check=True, capture_output=True)
    work = workspace(tmp_path, Jdk(tmp_path / "runtime", release))
    work.jar("a.jar", *NAMES[3:])
    truth, said = Trial(work, Lookup(["-cp", "a.jar"], NAMES, ["java/util/List.class"])).lookups(["app"])
    assert said == truth
    body = 'java.util.logging.Logger.getGlobal().fine("a".trim());'
    for last, culprit in [("", None), ("new java.sql.Date(0);", "java.sql.Date")]:
        trial = Trial(work, Run(ship(work, main(body + last)), culprit=culprit))
        throws = trial.run().throws
        assert bool(throws) == bool(culprit)
        assert not list(scan_faults(trial, throws))


def without_jdk(trial):
    trial.env |= {"PATH": os.devnull, "JAVA_HOME": ""}
    return ["--release", str(trial.work.jdk.release), *trial.ask.args]


@pytest.mark.parametrize("release", RELEASES)
def test_table_of_packages_finds_the_same_winners(release, tmp_path):
    work = workspace(tmp_path, Jdk.of(release))
    # A table knows packages and not names, and on Java 8 a package decides nothing.
    held = ["p.A", *(["org.w3c.dom.Node", "javax.xml.bind.JAXB"] if release > 8 else ["org.w3c.dom.Extra"])]
    work.jar("a.jar", *held)
    trial = Trial(work, Lookup(["-cp", "a.jar"], [*held, "java.util.List", "java.sql.Date", "p.Absent"]))
    truth, said = trial.lookups(["app"], target=without_jdk(trial))
    assert said == truth


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize(
    ("body", "culprit"),
    [
        (
            "new Thread() { public void run() { getName(); } }.run(); new java.util.ArrayList<String>() { }.size();",
            None,
        ),
        ("try { throw new java.io.IOException() { }; } catch (Exception e) { e.getMessage(); }", None),
        ("new Thread() { public void run() { lib.Text.trim(); } }.run();", "lib.Text"),
        (
            """java.util.concurrent.Executors.callable(new Runnable() { public void run() {
                lib.Text.trim(); } }).call();""",
            "lib.Text",
        ),
        ("javax.xml.bind.DatatypeConverter.printHexBinary(new byte[1]);", "javax.xml.bind.DatatypeConverter"),
    ],
    ids=["inherited", "thrown", "skew", "callback", "removed"],
)
def test_table_of_packages_predicts_the_same_failures(release, body, culprit, tmp_path):
    work = workspace(tmp_path, Jdk.of(release))
    ask = Run(ship(work, main(body), TEXT, changed=[TEXT_WITHOUT_TRIM]))
    throws = Trial(work, ask).run().throws
    trial = Trial(work, dataclasses.replace(ask, culprit=culprit))
    assert not list(scan_faults(trial, throws, target=[*without_jdk(trial), "--main", "app.Main"]))
