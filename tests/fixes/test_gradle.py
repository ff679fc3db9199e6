"""`cpscan fix` with real Gradle. A JVM judges the edited project."""

from pathlib import Path

import pytest

import cpscan
from tests.fixes.shop import BOM, CORE, EXTRA, REPORT, TEXT, runs
from tests.inputs.making import write
from tests.inputs.test_real_gradle import gradle  # noqa: F401

pytestmark = pytest.mark.usefixtures("gradle")


@pytest.fixture
def project(repository):
    def make(main, files):
        source = f"dependencyResolutionManagement {{ repositories {{ maven {{ url = '{repository.url}' }} }} }}"
        write("settings.gradle", f"{source}\nrootProject.name = 'shop'\ninclude 'app', 'core'")
        for name, text in ({"core/build.gradle": "plugins { id 'java-library' }"} | files).items():
            write(name, text)
        repository.build(main, "app/build/classes/java/main")

    return make


def test_a_catalogs_version_with_the_kotlin_dsl(project):
    catalog = (
        '[versions]\r\n# report = "0.9"\r\nreport = "1.0" # in use\r\n\r\n[libraries]\r\n'
        f'report = {{ module = "{REPORT}", version.ref = "report" }}\r\ntext = "{TEXT}:2.0"\r\n'
    )
    script = "plugins { java }\ndependencies {\n    implementation(libs.report)\n    implementation(libs.text)\n}\n"
    project("Reports", {"gradle/libs.versions.toml": catalog, "app/build.gradle.kts": script})
    plan = cpscan.fix(write=True).plan
    assert (plan.resolved_by, plan.steps[0].location.line) == ("Gradle", 3)
    assert Path("gradle/libs.versions.toml").read_bytes().decode() == catalog.replace('"1.0"', '"2.1"')
    assert runs("Reports", "--project", "app")


def test_a_siblings_bom_follows_a_kept_version_through_gradle_properties(project):
    core = f"""plugins {{ id 'java-library' }}\ndependencies {{ api platform("{BOM}:$jsonVersion"), '{EXTRA}' }}"""
    app = f"plugins {{ id 'java' }}\ndependencies {{ implementation project(':core'), '{CORE}:1.5.2' }}"
    project("Json", {"core/build.gradle": core, "app/build.gradle": app, "gradle.properties": "jsonVersion=1.4.1\n"})
    assert [Path(file).name for file in cpscan.fix(keep=[CORE], write=True).written] == ["gradle.properties"]
    assert Path("gradle.properties").read_text() == "jsonVersion=1.5.2\n"
    assert runs("Json", "--project", "app")


def test_a_computed_version_gets_a_snippet_and_no_edit(project):
    script = f"plugins {{ id 'java' }}\ndependencies {{ implementation '{REPORT}:1.' + 0, '{TEXT}:2.0' }}\n"
    project("Reports", {"app/build.gradle": script})
    result = cpscan.fix(keep=[TEXT], write=True)
    assert result.by_hand and (result.written, Path("app/build.gradle").read_text()) == ((), script)
    write("app/build.gradle", script + result.plan.steps[0].snippet)
    assert runs("Reports", "--project", "app")
