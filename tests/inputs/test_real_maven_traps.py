"""Builds whose POMs mislead whoever reads them without Maven, or runs a phase. Real Maven 3.8, 3.9 and 4."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest

from cpscan.fixes.advice import Advisor
from cpscan.inputs.builds.maven_project import EXTENSION
from cpscan.model.errors import InputError
from maven_extension.build import members
from tests.inputs.making import cpscan, dependencies, install, launch, launches, loader, pom, shown, write
from tests.inputs.real_builds import (
    HTTP_CLIENT,
    OLD_CODEC,
    PARENT,
    PLUGINS,
    QUICK_JVM,
    SERVLET_API,
    errors,
    files_under,
    run,
)
from tests.support.published import DEPENDENCY_PLUGIN, artifact
from tests.support.tools import jdk, program

MAVEN_4 = "4.0.0-rc-5"
RELOCATION = """<relocations><relocation><pattern>org.yaml</pattern>
<shadedPattern>hidden</shadedPattern></relocation></relocations>"""
ZIP_DESCRIPTOR = """<assembly><id>bin</id><formats><format>zip</format></formats>
<files><file><source>pom.xml</source></file></files></assembly>"""
ZIP_DEPENDENCY = """<dependency><groupId>demo</groupId><artifactId>core</artifactId><version>1.0</version>
<type>zip</type><classifier>bin</classifier></dependency></dependencies>"""
RENAMING_PROFILE = """<properties><app.name>app</app.name></properties><profiles><profile><id>renamed</id>
<properties><app.name>shop</app.name><maven.compiler.release>11</maven.compiler.release></properties>
<build><directory>out</directory></build></profile></profiles>"""


def plugin(coordinate, *goals, phase="", settings=""):
    group, name, version = coordinate.split(":")
    listed = "".join(f"<goal>{goal}</goal>" for goal in goals)
    execution = f"<execution>{phase and f'<phase>{phase}</phase>'}<goals>{listed}</goals></execution>"
    return (
        f"<plugin><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"
        f"<configuration>{settings}</configuration><executions>{execution if goals else ''}</executions></plugin>"
    )


def module(name, body, *plugins):
    return pom(f"demo:{name}", f"{PARENT}{body}<build><plugins>{''.join(plugins)}</plugins></build>")


@pytest.fixture(autouse=True)
def quick_maven(monkeypatch):
    monkeypatch.setenv("MAVEN_OPTS", f"{os.environ.get('MAVEN_OPTS', '')} {QUICK_JVM}")


@pytest.fixture
def use_maven(tmp_path, monkeypatch):
    def put_on_path(version):
        program("mvn")
        with zipfile.ZipFile(artifact(f"org.apache.maven:apache-maven:{version}:zip:bin")) as distribution:
            distribution.extractall(tmp_path)
        scripts = tmp_path / f"apache-maven-{version}/bin"
        (scripts / "mvn").chmod(0o755)
        monkeypatch.setenv("PATH", str(scripts), prepend=os.pathsep)

    return put_on_path


@pytest.fixture(scope="module")
def packaged(tmp_path_factory):
    """A reactor after `mvn package -Prenamed`, which has written its own class path of the application."""
    top = tmp_path_factory.mktemp("reactor").resolve()
    apache = "org.apache.maven.plugins:maven"
    modules = "<modules><module>core</module><module>bundle</module><module>app</module></modules>"
    inactive = "<profiles><profile><id>extras</id><modules><module>idle</module></modules></profile></profiles>"
    write(top / "pom.xml", pom("demo:parent", f"<packaging>pom</packaging>{modules}{inactive}{PLUGINS}"))
    cleans = plugin(f"{apache}-clean-plugin:3.2.0", "clean", phase="initialize")
    zips = plugin(
        f"{apache}-assembly-plugin:3.7.1",
        "single",
        phase="package",
        settings="<descriptors><descriptor>zip.xml</descriptor></descriptors>",
    )
    instruments = plugin("org.jacoco:jacoco-maven-plugin:0.8.12", "instrument", "restore-instrumented-classes")
    shades = plugin(f"{apache}-shade-plugin:3.6.0", "shade", settings=RELOCATION)
    filters = plugin(DEPENDENCY_PLUGIN, settings="<includes>**/*.xsd</includes><outputType>dot</outputType>")
    needs = dependencies("demo:core:1.0", "demo:bundle:1.0", f"{OLD_CODEC}:optional", "junit:junit:4.13.2:test")
    needs = needs.replace("</dependencies>", ZIP_DEPENDENCY)
    write(top / "core/pom.xml", module("core", dependencies(HTTP_CLIENT, f"{SERVLET_API}:provided"), cleans, zips))
    write(top / "core/zip.xml", ZIP_DESCRIPTOR)
    write(top / "bundle/pom.xml", module("bundle", dependencies("org.yaml:snakeyaml:2.0"), shades))
    write(top / "app/pom.xml", module("${app.name}", needs + RENAMING_PROFILE, filters, instruments))
    write(top / "idle/pom.xml", module("idle", dependencies(OLD_CODEC)))
    write(top / "core/src/main/java/Core.java", "public class Core {}")
    write(top / "bundle/src/main/java/Marker.java", "public class Marker {}")
    write(top / "app/src/main/java/Main.java", "public class Main { Object yaml = new hidden.snakeyaml.Yaml(); }")
    report = [f"{DEPENDENCY_PLUGIN}:build-classpath", "-DincludeScope=runtime", "-Dmdep.outputFile=classpath.txt"]
    run(program("mvn"), "-B", "-f", top, "-Prenamed", "package", *report)
    return top


@pytest.mark.parametrize("version", ["on PATH", "3.9.11", MAVEN_4])
def test_scan_gives_mavens_class_path_and_changes_no_file(version, packaged, use_maven):
    if version != "on PATH":
        use_maven(version)
    before = files_under(packaged)
    found = {x.name: x for x in launches(packaged, build_args=("-Prenamed", "clean"))}
    assert files_under(packaged) == before

    assert found.keys() == {"demo:parent", "demo:core", "demo:bundle", "demo:shop"}
    core, *others, zipped = Path(packaged, "app/classpath.txt").read_text().split(os.pathsep)
    assert (Path(core).name, Path(others[-1]).name) == ("core-1.0.jar", "commons-codec-1.10.jar")
    assert zipped.endswith("core-1.0-bin.zip")  # the plugin lists it, and no class path of Maven's has it
    shop = found["demo:shop"]
    assert shown(shop) == [f"{packaged}/app/out/classes", f"{packaged}/core/target/classes", *others]
    assert [Path(x.path).name for x in loader(shop).path if x.own] == ["classes", "classes"]
    assert [x.coordinate.artifact for x in shop.compile_only] == ["javax.servlet-api"]
    assert [(x.target, x.requested) for x in shop.build.dependencies if x.requested] == [(OLD_CODEC, "1.11")]
    assert (shop.declared_release, found["demo:core"].declared_release) == (11, 8)
    assert [x.gaps for x in found.values()] == [()] * 4


def test_relocated_classes_of_a_sibling_link(packaged):
    result = cpscan("scan", packaged, "--project", "shop", "--scope", "test", "--format", "json", "--", "-Prenamed")
    report = json.loads(result.stdout)
    assert [x["name"] for x in report["classpaths"]] == ["demo:shop"]
    assert errors(report) == []


def test_inactive_module_is_a_build_of_its_own(packaged):
    idle = launch(packaged / "idle")
    assert (idle.name, idle.gaps) == ("demo:idle", ())
    assert [Path(path).name for path in shown(idle)] == ["commons-codec-1.10.jar"]


def test_sibling_that_is_not_packaged_and_classes_that_are_stale(packaged, work):
    shutil.copytree(packaged, work, dirs_exist_ok=True)
    os.remove("bundle/target/bundle-1.0.jar")
    os.utime("core/target/classes/Core.class", (0, 0))
    gaps = launch("app", build_args=("-Prenamed",)).gaps
    assert [(gap.kind, gap.entries) for gap in gaps] == [
        ("not-built", (f"{work}/bundle/target/bundle-1.0.jar",)),
        ("stale-classes", (f"{work}/core/target/classes",)),
    ]
    assert "run `mvn package -DskipTests`" in gaps[0].message


def test_maven_4_subprojects_with_inferred_parents(use_maven, work):
    use_maven(MAVEN_4)

    def write_pom(folder, body):
        model = '<project xmlns="http://maven.apache.org/POM/4.1.0"><modelVersion>4.1.0</modelVersion>'
        write(f"{folder}/pom.xml", f"{model}{body}</project>")

    top = "<groupId>demo</groupId><artifactId>all</artifactId><version>1.0</version><packaging>pom</packaging>"
    write(".mvn/maven.config")
    write_pom(".", f"{top}<subprojects><subproject>group</subproject><subproject>app</subproject></subprojects>")
    write_pom("group", "<parent/><artifactId>group</artifactId><packaging>pom</packaging>")  # finds its subprojects
    write_pom("group/core", f"<parent/><artifactId>core</artifactId>{dependencies(OLD_CODEC)}")
    sources = "<build><sources><source><directory>code</directory></source></sources></build>"
    write_pom("app", f"<parent/><artifactId>app</artifactId>{dependencies('demo:core')}{sources}")
    write("group/core/target/classes/Core.class")
    write("app/code/Main.java")
    app = launch("app")
    assert shown(app)[:2] == ["app/target/classes", "group/core/target/classes"]
    assert [(gap.kind, gap.entries) for gap in app.gaps] == [("not-built", (f"{work}/app/target/classes",))]
    assert [x.name for x in launches("group")] == ["demo:core", "demo:group"]

    write("app/target/classes/Main.class")
    from_report = launch(write("tree.txt", "demo:app:jar:1.0\n\\- demo:core:jar:1.0:compile\n"))
    assert shown(from_report) == shown(app)[:2]


def test_module_that_is_left_out_with_pl_is_not_resolved(work):
    write(
        "pom.xml",
        pom("demo:parent", "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>"),
    )
    write("core/pom.xml", pom("demo:core", dependencies("g:absent:1:provided")))
    write("app/pom.xml", pom("demo:app", dependencies("demo:core:1.0")))
    install(work / "repository", "demo:core:1.0", body="")
    app = launch(".", maven_repo="repository", build_args=("-o", "-pl", "app"))
    assert [gap.kind for gap in app.gaps] == ["installed-sibling"]


def test_missing_pom_is_refused_offline_and_quiet(work):
    write("pom.xml", pom("demo:shop", dependencies("g:lonely:1")))
    write("repository/g/lonely/1/lonely-1.jar")
    # With no plugin to fetch, an empty repository does. The user's own extension path stays in use.
    with pytest.raises(InputError, match="the POM of g:lonely:1 is missing"):
        launch(".", maven_repo="repository", build_args=("-o", "-q", f"-Dmaven.ext.class.path={work}"))


def test_broken_settings_are_named_and_not_quoted():
    write("pom.xml", pom("demo:shop"))
    write("settings.xml", "<settings><servers><server><password>made&upword;x</password></server></servers></settings>")
    with pytest.raises(InputError, match=r"Non-parseable settings \S*settings\.xml") as raised:
        launch(".", build_args=("-s", "settings.xml"))
    assert "upword" not in str(raised.value)


def test_extension_jar_is_built_from_its_sources():
    with zipfile.ZipFile(EXTENSION) as jar:
        kept = {name: jar.read(name) for name in jar.namelist()}
    assert kept == members(str(jdk(17) / "bin/javac")), "run `python -m maven_extension.build` with JDK 17"


def test_module_with_only_generated_sources_is_not_built():
    modules = "<modules><module>grammar</module><module>schemas</module></modules>"
    write("pom.xml", pom("demo:parent", f"<packaging>pom</packaging>{modules}{PLUGINS}"))
    write("grammar/pom.xml", module("grammar", "", plugin("org.antlr:antlr4-maven-plugin:4.13.2", "antlr4")))
    write("schemas/pom.xml", module("schemas", ""))
    for name in ("grammar", "schemas"):
        write(f"{name}/src/main/antlr4/Sum.g4", "grammar Sum; sum: '1+1';")
    kinds = {x.name: [gap.kind for gap in x.gaps] for x in launches(".")}
    assert kinds == {"demo:parent": [], "demo:grammar": ["not-built"], "demo:schemas": []}


def reactor(**modules):
    """Gives the launch of each module, none of which has sources."""
    program("mvn")
    listed = "".join(f"<module>{name}</module>" for name in modules)
    write("pom.xml", pom("demo:parent", f"<packaging>pom</packaging><modules>{listed}</modules>{PLUGINS}"))
    for name, body in modules.items():
        write(f"{name}/pom.xml", module(name, body))
        write(f"{name}/target/classes/{name}.properties")
    return {found.name.removeprefix("demo:"): found for found in launches()}


def test_only_a_war_that_says_nothing_of_its_server_has_an_unknown_one():
    war, library = "<packaging>war</packaging>", dependencies(OLD_CODEC)
    found = reactor(bare=war + library, described=war + dependencies(f"{SERVLET_API}:provided"), plain=library)
    assert [name for name, x in found.items() if x.container_unknown] == ["bare"]


def test_a_sibling_may_use_what_comes_with_its_optional_and_provided_dependencies():
    spring = "org.springframework:spring-{}:5.3.30".format
    needs = dependencies(spring("web"), spring("context") + ":provided", spring("webmvc"))
    needs = needs.replace("</version></dependency>", "</version><optional>true</optional></dependency>")
    app = reactor(core=needs, app=dependencies("demo:core:1.0"))["app"]
    assert {"spring-aop", "spring-beans", "spring-core"} <= {x.coordinate.artifact for x in app.compile_only}


def test_no_exclusion_is_asked_for_twice():
    exclusion = "<exclusions><exclusion><groupId>commons-logging</groupId><artifactId>*</artifactId></exclusion>"
    needs = dependencies("commons-beanutils:commons-beanutils:1.9.4", HTTP_CLIENT)
    app = reactor(app=needs.replace("</dependency>", f"{exclusion}</exclusions></dependency>", 1))["app"]
    behind = Advisor(app).build.declarations("commons-logging:commons-logging:1.2")
    assert [edge.target for edge in behind] == [HTTP_CLIENT]
