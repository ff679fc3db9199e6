"""Real Maven and real Gradle, on projects with published dependencies. The tool's own classpath is the answer."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.inputs.making import app_entries, cpscan, cpscan_json, dependencies, pom, write
from tests.support.published import CACHE, DEPENDENCY_PLUGIN
from tests.support.tools import program

# Each brings a jar with com.google.common in it.
BRINGS_GUAVA = "org.reflections:reflections:0.9.9-RC1"
BRINGS_SISU_GUAVA = "org.sonatype.sisu:sisu-guice:3.1.0"
HTTP_CLIENT = "org.apache.httpcomponents:httpclient:4.5.13"
OLD_CODEC = "commons-codec:commons-codec:1.10"
SERVLET_API = "javax.servlet:javax.servlet-api:4.0.1"
PLUGINS = """<properties><maven.compiler.release>8</maven.compiler.release></properties><build><plugins>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.1</version></plugin>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin></plugins></build>"""
PARENT = "<parent><groupId>demo</groupId><artifactId>parent</artifactId><version>1.0</version></parent>"
SERVLET = "package core; public class Page extends javax.servlet.http.HttpServlet {}"
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def paths_by_module(report):
    return {x["name"]: [entry["path"] for entry in app_entries(x)] for x in report["classpaths"]}


def errors(report):
    return [x for classpath in report["classpaths"] for x in classpath["findings"] if x["severity"] == "error"]


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def mvn(monkeypatch):
    monkeypatch.setenv("MAVEN_OPTS", f"{os.environ.get('MAVEN_OPTS', '')} {QUICK_JVM}")
    return lambda *arguments: run(program("mvn"), "-B", *arguments)


@pytest.fixture
def gradle(monkeypatch, tmp_path):
    """The test has a daemon of its own, which it stops."""
    command = program("gradle")
    monkeypatch.setenv("GRADLE_USER_HOME", str(CACHE / "gradle"))
    options = f'-Dorg.gradle.daemon.registry.base={tmp_path / "daemons"} "-Dorg.gradle.jvmargs={QUICK_JVM}"'
    monkeypatch.setenv("GRADLE_OPTS", options)
    yield lambda *arguments: run(command, *arguments)
    run(command, "--stop")


def test_maven_reactor_by_folder_and_piped(mvn, work):
    write(
        "pom.xml",
        pom(
            "demo:parent",
            f"<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>{PLUGINS}",
        ),
    )
    write("core/pom.xml", pom("demo:core", PARENT + dependencies(HTTP_CLIENT, f"{SERVLET_API}:provided")))
    write("app/pom.xml", pom("demo:app", PARENT + dependencies("demo:core:1.0", OLD_CODEC, "junit:junit:4.13.2:test")))
    write("core/src/main/java/core/Page.java", SERVLET)
    write("app/src/main/java/app/Main.java", "package app; public class Main { Object page = core.Page.class; }")
    before = files_under(work)
    never_built = paths_by_module(cpscan_json("tree", cwd="app"))
    assert files_under(work) == before

    goals = [f"{DEPENDENCY_PLUGIN}:tree", f"{DEPENDENCY_PLUGIN}:build-classpath"]
    log = mvn("compile", *goals, "-DincludeScope=runtime", "-Dmdep.outputFile=target/cp.txt")
    truth = {"demo:parent": []} | {
        f"demo:{name}": [str(work / name / "target/classes"), *Path(name, "target/cp.txt").read_text().split(":")]
        for name in ("core", "app")
    }
    assert never_built == {"demo:app": truth["demo:app"]}
    assert paths_by_module(cpscan_json("tree", "-", stdin=log)) == truth
    scanned = cpscan_json("scan")
    assert paths_by_module(scanned) == truth
    assert errors(scanned) == []  # the servlet API is provided


def test_maven_conflict_fails_the_gate_until_the_snippet_is_pasted(mvn):
    write("pom.xml", pom("demo:shop", dependencies(BRINGS_GUAVA, "org.sonatype.sisu:sisu-guava:0.9.9")))
    piped = cpscan("scan", "-", stdin=mvn(f"{DEPENDENCY_PLUGIN}:build-classpath"))
    assert piped.returncode == 1
    assert "sisu-guava-0.9.9.jar" in piped.stdout and "guava-11.0.2.jar" in piped.stdout

    write("pom.xml", pom("demo:shop", dependencies(BRINGS_GUAVA, BRINGS_SISU_GUAVA)))
    result = cpscan("scan", "--format", "json")
    assert result.returncode == 1 and "running" in result.stderr and "mvn" in result.stderr
    (finding,) = [x for x in errors(json.loads(result.stdout)) if x["rule"] == "shadowed-class"]
    artifact = re.search(r"<artifactId>.*</artifactId>", finding["snippet"])[0]
    edited = re.sub(rf"<dependency>.*{artifact}.*", finding["snippet"], Path("pom.xml").read_text())
    write("pom.xml", edited)
    assert cpscan("scan", "-", stdin=mvn(f"{DEPENDENCY_PLUGIN}:build-classpath")).returncode == 0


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


@pytest.mark.parametrize(("build_file", "wrapper"), [("pom.xml", "mvnw"), ("build.gradle.kts", "gradlew")])
def test_wrapper_goes_first_and_gets_the_extra_arguments(build_file, wrapper):
    write(build_file, pom("demo:shop"))
    write(wrapper, 'echo "the wrapper got $*"; exit 1')
    result = cpscan("scan", "--", "--offline", "-Pfast")
    assert result.returncode == 2
    assert re.search(rf"running sh \S*{wrapper} .*\n.*the wrapper got .*--offline -Pfast", result.stderr)
