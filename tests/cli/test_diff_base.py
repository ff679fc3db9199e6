"""`diff --base`, with real Git, Maven and Gradle."""

import os
import shutil
from pathlib import Path

import pytest

from cpscan.inputs.revision import written_out
from tests.inputs.making import dependencies, pom, write
from tests.inputs.real_builds import OLD_CODEC, PARENT, PLUGINS, QUICK_JVM, files_under, run
from tests.inputs.test_real_gradle import gradle  # noqa: F401
from tests.support.tools import program

# httpclient 4.5.13 calls a constructor of Base64 that commons-codec has since 1.4.
HTTP_CLIENT = "org.apache.httpcomponents:httpclient:4.5.13"
LOGS_IN = """package app; public class Main { Object header() throws Exception {
    return new org.apache.http.impl.auth.BasicScheme().authenticate(null, null, null); } }"""
IDLE = "package app; public class Main { }"


def git(*arguments):
    return run(program("git"), "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments)


def commit():
    git("add", "--all")
    git("commit", "-m", "work")


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    """The current folder. What git and cpscan keep lies outside it."""
    folder = tmp_path / "shop"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("MAVEN_OPTS", f"{os.environ.get('MAVEN_OPTS', '')} {QUICK_JVM}")
    git("init")
    write(".gitignore", "target/\nbuild/\n.gradle/\nlocal.properties\n")
    return folder


@pytest.fixture
def jars(example, tmp_path):
    """A committed application that runs, and beside the checkout the jar that breaks it."""
    shutil.move(tmp_path / "app.jar", ".")
    shutil.move(tmp_path / "lib", ".")
    shutil.move("lib/text-utils-1.0.jar", tmp_path)
    write(".gitattributes", "*.jar export-ignore\n")
    commit()
    return tmp_path / "text-utils-1.0.jar"


@pytest.mark.parametrize("given", ["lib", "lib/*", "--class-path=lib/*", "lib/text-utils-1.0.jar lib/textkit-2.3.jar"])
def test_a_jar_that_the_working_tree_adds(cli, jars, checkout, given):
    shutil.copy(jars, "lib")
    before = files_under(checkout)
    outcome = cli("diff", "--base", "HEAD", *given.split())
    assert files_under(checkout) == before
    assert (outcome.status, outcome.out.splitlines()[0]) == (1, "jar: text-utils-1.0.jar added")
    assert "was not built" not in outcome.out
    commit()
    assert cli("diff", "--base", "HEAD", *given.split()).status == 0
    assert cli("diff", "--base", "HEAD~", *given.split()).status == 1


def test_in_a_hook_the_checkouts_index_stays_as_it_is(cli, jars, checkout, monkeypatch):
    git("rm", "lib/charts-0.9.jar")
    monkeypatch.setenv("GIT_DIR", str(checkout / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(checkout / ".git/index"))
    before = files_under(checkout)
    assert "jar: charts-0.9.jar removed" in cli("diff", "--base", "HEAD", "lib").out
    assert files_under(checkout) == before


def test_a_shallow_clone_and_its_submodule(cli, jars, checkout, tmp_path, monkeypatch):
    git("init", tmp_path / "outer")
    monkeypatch.chdir(tmp_path / "outer")
    local = "-c", "protocol.file.allow=always"
    git(*local, "submodule", "add", checkout, "vendor")
    commit()
    write("README", "two commits")
    commit()
    git(*local, "clone", "--depth=1", "--recurse-submodules", Path.cwd().as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    shutil.copy(jars, "vendor/lib")
    write("notes/README")
    assert "jar: text-utils-1.0.jar added" in cli("diff", "--base", "HEAD", "--class-path", "vendor/lib/*").out
    assert "shallow clone" in cli("diff", "--base", "HEAD~", "--class-path", "vendor/lib/*").err


def test_refusals_name_the_cause(cli, jars, tmp_path, monkeypatch):
    write("target/app.jar", Path("app.jar").read_bytes())
    shutil.copy(jars, "new.jar")
    for arguments, cause in [
        ("--base nowhere lib", "no such revision"),
        ("--base=--output=x lib", "no such revision"),
        ("--base HEAD target/app.jar", "target/app.jar is not kept in Git"),
        ("--base HEAD new.jar", "HEAD has none of the inputs"),
        ("--base HEAD -", "standard input"),
        ("--base HEAD lib --old-release 8", "leave out"),
        (f"--base HEAD {jars}", "needs a Git checkout"),
    ]:
        monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
        outcome = cli("diff", *arguments.split())
        assert (outcome.status, cause in outcome.err) == (2, True), outcome.err


def maven_build(codec, source, version="1.0"):
    modules = "<modules><module>core</module><module>app</module></modules>"
    write("pom.xml", pom("demo:parent", f"<packaging>pom</packaging>{modules}{PLUGINS}"))
    libraries = dependencies(HTTP_CLIENT, f"commons-codec:commons-codec:{codec}")
    write("core/pom.xml", pom("demo:core", PARENT + libraries, version))
    write("app/pom.xml", pom("demo:app", PARENT + dependencies(f"demo:core:{version}"), version))
    write("core/src/main/java/core/Core.java", "package core; public class Core {}")
    write("app/src/main/java/app/Main.java", source)


def compiled_diff(cli, *options):
    run(program("mvn"), "-B", "-q", "compile")
    return cli("diff", "--base", "HEAD", *options)


def test_maven_downgrade_that_breaks_a_library(cli, checkout):
    maven_build("1.11", LOGS_IN)
    commit()
    maven_build("1.3", LOGS_IN, version="1.1")
    assert "mvn compile" in cli("diff", "--base", "HEAD").err
    run(program("mvn"), "-B", "-q", "compile")
    before = files_under(checkout)
    outcome = cli("diff", "--base", "HEAD")
    assert files_under(checkout) == before
    assert [line for line in outcome.out.splitlines() if line.startswith("jar:")] == [
        "jar: commons-codec-1.11.jar -> commons-codec-1.3.jar (a downgrade) in demo:app and demo:core"
    ]
    assert (outcome.status, "error[missing-member]" in outcome.out) == (1, True)
    assert "note: HEAD was not built" in outcome.out


def test_maven_failure_is_new_only_if_the_edit_wrote_the_call(cli):
    maven_build("1.3", IDLE)
    commit()
    write("app/src/main/java/app/Main.java", LOGS_IN)
    assert compiled_diff(cli).status == 1
    commit()
    write("app/src/main/java/app/Main.java", LOGS_IN.replace("Object header()", "int retries; Object header()"))
    assert compiled_diff(cli).status == 0


def test_maven_optional_dependency_whose_guard_is_removed(cli):
    def build(body, optional="true"):
        needs = dependencies(OLD_CODEC).replace("</dependency>", f"<optional>{optional}</optional></dependency>")
        write("pom.xml", pom("demo:lib", needs + PLUGINS))
        write("src/main/java/lib/Api.java", f"package lib; public class Api {{ public void run() {{ {body} }} }}")

    use = "new org.apache.commons.codec.binary.Hex();"
    build(f"try {{ {use} }} catch (NoClassDefFoundError absent) {{ }}")
    commit()
    build(use)
    assert "error[missing-class]" in compiled_diff(cli).out
    commit()
    assert "no new findings; 0 fixed. 0 jars changed" in cli("diff", "--base", "HEAD").out
    build(use, optional="false")
    commit()
    build(use)
    assert cli("diff", "--base", "HEAD").status == 1


def test_maven_release_that_is_raised_past_the_target(cli):
    maven_build("1.11", IDLE)
    commit()
    write("pom.xml", Path("pom.xml").read_text().replace("release>8<", "release>17<"))
    outcome = compiled_diff(cli, "--release", "11")
    assert (outcome.status, "error[class-version]" in outcome.out) == (1, True)


def test_gradle_upgrade_that_the_code_makes_use_of(cli, gradle):  # noqa: F811
    def build(codec, source):
        libraries = f"dependencies {{ api 'commons-codec:commons-codec:{codec}' }}"
        write("core/build.gradle", f"plugins {{ id 'java-library' }}\n{libraries}")
        write("app/src/main/java/app/Main.java", source)

    write("local.properties", "sdk=here")
    settings = """file('local.properties').text
        assert 'git describe --tags'.execute(null, rootDir).text.trim() == 'v1'
        dependencyResolutionManagement { repositories { mavenCentral() } }
        include 'core', 'app'"""
    write("settings.gradle", settings)
    write("core/src/main/java/core/Core.java", "package core; public class Core {}")
    write("app/build.gradle", "plugins { id 'java' }\ndependencies { implementation project(':core') }")
    build("1.3", "package app; public class Main { Object core = new core.Core(); }")
    commit()
    git("tag", "v1")
    uses = "Object core = new core.Core(), codec = new org.apache.commons.codec.binary.Base64(76);"
    build("1.11", f"package app; public class Main {{ {uses} }}")
    gradle("classes")
    outcome = cli("diff", "--base", "v1", "--format", "markdown")
    assert outcome.status == 0, outcome.err
    assert "commons-codec-1.3.jar -&gt; commons-codec-1.11.jar in :app and :core" in outcome.out
    assert "no new findings; 0 fixed. 1 jar changed" in outcome.out


def test_mavens_settings_go_with_the_revision_though_their_whole_folder_is_ignored():
    write(".gitignore", ".mvn/\n")
    write(".mvn/maven.config", "-Pprod\n")
    commit()
    with written_out("HEAD", ".") as revision:
        assert (revision.copy / ".mvn/maven.config").read_text() == "-Pprod\n"
