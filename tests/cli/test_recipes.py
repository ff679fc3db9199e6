"""The recipes of docs/ci.md, as they stand there."""

import re
from pathlib import Path

from tests.cli.running import blocks, process
from tests.inputs.making import write
from tests.inputs.real_builds import OLD_CODEC, PLUGINS
from tests.shading.projects import BOTH_FORMATS, crash, write_libraries, write_main
from tests.shading.test_gradle_shadow import FORMATS, MEND_SERVICES
from tests.support.tools import program

QUICK = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
PAGE = "docs/ci.md"
RIVALS = "com.google.collections:google-collections:1.0", "com.google.guava:guava:11.0.1"
CODECS_HEX = "org.apache.commons.codec.binary.Hex"
REPORTED = "error[shadowed-class]: guava-11.0.1.jar hides"


def named(coordinate):
    return "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>".format(*coordinate.split(":"))


def dependencies(*declarations):
    return "<dependencies>" + "".join(f"<dependency>{x}</dependency>" for x in declarations) + "</dependencies>"


def test_maven_verify_has_the_options_of_the_running_build():
    """The sibling's version comes from -D, and it needs a `provided` jar that the application does not have."""
    parent = f"<project><modelVersion>4.0.0</modelVersion><parent>{named('org.example:all:${revision}')}</parent>"
    write(
        "pom.xml",
        f"<project><modelVersion>4.0.0</modelVersion>{named('org.example:all:${revision}')}<packaging>pom</packaging>"
        "<modules><module>core</module><module>shop</module></modules>"
        f"{PLUGINS.replace('<properties>', '<properties><revision>1</revision>')}</project>",
    )
    provided = dependencies(f"{named(OLD_CODEC)}<scope>provided</scope>")
    write("core/pom.xml", f"{parent}<artifactId>core</artifactId>{provided}</project>")
    write("core/src/main/java/Hex.java", "class Hex extends org.apache.commons.codec.binary.Hex {}")
    write("shop/src/main/java/Shop.java", "class Shop {}")
    write(
        "shop/pom.xml",
        f"{parent}<artifactId>shop</artifactId><profiles><profile><id>old</id>\n"
        f"{dependencies(named(RIVALS[0]))}\n</profile></profiles>"
        f"{dependencies(named('org.example:core:${revision}'), named(RIVALS[1]))}"
        f"<build><plugins>{blocks(PAGE, 'xml')[0]}</plugins></build></project>",
    )
    verify = program("mvn"), "-B", "-q", "verify", "-Drevision=2"
    failed = process(*verify, "-Pold", **QUICK)
    assert (failed.status, REPORTED in failed.out) == (1, True), failed
    assert "shop -> google-collections:1.0" in failed.out
    assert "cpscan: running" not in failed.out + failed.err
    passed = process(*verify, **QUICK)
    assert (passed.status, "PASSED" in passed.out) == (0, True), passed


def test_gradle_check_judges_what_the_running_build_ships():
    """A project for each DSL, and one that Shadow merges. With -Pold, each has a fault."""
    assert process("sh", "-ec", blocks(PAGE, "text")[0]).status == 0
    write("settings.gradle", "include 'groovy', 'kotlin', 'text', 'csv', 'json', 'hex', 'merged'; includeBuild 'other'")
    write(
        "build.gradle",
        """buildscript {
            repositories { mavenCentral() }
            dependencies { classpath 'com.gradleup.shadow:shadow-gradle-plugin:9.2.2' }
        }
        subprojects {
            apply plugin: 'java-library'
            repositories { mavenCentral() }
        }""",
    )
    # Own code, a sibling and an included build each need a `compileOnly` jar.
    for name in ("groovy", "kotlin", "hex", "other"):
        write(f"{name}/src/main/java/{name}/Hex.java", f"package {name}; class Hex extends {CODECS_HEX} {{}}")
    needs_codec = f"dependencies {{ compileOnly '{OLD_CODEC}' }}"
    write("hex/build.gradle", needs_codec)
    write("other/settings.gradle", "")
    write("other/build.gradle", f"apply plugin: 'java'; group = 'demo'; repositories.mavenCentral(); {needs_codec}")
    for language, script in (("groovy", "build.gradle"), ("kotlin", "build.gradle.kts")):
        write(
            f"{language}/{script}",
            f"""plugins {{ id("java") }}
            dependencies {{
                implementation(project(":hex"))
                implementation("demo:other:1")
                implementation("{RIVALS[1]}")
                compileOnly("{OLD_CODEC}")
                if (project.hasProperty("old")) implementation("{RIVALS[0]}")
            }}
            {blocks(PAGE, language)[0]}""",
        )
    write_libraries(Path())
    for name in ("csv", "json"):
        write(f"{name}/build.gradle", "dependencies { api project(':text') }")
    write_main(Path("merged"), BOTH_FORMATS)
    write(
        "merged/build.gradle",
        f"""{blocks(PAGE, "groovy")[0]}
        apply plugin: 'com.gradleup.shadow'
        dependencies {{ {FORMATS} }}
        if (!project.hasProperty('old')) {{ {MEND_SERVICES} }}
        tasks.named('cpscan') {{ args '--output', 'json=merged.json' }}""",
    )
    merged = "merged/build/libs/merged-all.jar"
    check = program("gradle"), "-q", "--no-daemon", "--configuration-cache", "--continue", "check"
    failed = process(*check, "-Pold", **QUICK)
    assert (failed.status, failed.out.count(REPORTED), failed.out.count("PASSED")) == (1, 2, 0), failed
    assert "formats: 1" in crash(merged)
    assert "loses 1 provider of text.Format: json.Provider" in Path("merged.json").read_text()
    assert "groovy/build.gradle:" in failed.out
    assert "kotlin/build.gradle.kts:" in failed.out
    assert "cpscan: running" not in failed.err
    passed = process(*check, **QUICK)
    assert (passed.status, passed.out.count("PASSED"), crash(merged)) == (0, 3, ""), passed


def scan_line(recipe):
    return re.search(r"(?m)^ *- (cpscan scan .*)", recipe)[1]


def test_gitlab_ci(example):
    recipe = blocks(PAGE, "yaml")[1]
    assert process("sh", "-c", scan_line(recipe), CLASSPATH="app.jar").status == 1
    artifacts = re.findall(r"cpscan\.\w+", recipe.partition("artifacts:")[2])
    assert [Path(name).read_text()[:5] for name in artifacts] == ["<!DOC", "[\n  {", "<?xml"]
