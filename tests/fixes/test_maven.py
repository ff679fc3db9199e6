"""`cpscan fix` with real Maven. A JVM judges the edited project."""

import os
import subprocess
import zipfile
from pathlib import Path

import pytest

import cpscan
from tests.fixes.shop import BOM, CORE, EXTRA, REPORT, TEXT, managed, runs
from tests.inputs import making
from tests.inputs.making import dependencies, pom, write
from tests.inputs.real_builds import PARENT, files_under
from tests.support.published import artifact
from tests.support.tools import program


@pytest.fixture
def project(repository, work):
    """Writes a built project that has a local repository of its own, with nothing in it."""
    program("mvn")
    write(".mvn/maven.config", f"-Dmaven.repo.local={work.parent}/local")
    # In Central's place, so that nothing is asked of the network.
    source = f"<repositories><repository><id>central</id><url>{repository.url}</url></repository></repositories>"

    def make(main, body, module="."):
        repository.build(main, f"{module}/target/classes")
        return write("pom.xml", pom("demo:parent", f"{body}\n{source}"))

    return make


def test_the_nearest_release_of_the_user_that_is_final_and_runs_on_this_java(project, work):
    file = project("Reports", dependencies(f"{REPORT}:1.0", f"{TEXT}:2.0"))
    before, untouched = file.read_text(), files_under(work)
    shown = making.cpscan("fix")
    assert (shown.returncode, files_under(work)) == (0, untouched)
    assert f"change {REPORT} from 1.0 to 2.1  (pom.xml:5)" in shown.stdout
    assert "Maven resolved it: clears 1 finding, adds none" in shown.stdout and "trying: change" in shown.stderr
    subprocess.run([program("git"), "apply"], input=shown.stdout, text=True, check=True)
    assert file.read_text() == before.replace("report</artifactId><version>1.0", "report</artifactId><version>2.1")
    assert runs("Reports")
    assert "NOTHING TO FIX" in making.cpscan("fix", "--write").stdout


def test_own_code_must_still_link(project):
    file = project("Pads", dependencies(f"{REPORT}:2.1", f"{TEXT}:1.0"))
    result = cpscan.fix(write=True)
    assert [(x.artifact, x.new) for x in result.plan.changes] == [(REPORT, "1.2")]
    assert result.written == (str(file),) and runs("Pads")


def test_with_no_plan_it_says_what_it_tried_and_writes_nothing(project, work):
    project("Pads", dependencies(f"{REPORT}:2.1", f"{TEXT}:1.0"))
    untouched = files_under(work)
    result = making.cpscan("fix", "--write", "--keep", REPORT)
    assert (result.returncode, files_under(work)) == (1, untouched)
    assert "tried     text 1.0 -> 2.0\nbut       NoSuchMethodError: 'java.lang.String text.Text.pad(" in result.stdout
    assert f"--keep holds {REPORT}" in result.stdout


def test_offline_fetches_nothing(project, work):
    project("Reports", dependencies(f"{REPORT}:1.0", f"{TEXT}:2.0"))
    cpscan.scan()
    on_disk = files_under(work.parent / "local")
    assert not cpscan.fix(offline=True, keep=[TEXT])
    assert files_under(work.parent / "local").keys() == on_disk.keys()


def test_a_family_follows_a_kept_version_through_the_parents_property(project):
    parent = "<parent><groupId>io.frame</groupId><artifactId>frame-parent</artifactId><version>7.0</version></parent>"
    file = project("Json", parent + dependencies(EXTRA, f"{CORE}:1.5.2"))
    (step,) = cpscan.fix(keep=[CORE], write=True).plan.steps
    assert step.text == "set the parent's property json.version to 1.5.2"
    assert "<json.version>1.5.2</json.version>" in file.read_text() and runs("Json")


def test_a_stale_pin_is_deleted_from_the_parent_of_all_modules(project):
    modules = "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>"
    pin = f"{CORE}:1.4.1"
    file = project("Json", f"{modules}\n{managed(pin, f'{BOM}:1.5.2:import')}", "app")
    write("core/pom.xml", pom("demo:core", PARENT + dependencies(EXTRA)))
    write("app/pom.xml", pom("demo:app", PARENT + dependencies("demo:core:1.0")))
    Path("core/target/classes").mkdir(parents=True)
    before = file.read_text()
    assert cpscan.fix("app", write=True).written == (str(file),)
    assert file.read_text() == before.replace(dependencies(pin).split("\n")[1] + "\n", "")
    assert runs("Json", "--project", "app")


def test_bare_jars_get_a_plan_and_no_edit(repository, work):
    mirror = f"<mirror><id>own</id><mirrorOf>*</mirrorOf><url>{repository.url}</url></mirror>"
    write("settings.xml", f"<settings><mirrors>{mirror}</mirrors></settings>")
    repository.build("Reports", "classes")
    for module, version in ((REPORT, "1.0"), (TEXT, "2.0")):
        file, (group, artifact) = repository.jar(module, version), module.split(":")
        copy = write(f"lib/{file.name}", file.read_bytes())
        with zipfile.ZipFile(copy, "a") as archive:
            archive.writestr(f"META-INF/maven/{group}/{artifact}/pom.properties", f"version={version}")
    (work.parent / "local").mkdir()
    untouched = files_under(work)
    options = "--write", "--maven-repo", work.parent / "local", "--build-arg=-ssettings.xml"
    result = making.cpscan_json("fix", "classes", "lib", *options)
    assert [step["text"] for step in result["plan"]["steps"]] == [f"use {REPORT}:2.1 in place of 1.0"]
    assert (result["written"], result["diff"], files_under(work)) == ([], "", untouched)


def test_under_spring_boots_bom_the_rest_of_jackson_follows_a_kept_databind():
    databind = "com.fasterxml.jackson.core:jackson-databind"
    boot = managed("org.springframework.boot:spring-boot-dependencies:2.7.18:import")
    write("pom.xml", pom("demo:shop", boot + dependencies(f"{databind}:2.19.1")))
    body = "public static void main(String[] a) { new com.fasterxml.jackson.databind.ObjectMapper(); }"
    source = write("src/main/java/shop/Main.java", f"package shop; public class Main {{ {body} }}")
    jars = os.pathsep.join(
        str(artifact(f"com.fasterxml.jackson.core:jackson-{x}:2.19.1")) for x in ("databind", "core")
    )
    subprocess.run([program("javac"), "-cp", jars, "-d", "target/classes", source], check=True)
    (step,) = cpscan.fix(keep=[databind], write=True).plan.steps
    assert step.text == "import the BOM com.fasterxml.jackson:jackson-bom 2.19.1, ahead of any other"
    assert runs("Main")


def test_a_step_that_a_later_one_makes_needless_is_left_out(project, repository):
    """The newer report brings the newer json-extra, so that needs no pin."""
    for version, classes, needs in (("1", repository.old, "1.4.1"), ("2", repository.new, "1.5.2")):
        report = {"report/Report.class": classes["report/Report.class"]}
        repository.add("net.suite:suite", version, report, dependencies(f"{EXTRA}:{needs}"))
    project("Suites", dependencies("net.suite:suite:1", f"{CORE}:1.5.2", f"{TEXT}:2.0"))
    plan = cpscan.fix(keep=[CORE, TEXT]).plan
    assert [step.text for step in plan.steps] == ["change net.suite:suite from 1 to 2"]


def test_a_pin_below_what_a_jar_needs_is_lifted_though_no_path_to_the_fault_is_seen(project):
    file = project("Reflects", managed(f"{TEXT}:1.0") + dependencies(f"{REPORT}:2.1"))
    assert cpscan.scan(settings=cpscan.Settings(fail_on="warning")).passed and not runs("Reflects")
    assert cpscan.fix(keep=[TEXT]).plan is None
    assert cpscan.fix(write=True).written == (str(file),) and runs("Reflects")


def test_a_family_is_pinned_if_its_bom_lacks_the_kept_version(project, repository):
    for module, name, needs in ((CORE, "json/Core", ()), (EXTRA, "json/extra/Extra", (f"{CORE}:1.3.3",))):
        repository.add(module, "1.3.3", {f"{name}.class": repository.old[f"{name}.class"]}, dependencies(*needs))
    project("Json", managed(f"{BOM}:1.5.2:import") + dependencies(EXTRA, f"{CORE}:1.3.3"))
    assert [step.text for step in cpscan.fix(keep=[CORE], write=True).plan.steps] == [f"pin {EXTRA} to 1.3.3"]
    assert runs("Json")
