"""Baselines of real jars: several applications in one file, and files of version 1."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

import cpscan
from cpscan.gate import baseline
from cpscan.output.overview import Overview
from tests.cli.running import ROOT
from tests.jvm.kit import Jdk, Workspace, main

FILE = "known.json"
EXAMPLE = ROOT / "docs/example"
# Written by `cpscan scan docs/example/app.jar --update-baseline`, in the last release to write that format.
VERSION_1 = Path(__file__).with_name("baseline-version-1.json")


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path, Jdk.of(17))


def scan(*inputs, update=False, fail_on=None, **options):
    request = cpscan.Request(inputs=tuple(map(str, inputs)), **options)
    return cpscan.scan(request, cpscan.Settings(fail_on=fail_on), baseline=FILE, update_baseline=update)


def library(work, *methods):
    declared = "".join(f"public static void {name}() {{ }}" for name in methods)
    return work.compile(f"package lib; public class Text {{ {declared} }}")


def application(work):
    source = main("lib.Text.trim();", "static void unused() { lib.Text.pad(); }")
    return work.compile(source, against=[library(work, "trim", "pad")])


@pytest.mark.parametrize(
    "given",
    [
        {"inputs": ("NAME/app.jar",)},
        {"command": "java -cp common.jar:NAME/lib/*:NAME/app.jar app.Main"},
        {"inputs": ("NAME/target/classes", "NAME/lib")},
        {"inputs": ("NAME/ROOT.war",)},
        {"inputs": ("NAME/lib",)},
        {"class_path": "common.jar:NAME/lib/*"},
    ],
    ids=["jar", "launch line", "class folder", "war", "folder of jars", "class path"],
)
def test_an_update_leaves_another_applications_entries_alone(work, given):
    work.jar("common.jar", "common.Util")
    for name in ("orders", "billing"):
        jars = [work.jar(f"{name}/lib/{name}-{x}.jar", library(work, x)) for x in ("one", "two")]
        manifest = {"Main-Class": "app.Main", "Class-Path": f"lib/{name}-one.jar"}
        work.jar(f"{name}/app.jar", application(work), manifest=manifest)
        work.folder(f"{name}/target/classes", application(work))
        classes = {f"WEB-INF/classes/{member}": data for member, data in application(work).items()}
        work.jar(f"{name}/ROOT.war", classes, {f"WEB-INF/lib/{jar.name}": jar.read_bytes() for jar in jars})

    def run(name, **more):
        options = json.loads(json.dumps(given).replace("NAME", name))
        return scan(*options.pop("inputs", ()), **options, **more)

    run("orders", update=True)
    before = baseline.read(FILE)
    assert not run("billing").passed
    run("billing", update=True)
    assert before.items() < baseline.read(FILE).items()
    for name in ("orders", "billing"):
        report = run(name)
        assert (report.passed, bool(report.suppressed), report.fixed) == (True, True, ())


def test_a_list_of_jars_keeps_its_section_as_jars_come_and_go(work):
    for name in ("a", "b", "x", "y"):
        work.jar(f"{name}.jar", library(work, name))
    work.jar("c.jar", "c.C"), work.jar("d.jar", "d.D")
    scan("x.jar", "y.jar", update=True)
    scan("a.jar", "b.jar", "c.jar", update=True)
    assert scan("d.jar", "a.jar", "b.jar").passed
    assert not scan("b.jar", "a.jar", "c.jar").passed
    assert len(scan("a.jar", "c.jar").fixed) == 1
    scan("a.jar", "c.jar", update=True)
    assert {section.jars: len(section.findings) for section in baseline.read(FILE).values()} == {"x y": 1, "a c": 0}


def test_an_upgrade_that_breaks_an_unreached_call_beside_an_accepted_one(work):
    work.jar("app.jar", application(work))
    work.jar("lib-1.0.jar", library(work, "pad")), work.jar("lib-2.0.jar", library(work))
    options = {"main": ("app.Main",), "fail_on": "warning"}
    assert scan("app.jar", "lib-1.0.jar", update=True, **options).passed
    report = scan("app.jar", "lib-2.0.jar", **options)
    assert not report.passed
    assert [found.members for found in report.findings] == [("void lib.Text.pad()",)]
    assert scan("app.jar", "lib-2.0.jar", update=True, **options).findings == []


def test_version_1_accepts_what_it_did_and_is_not_rewritten_by_a_check():
    shutil.copy(VERSION_1, FILE)
    report = scan(EXAMPLE / "app.jar", fail_on="info")
    assert (report.findings, report.fixed, report.notices) == ([], (), ())
    assert Path(FILE).read_bytes() == VERSION_1.read_bytes()


def test_an_update_turns_version_1_into_what_a_new_file_would_hold():
    scan(EXAMPLE / "app.jar", update=True)
    fresh = Path(FILE).read_text()
    shutil.copy(VERSION_1, FILE)
    scan(EXAMPLE / "app.jar", update=True)
    assert Path(FILE).read_text() == fresh
    assert json.loads(fresh)["cpscan_baseline"] == 2


@pytest.mark.parametrize("options", [{}, {"main": ("app.Main",)}], ids=["list of jars", "main class"])
def test_version_1_entries_survive_another_applications_update(work, options):
    shutil.copy(VERSION_1, FILE)
    work.jar("other.jar", application(work))
    scan("other.jar", update=True, **options)
    assert scan(EXAMPLE / "app.jar", fail_on="info").passed


def gradle_build(work, name, settings):
    """The text of `gradle dependencies` in a build whose own code calls a class that it lacks."""
    work.folder(f"{name}/build/classes/java/main", application(work))
    Path(name, "settings.gradle").write_text(settings)
    report = Path(name, "dependencies.txt")
    title = "------------------------------------------------------------"
    section = "runtimeClasspath - Runtime classpath of source set 'main'.\nNo dependencies\n"
    ending = "A web-based, searchable dependency report is available by adding the --scan option.\n"
    report.write_text(f"{title}\nRoot project '{name}'\n{title}\n\n{section}\n{ending}")
    return report


@pytest.mark.parametrize("settings", ["rootProject.name = 'NAME'", ""], ids=["named", "named after the folder"])
def test_two_gradle_builds_share_a_file(work, settings):
    orders, billing = (gradle_build(work, name, settings.replace("NAME", name)) for name in ("orders", "billing"))
    scan(orders, update=True)
    assert not scan(billing).passed
    scan(billing, update=True)
    assert {key: len(x.findings) for key, x in baseline.read(FILE).items()} == {": in orders": 1, ": in billing": 1}


def test_a_gradle_builds_section_survives_another_name_of_the_checkout(work):
    gradle_build(work, "checkout", "")
    cpscan.scan("checkout/dependencies.txt", baseline=f"checkout/{FILE}", update_baseline=True)
    Path("checkout").rename("workspace")
    report = cpscan.scan("workspace/dependencies.txt", baseline=f"workspace/{FILE}")
    assert (report.passed, len(report.suppressed)) == (True, 1)


def test_a_gradle_builds_section_of_version_1_is_read_and_then_renamed(work):
    report = gradle_build(work, "orders", "rootProject.name = 'orders'")
    scan(report, update=True)
    entries = [msgspec.to_builtins(entry.known()) for entry in baseline.read(FILE)[": in orders"].findings]
    Path(FILE).write_text(json.dumps({"cpscan_baseline": 1, "classpaths": {":": entries}}))
    assert scan(report).passed
    scan(report, update=True)
    assert {key: len(x.findings) for key, x in baseline.read(FILE).items()} == {": in orders": 1}


@pytest.mark.parametrize(
    ("fail_on", "updated", "tally"),
    [
        ("error", True, "no new errors, 1 warning"),
        ("warning", True, "no new findings"),
        ("warning", False, "1 new warning"),
    ],
)
def test_the_verdict_calls_new_only_what_a_baseline_could_hold(work, fail_on, updated, tally):
    work.jar("app.jar", application(work))
    work.jar("lib-1.0.jar", library(work, "trim", "pad")), work.jar("lib-2.0.jar", library(work, "trim"))
    options = {"main": ("app.Main",), "fail_on": fail_on}
    scan("app.jar", "lib-2.0.jar" if updated else "lib-1.0.jar", update=True, **options)
    assert Overview(scan("app.jar", "lib-2.0.jar", **options)).tally(new=True) == tally
