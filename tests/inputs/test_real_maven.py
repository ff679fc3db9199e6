"""Real Maven, on projects with published dependencies. Its own classpath is the answer."""

import json
import os
import re
from pathlib import Path

import pytest

from tests.inputs.making import cpscan, cpscan_json, dependencies, launch, pom, write
from tests.inputs.real_builds import (
    BRINGS_GUAVA,
    BRINGS_SISU_GUAVA,
    HTTP_CLIENT,
    OLD_CODEC,
    PARENT,
    PLUGINS,
    QUICK_JVM,
    SERVLET,
    SERVLET_API,
    errors,
    files_under,
    paths_by_module,
    run,
)
from tests.support.published import DEPENDENCY_PLUGIN
from tests.support.tools import program


@pytest.fixture
def mvn(monkeypatch):
    monkeypatch.setenv("MAVEN_OPTS", f"{os.environ.get('MAVEN_OPTS', '')} {QUICK_JVM}")
    return lambda *arguments: run(program("mvn"), "-B", *arguments)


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
    (gap,) = launch("app").gaps
    assert (gap.kind, gap.entries) == ("not-built", (f"{work}/app/target/classes", f"{work}/core/target/classes"))
    assert files_under(work) == before

    goals = [f"{DEPENDENCY_PLUGIN}:tree", f"{DEPENDENCY_PLUGIN}:build-classpath"]
    log = mvn("compile", *goals, "-DincludeScope=runtime", "-Dmdep.outputFile=target/cp.txt")
    truth = {"demo:parent": []} | {
        f"demo:{name}": [str(work / name / "target/classes"), *Path(name, "target/cp.txt").read_text().split(":")]
        for name in ("core", "app")
    }
    assert paths_by_module(cpscan_json("tree", cwd="app")) == {"demo:app": truth["demo:app"]}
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


@pytest.mark.parametrize(("build_file", "wrapper"), [("pom.xml", "mvnw"), ("build.gradle.kts", "gradlew")])
def test_wrapper_goes_first_and_gets_the_extra_arguments(build_file, wrapper):
    write(build_file, pom("demo:shop"))
    write(wrapper, 'echo "the wrapper got $*"; exit 1')
    result = cpscan("scan", "--", "--offline", "-Pfast")
    assert result.returncode == 2
    assert re.search(rf"running sh \S*{wrapper} --offline -Pfast to resolve dependencies\n", result.stderr)
    assert re.search("the wrapper got .*--offline -Pfast", result.stderr)
