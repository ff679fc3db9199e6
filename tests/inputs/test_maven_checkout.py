"""A saved Maven report beside its project: own code, siblings, gaps and the JDK."""

import os

import pytest

from cpscan.model.errors import InputError
from tests.inputs.making import install, jar, launch, launches, loader, pom, shown, write

APP = "g:app:jar:1.0\n\\- g:lib:jar:1:compile\n"
REACTOR = "g:core:jar:1.0\ng:app:jar:1.0\n\\- g:core:jar:1.0:compile\n"


@pytest.fixture(autouse=True)
def repository(home):
    install(home / ".m2/repository", "g:lib:1")
    return home / ".m2/repository"


def kinds(found):
    return [gap.kind for gap in found.gaps]


def write_reactor(core_body=""):
    write("pom.xml", pom("g:all", "<modules><module>core</module><module>app</module></modules>"))
    write("core/pom.xml", pom("g:core", core_body))
    write("app/pom.xml", pom("g:app"))
    write("core/src/main/java/Core.java")
    write("app/target/classes/Main.class")
    return write("tree.txt", REACTOR)


def with_plugin(name, goal, settings=""):
    execution = f"<execution><goals><goal>{goal}</goal></goals><configuration>{settings}</configuration></execution>"
    plugin = f"<plugin><artifactId>{name}</artifactId><executions>{execution}</executions></plugin>"
    return f"<build><plugins>{plugin}</plugins></build>"


def test_report_with_no_own_code_has_no_blocking_gap():
    report = write("tree.txt", APP)
    assert kinds(launch(report)) == []
    write("pom.xml", pom("g:app"))
    write("src/main/resources/Template.java")
    assert kinds(launch(report)) == []
    write("src/main/java/Main.java")
    (gap,) = launch(report).gaps
    assert gap.kind == "incomplete-report" and "only its libraries were checked" in gap.message


def test_report_of_a_project_that_is_built_in_part(repository):
    report = write_reactor()
    assert [kinds(x) for x in launches(report)] == [["not-built"], ["not-built"]]
    installed = install(repository, "g:core:1.0")
    app = launch(report, project="app")
    assert (shown(app)[1], kinds(app)) == (str(installed), ["installed-sibling"])


@pytest.mark.parametrize(
    ("body", "source"),
    [
        (with_plugin("kotlin-maven-plugin", "compile"), "src/main/kotlin/Core.kt"),
        (with_plugin("build-helper-maven-plugin", "add-source", "<sources><s>a</s><s>b</s></sources>"), "b/Core.java"),
    ],
)
def test_sources_in_a_folder_that_a_plugin_adds(body, source):
    report = write_reactor(body)
    os.renames("core/src/main/java/Core.java", f"core/{source}")
    assert kinds(launch(report, project="core")) == ["not-built"]


@pytest.mark.parametrize("in_a_reactor", [False, True])
def test_module_that_a_profile_renames_is_unmatched(in_a_reactor):
    write_reactor()
    renamed = pom("g:${name}", "<properties><name>app</name></properties>")
    write("app/pom.xml" if in_a_reactor else "pom.xml", renamed)
    report = write("tree.txt", "g:core:jar:1.0\n" * in_a_reactor + APP.replace("g:app", "g:shop"))
    (gap,) = launch(report, project="shop").gaps
    assert gap.kind == "unmatched-module" and "run `cpscan scan`" in gap.message


def test_sibling_is_its_jar_while_packaging_changes_its_classes():
    report = write_reactor()
    compiled = write("core/target/classes/Core.class")

    def sibling():
        element = loader(launch(report, project="app")).path[1]
        return os.path.basename(element.path), element.own

    jar("core/target/core-1.0.jar", {"Core.class": ""})
    assert sibling() == ("classes", True)
    packed = jar("core/target/core-1.0.jar", {"Core.class": "", "bundled/Library.class": ""})
    assert sibling() == ("core-1.0.jar", False)
    os.utime(compiled, (packed.stat().st_mtime + 5,) * 2)
    assert sibling() == ("classes", True)


@pytest.mark.parametrize(
    ("name", "goal", "settings", "expected"),
    [
        ("maven-shade-plugin", "shade", "", ["not-built"]),
        ("maven-shade-plugin", "shade", "<shadedArtifactAttached>true</shadedArtifactAttached>", []),
        ("maven-assembly-plugin", "single", "<formats><format>jar</format></formats>", []),
        (
            "maven-assembly-plugin",
            "single",
            "<formats><format>jar</format></formats><appendAssemblyId>false</appendAssemblyId>",
            ["not-built"],
        ),
    ],
)
def test_sibling_whose_jar_is_replaced_must_be_packaged(name, goal, settings, expected):
    report = write_reactor(with_plugin(name, goal, settings))
    write("core/target/classes/Core.class")
    assert kinds(launch(report, project="app")) == expected


def test_zip_of_a_sibling_does_not_bring_its_classes():
    report = write_reactor()
    write("core/target/classes/Core.class")
    write(report, REACTOR.replace("core:jar:1.0:compile", "core:zip:bin:1.0:compile"))
    assert shown(launch(report, project="app")) == ["app/target/classes"]


@pytest.mark.parametrize(("scope", "count"), [("optional", 1), ("Runtime", 1), ("compile-only", 0), ("test-only", 0)])
def test_unusual_scope(scope, count):
    assert len(shown(launch(write("tree.txt", "[INFO] " + APP.replace("compile", scope))))) == count


def test_line_cut_within_its_scope_is_refused():
    with pytest.raises(InputError, match="cut short"):
        launch(write("tree.txt", "[INFO] " + APP.replace("compile", "prov")))


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("<version>11</version>", "jdk11"),
        ("<version>[11,)</version><vendor>Zulu</vendor>", "jdk17"),
        ("<version>(11,18)</version>", "jdk17"),
    ],
)
def test_toolchain_with_a_variable_in_its_home(wanted, expected, home, work, monkeypatch):
    def toolchain(release, vendor):
        os.mkdir(f"jdk{release}")
        provides = f"<provides><version>{release}</version><vendor>{vendor}</vendor></provides>"
        configuration = f"<configuration><jdkHome>${{env.JDKS}}/jdk{release}</jdkHome></configuration>"
        return f"<toolchain><type>jdk</type>{provides}{configuration}</toolchain>"

    monkeypatch.setenv("JDKS", str(work))
    write(home / ".m2/toolchains.xml", f"<toolchains>{toolchain(11, 'temurin')}{toolchain(17, 'zulu')}</toolchains>")
    settings = f"<toolchains><jdk>{wanted}</jdk></toolchains>"
    write("pom.xml", pom("g:app", with_plugin("maven-toolchains-plugin", "toolchain", settings)))
    assert launch(write("tree.txt", APP)).java_home == str(work / expected)


@pytest.mark.parametrize(
    ("properties", "configuration", "expected"),
    [
        ("", "", None),
        ("<maven.compiler.target>1.8</maven.compiler.target>", "", 8),
        ("<maven.compiler.release>11</maven.compiler.release>", "<target>8</target>", 11),
        ("<maven.compiler.release>11</maven.compiler.release><java>17</java>", "<release>${java}</release>", 17),
    ],
)
def test_declared_release(properties, configuration, expected):
    compiler = f"<artifactId>maven-compiler-plugin</artifactId><configuration>{configuration}</configuration>"
    body = f"<properties>{properties}</properties><build><plugins><plugin>{compiler}</plugin></plugins></build>"
    write("pom.xml", pom("g:app", body))
    assert launch(write("tree.txt", APP)).declared_release == expected
