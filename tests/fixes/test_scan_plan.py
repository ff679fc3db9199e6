"""The plan that a scan shows. It runs no build tool, and uses only what is on disk."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import cpscan
from cpscan.fixes.advice import Advisor
from cpscan.fixes.edits import rearrangement
from cpscan.fixes.outcomes import Scanned
from cpscan.fixes.search import _following
from cpscan.fixes.steps import _leaves_anyway
from cpscan.fixes.trials import ModelTrials
from cpscan.inputs.builds.published import Published
from cpscan.inputs.launches import flat
from cpscan.model.coordinate import Coordinate
from cpscan.model.finding import Finding, Remedy
from cpscan.model.launch import Build, Dependency, PathElement
from cpscan.model.plan import Change
from tests.fixes.shop import CORE, EXTRA, REPORT, TEXT
from tests.inputs.making import dependencies, jar, pom, write
from tests.support.tools import program


@pytest.fixture
def on_disk(repository, home):
    """Copies these releases into the local repository, and gives their jars."""

    def install(*coordinates):
        jars = []
        for module, _, version in (text.rpartition(":") for text in coordinates):
            source = repository.jar(module, version)
            target = home / ".m2/repository" / source.relative_to(repository.folder)
            shutil.copytree(source.parent, target.parent)
            jars.append(str(target))
        return jars

    return install


def scan(repository, main, *inputs, rules=(), **options):
    repository.build(main, "classes")
    request = cpscan.Request(inputs=("classes", *map(str, inputs)), **options)
    return cpscan.scan(request, cpscan.Settings(rules=rules))


def steps(report):
    plan = report.classpaths[0].plan
    return [step.text for step in plan.steps] if plan else None


def test_every_format_shows_the_plan(repository, on_disk):
    on_disk(f"{CORE}:1.5.2")
    report = scan(repository, "Json", *on_disk(f"{EXTRA}:1.5.2", f"{CORE}:1.4.1"))
    step = f"use {CORE}:1.5.2 in place of 1.4.1"
    assert report.findings[0].fix == step
    assert f"plan: 1 step (checked with the jars swapped in: clears 1 finding, adds none)\n  1.        {step}\n" in (
        cpscan.render(report)
    )
    assert json.loads(cpscan.render(report, "json"))["classpaths"][0]["plan"]["steps"][0]["text"] == step
    assert f"1.        {step}" in cpscan.render(report, "markdown")
    assert f"<dt>1.</dt><dd>{step}" in cpscan.render(report, "html")


def test_a_version_that_is_not_on_disk_is_named_and_not_proposed(repository, on_disk):
    report = scan(repository, "Reports", *on_disk(f"{REPORT}:2.1", f"{TEXT}:1.0"))
    assert steps(report) is None and "`cpscan fix`" in report.findings[0].fix
    assert ("versions", "report 2.1 was built against text 2.0, not 1.0") in report.findings[0].details


def test_a_version_that_breaks_own_code_is_not_proposed(repository, on_disk):
    on_disk(f"{TEXT}:2.0")
    assert steps(scan(repository, "Pads", *on_disk(f"{REPORT}:2.1", f"{TEXT}:1.0"))) is None


def test_the_findings_of_two_copies_agree_on_which_to_keep(repository, on_disk):
    report = scan(repository, "Reports", *on_disk(f"{REPORT}:1.0", f"{TEXT}:2.0", f"{TEXT}:1.0", f"{TEXT}:3.0"))
    assert sorted(steps(report)) == ["remove text-2.0.jar", "remove text-3.0.jar"]
    assert not any(x.entry.endswith("text-1.0.jar") for finding in report.findings for x in finding.remedies)


def test_a_fix_is_linked_even_if_only_shadowing_was_asked_about(repository, on_disk):
    jars = on_disk(f"{REPORT}:1.0", f"{TEXT}:1.0", f"{TEXT}:2.0")
    assert steps(scan(repository, "Reports", *jars, rules=("version-conflict",))) == ["remove text-2.0.jar"]


def test_a_provided_jar_is_neither_removed_nor_reordered(repository, on_disk):
    report_jar, old, new = on_disk(f"{REPORT}:2.1", f"{TEXT}:1.0", f"{TEXT}:2.0")
    report = scan(repository, "Pads", report_jar, new, provided=(old,))
    assert report.findings[0].throws == "NoSuchMethodError"
    assert not any("remove text-1.0" in finding.fix or "before" in finding.fix for finding in report.findings)


def test_the_application_is_not_removed(repository):
    classes = {name: repository.old[name] for name in ("shop/Reports.class", "text/Text.class")}
    library = jar("library.jar", {name: repository.new[name] for name in ("report/Report.class", "text/Text.class")})
    jar("app.jar", classes, Main_Class="shop.Reports", Class_Path=library.name)
    report = cpscan.scan("app.jar")
    assert not report.passed and not any("remove app.jar" in finding.fix for finding in report.findings)


def test_an_ignored_finding_gets_no_plan(repository, on_disk):
    write("cpscan.toml", '[[ignore]]\nrule = "missing-member"\nartifact = "json-core"\nreason = "never runs"')
    on_disk(f"{CORE}:1.5.2")
    assert steps(scan(repository, "Json", *on_disk(f"{EXTRA}:1.5.2", f"{CORE}:1.4.1"))) is None


def test_unrelated_removals_share_one_trial(repository, on_disk, monkeypatch):
    trials, attempt = [], ModelTrials.attempt
    monkeypatch.setattr(ModelTrials, "attempt", lambda model, x: trials.append(x) or attempt(model, x))
    jars = on_disk(f"{EXTRA}:1.5.2", f"{CORE}:1.5.2", f"{CORE}:1.4.1", f"{TEXT}:2.0", f"{TEXT}:1.0")
    assert len(steps(scan(repository, "Json", *jars))) == 2
    assert len(trials) == 1


def test_a_jar_that_a_manifest_names_gets_another_version(repository, on_disk):
    on_disk(f"{CORE}:1.5.2")
    listed = " ".join(on_disk(f"{EXTRA}:1.5.2", f"{CORE}:1.4.1"))
    jar("app.jar", {"shop/Json.class": repository.old["shop/Json.class"]}, Main_Class="shop.Json", Class_Path=listed)
    assert steps(cpscan.scan("app.jar")) == [f"use {CORE}:1.5.2 in place of 1.4.1"]


def test_no_plan_brings_in_a_banned_version(repository, on_disk):
    write("cpscan.toml", f'[[ban]]\nartifact = "{CORE}:1.5.2"\nreason = "withdrawn"')
    on_disk(f"{CORE}:1.5.2")
    assert steps(scan(repository, "Json", *on_disk(f"{EXTRA}:1.5.2", f"{CORE}:1.4.1"))) is None


def test_a_shaded_sibling_is_no_library_to_remove(repository):
    sibling, coordinate = str(repository.jar(TEXT, "1.0")), Coordinate("org.text", "text", "1.0")
    element = PathElement(sibling, coordinate, build_output=True, node=str(coordinate))
    launch = flat([element], build=Build("maven", "app", (Dependency("app", str(coordinate)),)))
    finding = Finding(
        rule="r", kind="k", message="m", fix="", entries=(sibling,), remedies=(Remedy("remove", sibling),)
    )
    assert Advisor(launch).advise(finding).fix == ""
    assert rearrangement(Change(action="remove", artifact=TEXT, entry=sibling), launch, launch.build) == ()


def test_large_classpath_gets_its_verdict_and_no_unchecked_fix(repository, on_disk, monkeypatch):
    on_disk(f"{CORE}:1.5.2")
    jars = on_disk(f"{EXTRA}:1.5.2", f"{CORE}:1.4.1")
    planned = scan(repository, "Json", *jars)
    monkeypatch.setattr("cpscan.api.planning._CLASSES_IN_ALL_LINKS", 1)
    unplanned = scan(repository, "Json", *jars)

    assert steps(planned) and not steps(unplanned)
    assert [x.fingerprint for x in unplanned.findings] == [x.fingerprint for x in planned.findings]
    errors = [x for x in unplanned.findings if x.severity == "error"]
    assert errors and all("cpscan fix" in x.fix and not x.remedies for x in errors)


def test_an_order_that_fails_is_not_followed_by_its_reverse(repository):
    """Each of two jars has one class that is too old."""
    old, new, text, core = repository.old, repository.new, "text/Text.class", "json/Core.class"
    users = jar("users.jar", {name: new[name] for name in ("report/Report.class", "json/extra/Extra.class")})
    rivals = jar("a.jar", {text: old[text], core: new[core]}), jar("b.jar", {text: new[text], core: old[core]})
    repository.build("Suites", "classes")
    attempts = cpscan.fix(cpscan.Request(inputs=("classes", *map(str, (users, *rivals)))), offline=True).attempts
    orders = [[x.entry for x in attempt.changes if x.action == "move-first"] for attempt in attempts]
    assert max(map(len, orders)) == 1


def test_advice_on_a_missing_class_reads_no_pom_of_an_unrelated_jar(repository, on_disk, monkeypatch):
    monkeypatch.setattr("cpscan.api.planning._CLASSES_IN_ALL_LINKS", 1)
    asked, pom = set(), Published.pom
    monkeypatch.setattr(Published, "pom", lambda published, x: asked.add(x.module) or pom(published, x))
    report_jar, text, core = on_disk(f"{REPORT}:2.1", f"{TEXT}:1.0", f"{CORE}:1.5.2")
    jar(text, {"json/extra/Extra.class": repository.new["json/extra/Extra.class"]})
    report = scan(repository, "Reports", report_jar, text, core)
    assert ("versions", "report 2.1 was built against text 2.0, not 1.0") in report.findings[0].details
    assert CORE not in asked


def test_no_plan_takes_away_an_annotation_that_own_code_needs_to_compile(repository, on_disk):
    on_disk(f"{CORE}:1.5.2")
    extra, core = on_disk(f"{EXTRA}:1.5.2", f"{CORE}:1.4.1")
    sources = write("Old.java", "package json; public @interface Old {}"), write("Own.java", "@json.Old class Own {}")
    subprocess.run([program("javac"), "--release", "8", "-d", "classes", *sources], check=True, capture_output=True)
    annotation = Path("classes/json/Old.class")
    jar(core, {"json/Old.class": annotation.read_bytes(), "json/Core.class": repository.old["json/Core.class"]})
    annotation.unlink()
    assert steps(scan(repository, "Json", extra, core)) is None
    attempts = cpscan.fix(cpscan.Request(inputs=("classes", extra, core)), offline=True).attempts
    assert attempts[0].blocked_by == ("no class json.Old, which your own code needs to compile",)


def test_after_a_release_that_is_too_old_for_own_code_no_older_one_is_tried(repository, on_disk):
    """Text is kept, so the report has to go back. But only the newer report has json.Core, which own code calls."""
    on_disk(*(f"{REPORT}:{version}" for version in ("1.0", "1.1", "1.2")))
    report, text = on_disk(f"{REPORT}:2.1", f"{TEXT}:1.0")
    jar(report, {name: repository.new[name] for name in ("report/Report.class", "json/Core.class")})
    write("classes/json/extra/Extra.class", repository.new["json/extra/Extra.class"])
    repository.build("Reports", "classes")
    result = cpscan.fix(cpscan.Request(inputs=("classes", report, text)), offline=True, keep=[TEXT])
    assert [change.new for attempt in result.attempts for change in attempt.changes] == ["1.2"]


def test_the_family_joins_a_kept_jar_first_though_the_finding_names_another_library(repository, on_disk):
    on_disk(f"{CORE}:1.5.2")
    extra, core, text = on_disk(f"{EXTRA}:1.5.2", f"{CORE}:1.4.1", f"{TEXT}:1.0")
    jar(extra, {"report/Report.class": repository.new["report/Report.class"]})
    repository.build("Reports", "classes")
    result = cpscan.fix(cpscan.Request(inputs=("classes", extra, core, text)), offline=True, keep=[EXTRA])
    assert [(x.artifact, x.new) for x in result.attempts[0].changes] == [(CORE, "1.5.2")]


def test_no_plan_leaves_a_library_a_major_version_behind_a_user_that_is_not_seen_to_run(repository, on_disk):
    on_disk(f"{TEXT}:1.0")
    old_user, text = on_disk(f"{REPORT}:1.0", f"{TEXT}:2.0")
    assert steps(scan(repository, "Reports", old_user, text)) == [f"use {TEXT}:1.0 in place of 2.0"]
    unseen = repository.new["report/Report.class"].replace(b"report/Report", b"unseen/Report")
    repository.add("net.unseen:unseen", "1", {"unseen/Report.class": unseen}, dependencies(f"{TEXT}:2.0"))
    assert steps(scan(repository, "Reports", old_user, text, *on_disk("net.unseen:unseen:1"))) is None


@pytest.mark.parametrize(("version", "is_excluded"), [("1.0", False), ("3.0", True)])
def test_a_jar_that_leaves_with_the_old_version_of_its_dependent_is_not_excluded(home, version, is_excluded):
    local = home / ".m2/repository"
    for each, body in {"1.0": "", "3.0": dependencies(f"{CORE}:1.5.2")}.items():
        write(local / f"org/text/text/{each}/text-{each}.pom", pom(TEXT, body, each))
    text, core = f"{TEXT}:2.0", f"{CORE}:1.5.2"
    build = Build("maven", "app", (Dependency("app", text), Dependency(text, core)))
    scanned = Scanned(flat([], build=build), None, Published(str(local)))
    removal = Change(action="remove", artifact=CORE)
    changes = [Change(action="set-version", artifact=TEXT, old="2.0", new=version), removal]
    assert _leaves_anyway(removal, changes, scanned) != is_excluded
    assert not _leaves_anyway(removal, [removal], scanned)


def test_an_upgraded_part_of_a_release_goes_on_with_the_rest():
    def upgrade(artifact, new):
        return Change(action="set-version", artifact=artifact, old="1.4.1", new=new, classpaths=("app",))

    earlier = upgrade(EXTRA, "1.5.2"), upgrade(TEXT, "1.5.2")
    assert _following(earlier, (upgrade(CORE, "1.6.0"),)) == (upgrade(EXTRA, "1.6.0"), upgrade(TEXT, "1.5.2"))
