"""One build of jars that the real Shadow merges. A real JVM runs each."""

import pytest

from tests.inputs.making import cpscan, cpscan_json, write
from tests.inputs.real_builds import QUICK_JVM, run
from tests.shading.projects import (
    BOTH_FORMATS,
    BOTH_SETTINGS,
    CONFIG,
    ENCODES,
    NEW_CODEC,
    PLATFORMS_CODEC,
    crash,
    findings_of,
    write_libraries,
    write_main,
)
from tests.support.published import artifact
from tests.support.tools import program

FORMATS = "implementation project(':csv'), project(':json')"
CODEC = f"implementation '{NEW_CODEC}'"
MEND_SERVICES = """tasks.shadowJar {
    mergeServiceFiles()
    filesMatching("META-INF/services/**") { duplicatesStrategy = DuplicatesStrategy.INCLUDE }
}"""
MEND_SETTINGS = """tasks.shadowJar {
    append("reference.conf")
    filesMatching("reference.conf") { duplicatesStrategy = DuplicatesStrategy.INCLUDE }
}"""
# Gradle's own task, as many builds use it to make an uber-jar.
BY_HAND = """jar {
    duplicatesStrategy = 'include'
    dependsOn configurations.runtimeClasspath
    from { configurations.runtimeClasspath.collect { zipTree(it) } }
}"""
PROJECTS = {
    "plain": (BOTH_FORMATS + BOTH_SETTINGS, f"{FORMATS}, '{CONFIG}'", BY_HAND),
    "excludes-duplicates": (BOTH_FORMATS, FORMATS, "shadowJar { mergeServiceFiles() }"),
    "includes-duplicates": (BOTH_FORMATS, FORMATS, "shadowJar { duplicatesStrategy = 'include' }"),
    "half-mended": (BOTH_FORMATS, FORMATS, MEND_SETTINGS + "\nshadowJar { mergeServiceFiles() }"),
    "mended": (BOTH_FORMATS + BOTH_SETTINGS, f"{FORMATS}, '{CONFIG}'", f"{MEND_SERVICES}\n{MEND_SETTINGS}"),
    "job": (ENCODES, CODEC, ""),
    "relocated-job": (ENCODES, CODEC, "shadowJar { relocate 'org.apache.commons.codec', 'hid.codec' }"),
    "all-relocated-job": (ENCODES, CODEC, "shadowJar { enableAutoRelocation = true }"),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("shadow").resolve()
    write(root / "settings.gradle", f"include {', '.join(map(repr, ['text', 'csv', 'json', *PROJECTS]))}")
    write(root / "gradle.properties", f"org.gradle.daemon=false\norg.gradle.jvmargs={QUICK_JVM}")
    write(
        root / "build.gradle",
        """buildscript {
            repositories { mavenCentral() }
            dependencies { classpath 'com.gradleup.shadow:shadow-gradle-plugin:9.2.2' }
        }
        subprojects {
            apply plugin: 'java-library'
            repositories { mavenCentral() }
            compileJava.options.release = 11
        }""",
    )
    write_libraries(root)
    for name in ("csv", "json"):
        write(root / name / "build.gradle", "dependencies { api project(':text') }")
    for name, (body, needs, more) in PROJECTS.items():
        write_main(root / name, body)
        write(root / name / "build.gradle", f"apply plugin: 'com.gradleup.shadow'\ndependencies {{ {needs} }}\n{more}")
    run(program("gradle"), "-q", "-p", root, "shadowJar", ":plain:jar")
    return root


@pytest.fixture(scope="module")
def report(root):
    return cpscan_json("scan", root, "--no-cache", "--provided", artifact(PLATFORMS_CODEC))


def jar(root, name):
    return root / name / f"build/libs/{name}-all.jar"


@pytest.mark.parametrize(
    ("name", "lost"),
    [("plain", "json"), ("excludes-duplicates", "json"), ("half-mended", "json"), ("includes-duplicates", "csv")],
)
def test_a_lost_provider(root, report, name, lost):
    assert "formats: 1" in crash(jar(root, name))
    (finding,) = [x for x in findings_of(report, name) if "text.Format" in x["classes"]]
    assert finding["message"].endswith(f"text.Format: {lost}.Provider")


def test_the_snippets_mend_it(root, report):
    assert {x["snippet"] for x in findings_of(report, "plain")} == {MEND_SERVICES, MEND_SETTINGS}
    assert (crash(jar(root, "mended")), findings_of(report, "mended")) == ("", [])


def test_classes_that_are_not_relocated_lose_to_the_platforms(root, report):
    assert "NoSuchMethodError" in crash(artifact(PLATFORMS_CODEC), jar(root, "job"))
    assert "NoSuchMethodError" in [x["throws"] for x in findings_of(report, "job")]


@pytest.mark.parametrize("name", ["relocated-job", "all-relocated-job"])
def test_relocated_classes_do_not_clash_with_the_platforms(root, report, name):
    assert (crash(artifact(PLATFORMS_CODEC), jar(root, name)), findings_of(report, name)) == ("", [])


def test_an_uber_jar_with_several_members_of_one_name(root):
    by_hand = root / "plain/build/libs/plain.jar"
    assert "formats: 1" in crash(by_hand)
    output = cpscan("scan", by_hand, "--main", "app.Main").stdout
    assert "error[merged-jar]: plain.jar loses 1 provider of text.Format: csv.Provider" in output
    assert "error[merged-jar]: plain.jar loses all but the last reference.conf" in output
