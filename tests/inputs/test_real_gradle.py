"""Real Gradle, on projects with published dependencies. Its own classpath is the answer."""

from pathlib import Path

import pytest

from tests.inputs.making import cpscan, cpscan_json, write
from tests.inputs.real_builds import (
    BRINGS_GUAVA,
    BRINGS_SISU_GUAVA,
    HTTP_CLIENT,
    QUICK_JVM,
    SERVLET,
    SERVLET_API,
    errors,
    paths_by_module,
    run,
)
from tests.support.published import CACHE
from tests.support.tools import program


@pytest.fixture
def gradle(monkeypatch, tmp_path):
    """The test has a daemon of its own, which it stops."""
    command = program("gradle")
    monkeypatch.setenv("GRADLE_USER_HOME", str(CACHE / "gradle"))
    options = f'-Dorg.gradle.daemon.registry.base={tmp_path / "daemons"} "-Dorg.gradle.jvmargs={QUICK_JVM}"'
    monkeypatch.setenv("GRADLE_OPTS", options)
    yield lambda *arguments: run(command, *arguments)
    run(command, "--stop")


def test_gradle_build_by_folder_and_piped(gradle, work):
    write("settings.gradle", "rootProject.name = 'demo'\ninclude 'core', 'app'")
    write(
        "build.gradle",
        """subprojects {
            apply plugin: 'java-library'
            repositories { mavenCentral() }
            tasks.register('truth') {
                def files = sourceSets.main.runtimeClasspath
                def target = file('truth.txt')
                dependsOn files
                doLast { target.text = files.findAll { it.exists() }.join(':') }
            }
        }""",
    )
    write("core/build.gradle", f"dependencies {{ api '{HTTP_CLIENT}'; compileOnly '{SERVLET_API}' }}")
    script = write(
        "app/build.gradle",
        f"""dependencies {{
            implementation platform('com.fasterxml.jackson:jackson-bom:2.15.2')
            implementation 'com.fasterxml.jackson.core:jackson-databind'
            implementation project(':core')
            implementation '{BRINGS_GUAVA}'
            implementation '{BRINGS_SISU_GUAVA}'
        }}\n""",
    )
    write("core/src/main/java/core/Page.java", SERVLET)
    write("app/src/main/java/app/Main.java", "package app; public class Main { Object page = core.Page.class; }")
    log = gradle("truth", ":core:dependencies", ":app:dependencies")
    truth = {f":{name}": Path(name, "truth.txt").read_text().split(":") for name in ("core", "app")}

    piped = paths_by_module(cpscan_json("tree", "-", stdin=log))
    assert piped[":core"] == truth[":core"]
    assert sorted(piped[":app"]) == sorted(truth[":app"])  # with a platform, the order is an estimate
    scanned = cpscan_json("scan")
    assert paths_by_module(scanned) == truth

    (finding,) = errors(scanned)
    write(script, script.read_text() + finding["snippet"])
    assert cpscan("scan").returncode == 0

    write(script, "dependencies { implementation files('absent.jar'); implementation project(':core') }")
    write("core/build.gradle", "repositories.clear()\ndependencies { api 'demo:absent:1.0' }")
    refused = cpscan("scan", "--project", "core")
    assert refused.returncode == 2 and "demo:absent:1.0" in refused.stderr
