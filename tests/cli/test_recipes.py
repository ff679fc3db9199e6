"""The recipes of docs/ci.md, as they stand there."""

import json
import re
from pathlib import Path

from tests.cli.running import CPSCAN, ROOT, blocks, process
from tests.support.tools import program

QUICK = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
PAGE = "docs/ci.md"
RIVALS = "com.google.collections:google-collections:1.0", "com.google.guava:guava:11.0.1"
REPORTED = "error[shadowed-class]: google-collections-1.0.jar hides"


def write_pom(coordinates):
    def named(coordinate):
        return "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>".format(*coordinate.split(":"))

    dependencies = "\n".join(f"<dependency>{named(coordinate)}</dependency>" for coordinate in coordinates)
    Path("pom.xml").write_text(
        f"<project><modelVersion>4.0.0</modelVersion>{named('org.example:shop:1')}<dependencies>\n{dependencies}\n"
        f"</dependencies><build><plugins>{blocks(PAGE, 'xml')[0]}</plugins></build></project>"
    )


def test_maven_verify():
    verify = program("mvn"), "-B", "-q", "verify"
    write_pom(RIVALS)
    Path("cpscan.toml").write_text('[[ban]]\nartifact = "google-collections"\nreason = "use Guava"')
    failed = process(*verify, **QUICK)
    assert (failed.status, REPORTED in failed.out) == (1, True), failed
    assert "declared  pom.xml:2\n" in failed.out
    banned, *_ = process(*CPSCAN, "scan", "--rule", "banned", "--format", "gitlab", **QUICK).json()
    assert banned["location"] == {"path": "pom.xml", "lines": {"begin": 2}}
    write_pom(RIVALS[1:])
    passed = process(*verify, **QUICK)
    assert (passed.status, "PASSED" in passed.out) == (0, True), passed


def test_gradle_check():
    """The example's jars stand in for dependencies, so that Gradle needs no repository."""
    Path("settings.gradle").write_text("rootProject.name = 'shop'")
    jars = ", ".join(f"'{jar.as_posix()}'" for jar in sorted((ROOT / "docs/example/lib").glob("text*.jar")))
    Path("build.gradle").write_text(
        f"plugins {{ id 'java' }}\ndependencies {{ implementation files({jars}) }}\n{blocks(PAGE, 'groovy')[0]}"
    )
    failed = process(program("gradle"), "-q", "check", GRADLE_OPTS="-Dorg.gradle.daemon=false", **QUICK)
    assert (failed.status, "error[shadowed-class]: text-utils-1.0.jar hides" in failed.out) == (1, True), failed


def scan_line(recipe):
    return re.search(r"(?m)^ *- (?:run: )?(cpscan scan .*)", recipe)[1]


def test_github_actions(example):
    recipe = blocks(PAGE, "yaml")[0]
    outcome = process("sh", "-c", scan_line(recipe), CLASSPATH="app.jar", GITHUB_STEP_SUMMARY="summary")
    assert (outcome.status, outcome.out.startswith("::error file=lib/")) == (1, True)
    assert json.loads(Path(re.search(r"sarif_file: ([\w.]+)", recipe)[1]).read_text())["runs"][0]["results"]
    assert Path("summary").read_text().startswith("### cpscan: failed")


def test_gitlab_ci(example):
    recipe = blocks(PAGE, "yaml")[1]
    assert process("sh", "-c", scan_line(recipe), CLASSPATH="app.jar").status == 1
    artifacts = re.findall(r"cpscan\.\w+", recipe.partition("artifacts:")[2])
    assert [Path(name).read_text()[:5] for name in artifacts] == ["<!DOC", "[\n  {", "<?xml"]
