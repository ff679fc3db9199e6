"""Targets other than a whole JDK: a jlinked runtime, and a release that is not installed."""

import dataclasses
import os
import subprocess

import pytest

from cpscan.inputs import context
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
    (finding,) = trial.cpscan("scan")[1]["classpaths"][0]["findings"]
    assert finding["fix"] == "add java.sql to the --add-modules of jlink, or run on a whole JDK"


@pytest.fixture(autouse=True)
def only_the_jdks_that_a_test_names(monkeypatch):
    monkeypatch.setattr(context, "homes_beside", lambda home: [])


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


EARLIER = [release for release in RELEASES if release < NEWEST]


def through_symbols(trial):
    """Only the newest JDK is at hand, so the trial's release comes from that one's ct.sym."""
    target = without_jdk(trial)
    trial.env["JAVA_HOME"] = str(Jdk.of(NEWEST).home)
    return target


@pytest.mark.parametrize("release", EARLIER)
def test_symbols_find_the_same_winners(release, tmp_path):
    work = workspace(tmp_path, Jdk.of(release))
    held = ["p.A", "org.w3c.dom.Node", "org.w3c.dom.Extra", "javax.xml.bind.JAXB"]
    held += ["org.xml.sax.helpers.NamespaceSupport$Context"]  # package-private in the JDK
    work.jar("a.jar", *held)
    absent = ["java.util.Absent", "java.util.SequencedMap", "java.lang.Module", "java.lang.Compiler"]
    trial = Trial(work, Lookup(["-cp", "a.jar"], [*held, *absent, "java.nio.DirectByteBuffer", "sun.misc.Unsafe"]))
    truth, said = trial.lookups(["app"], target=through_symbols(trial))
    assert said == truth


# What each program uses of the JDK, as it is declared to the compiler; its body; and the class at fault, if it fails.
USES_OF_THE_JDK = {
    "later method": ([], '"".isBlank();', "java.lang.String"),
    "later class": ([], "java.net.http.HttpClient.newBuilder();", "java.net.http.HttpClient"),
    "later return type": ([], "java.nio.ByteBuffer.allocate(1).flip();", "java.nio.ByteBuffer"),
    "inherited": ([], "new Thread() { }.getName(); new StringBuilder().length(); new Exception() { };", None),
    "internal package": (
        ["package sun.security.x509; public class X500Name { public X500Name(String name) { } }"],
        'new sun.security.x509.X500Name("CN=a");',
        "sun.security.x509.X500Name",
    ),
    "unsupported": ([], "int scale = sun.misc.Unsafe.ARRAY_INT_INDEX_SCALE;", None),
    "one operating system": ([], "new com.sun.security.auth.module.UnixSystem().getUid();", None),
    "private by name": ([], 'Class.forName("java.nio.DirectByteBuffer").getDeclaredField("cleaner");', None),
}


@pytest.mark.parametrize("release", EARLIER)
@pytest.mark.parametrize("use", USES_OF_THE_JDK)
def test_symbols_predict_the_same_failures(release, use, tmp_path):
    declared, body, culprit = USES_OF_THE_JDK[use]
    work = workspace(tmp_path, Jdk.of(release))
    files = work.compile(
        main(body), against=[work.compile(source) for source in declared], release=8 if declared else 11
    )
    work.jar("app.jar", {name: data[:7] + bytes([52]) + data[8:] for name, data in files.items()})
    trial = Trial(work, Run(["-cp", "app.jar"], culprit=culprit))
    throws = trial.run().throws
    assert culprit or not throws
    assert not list(scan_faults(trial, throws, target=[*through_symbols(trial), "--main", "app.Main"]))


@pytest.mark.parametrize("release", range(8, NEWEST))
def test_every_release_in_the_symbols_launches(release, tmp_path):
    work = workspace(tmp_path, Jdk(Jdk.of(NEWEST).home, release))
    work.jar(
        "app.jar", work.compile(main("new java.sql.Date(0).toLocalDate(); javax.sql.XAConnection.class.getName();"))
    )
    trial = Trial(work, Run(["-cp", "app.jar"]))
    (classpath,) = trial.cpscan("scan", target=[*through_symbols(trial), "--main", "app.Main"])[1]["classpaths"]
    assert (classpath["release"], classpath["findings"]) == (release, [])
    assert [gap["kind"] for gap in classpath["gaps"]] == ["jdk-internals"]
    assert classpath["java_home"].endswith("ct.sym")


@pytest.mark.parametrize(
    ("release", "name", "loads"),
    [
        (14, "jdk.nashorn.api.scripting.JSObject", True),
        (15, "jdk.nashorn.api.scripting.JSObject", False),
        (13, "java.security.acl.Acl", True),
        (14, "java.security.acl.Acl", False),
        (10, "java.net.http.HttpClient", False),
        (10, "javax.xml.bind.JAXB", False),  # there, but not resolved by default
    ],
)
def test_symbols_know_the_releases_between_those_of_the_table(release, name, loads, tmp_path):
    work = workspace(tmp_path, Jdk(Jdk.of(NEWEST).home, release))
    work.jar("a.jar", "p.A")
    trial = Trial(work, Lookup(["-cp", "a.jar"]))
    (answer,) = trial.cpscan("which", name, target=through_symbols(trial))[1]
    assert (answer["error"] is None) == loads
