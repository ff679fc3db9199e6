"""Real Gradle, on projects with published dependencies. Its own classpath is the answer."""

import os
import shutil
from pathlib import Path

import pytest

from cpscan.formats.archive import Archives
from cpscan.inputs import describe
from cpscan.model.request import Request
from tests.inputs.making import cpscan, cpscan_json, loader, write
from tests.inputs.real_builds import (
    BRINGS_GUAVA,
    BRINGS_SISU_GUAVA,
    HTTP_CLIENT,
    OLD_CODEC,
    QUICK_JVM,
    SERVLET,
    SERVLET_API,
    errors,
    files_under,
    paths_by_module,
    run,
)
from tests.support.published import CACHE
from tests.support.tools import program

SETTINGS = """pluginManagement { repositories { mavenCentral() } }
dependencyResolutionManagement { repositories { mavenCentral() } }
rootProject.name = 'demo'
"""
# Prints what Gradle would run each project's code with, once it has built all of that.
TRUTH = """tasks.register('truth') {
    def files = %s
    def target = file('truth.txt')
    dependsOn files
    doLast { target.text = files.findAll { it.exists() }.join(':') }
}
"""
TRAPS = {
    "settings.gradle": SETTINGS + "include 'app', 'core', 'empty', 'shared'\nincludeBuild 'included'",
    "gradle.properties": "kotlin.compiler.execution.strategy=in-process",
    "included/settings.gradle": "include 'web'",
    "included/web/build.gradle": f"""plugins {{ id 'java-library' }}
        group = 'other'
        repositories {{ mavenCentral() }}
        dependencies {{ compileOnly '{SERVLET_API}' }}""",
    "included/web/src/main/java/core/Page.java": SERVLET,
    "core/build.gradle": f"""plugins {{ id 'java-library' }}
        sourceSets {{ hex }}
        java {{ registerFeature('hex') {{ usingSourceSet(sourceSets.hex) }} }}
        dependencies {{ hexCompileOnly '{OLD_CODEC}' }}""",
    "core/src/main/java/base/Base.java": "package base; public class Base {}",
    "core/src/hex/java/hex/Hex.java": "package hex; public class Hex extends org.apache.commons.codec.binary.Hex {}",
    "empty/build.gradle": "plugins { id 'java-library' }",
    "shared/build.gradle": """plugins { id 'org.jetbrains.kotlin.multiplatform' version '2.2.21' }
        kotlin { jvm('desktop') { compilerOptions { jvmTarget = org.jetbrains.kotlin.gradle.dsl.JvmTarget.JVM_11 } } }
        """
    + TRUTH % "kotlin.targets.desktop.compilations.main.with { output.allOutputs + runtimeDependencyFiles }",
    "shared/src/commonMain/kotlin/Price.kt": "package shared\nclass Price",
    "app/build.gradle": """plugins { id 'java' }
        sourceSets { extra }
        compileJava.options.release = 17
        dependencies {
            implementation project(':core'), project(':empty'), project(':shared'), 'other:web', sourceSets.extra.output
            implementation(project(':core')) { capabilities { requireCapability 'demo:core-hex' } }
            implementation 'com.almworks.sqlite4java:libsqlite4java-linux-amd64:1.0.392@so'
            implementation 'com.fasterxml.jackson:jackson-bom:2.15.2@pom'
        }
        if (providers.gradleProperty('tidy').present) tasks.configureEach { if (name != 'clean') dependsOn 'clean' }
        """
    + TRUTH % "sourceSets.main.runtimeClasspath",
    "app/src/extra/java/extra/Extra.java": "package extra; public class Extra {}",
    "app/src/main/java/app/Main.java": """package app; public class Main {
        Object[] used = {base.Base.class, hex.Hex.class, core.Page.class, shared.Price.class, extra.Extra.class}; }""",
}
# Gradle asks a resolver for a JDK only if it may download one.
JDK_RESOLVER = """
abstract class Resolver implements JavaToolchainResolver {
    java.util.Optional<JavaToolchainDownload> resolve(JavaToolchainRequest request) {
        new File('%s').text = 'asked'
        java.util.Optional.empty()
    }
}
abstract class Resolving implements Plugin<Settings> {
    @javax.inject.Inject abstract JavaToolchainResolverRegistry getRegistry()
    void apply(Settings settings) {
        settings.plugins.apply('jvm-toolchain-management')
        registry.register(Resolver)
    }
}
apply plugin: Resolving
toolchainManagement.jvm.javaRepositories.repository('own') { resolverClass = Resolver }
"""


@pytest.fixture(scope="module")
def gradle(tmp_path_factory):
    """These tests have a daemon of their own, which they stop."""
    command, daemons = program("gradle"), tmp_path_factory.mktemp("daemons")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADLE_USER_HOME", str(CACHE / "gradle"))
        options = f'-Dorg.gradle.daemon.registry.base={daemons} "-Dorg.gradle.jvmargs={QUICK_JVM} -Xmx1g"'
        patch.setenv("GRADLE_OPTS", options)
        yield lambda *arguments: run(command, *arguments)
        run(command, "--stop")


@pytest.fixture(scope="module")
def traps(gradle, tmp_path_factory):
    """A healthy build, fully built."""
    root = tmp_path_factory.mktemp("traps").resolve()
    for name, content in TRAPS.items():
        write(root / name, content)
    gradle("--project-dir", root, "truth")
    return root


def launches(folder=".", **options):
    """By name. No JDK matters here, so any will pass for Java 17."""
    found = describe(Request(inputs=(str(folder),), **options), Archives(), lambda home: 17)
    return {launch.name: launch for launch in found}


def gaps(launch):
    return {gap.kind: gap.message for gap in launch.gaps}


def project_files(root):
    """Gradle keeps its own state in .gradle, and Kotlin's plugin in .kotlin."""
    return {path: data for path, data in files_under(root).items() if not {".gradle", ".kotlin"} & set(path.parts)}


def test_healthy_build_passes_and_is_left_as_it_was(traps):
    before = project_files(traps)
    scanned = cpscan_json("scan", "--build-arg=-Ptidy", cwd=traps)
    assert project_files(traps) == before
    assert [x for classpath in scanned["classpaths"] for x in classpath["findings"] if x["severity"] != "info"] == []
    assert [gap for classpath in scanned["classpaths"] for gap in classpath["gaps"]] == []
    for name in ("app", "shared"):
        truth = (traps / name / "truth.txt").read_text().split(":")
        assert paths_by_module(scanned)[f":{name}"] == [x for x in truth if not x.endswith((".so", ".pom"))]


def test_module_folder_knows_the_projects_beside_it(traps):
    scanned = cpscan_json("scan", cwd=traps / "app")
    assert list(paths_by_module(scanned)) == [":app"]
    assert errors(scanned) == []


def test_release_is_declared_only_where_the_build_states_it(traps):
    declared = {name: launch.declared_release for name, launch in launches(traps).items()}
    assert declared == {":app": 17, ":core": None, ":empty": None, ":shared": 11}


def test_healthy_build_passes_when_piped(gradle, traps):
    log = gradle("--project-dir", traps, ":app:dependencies", ":shared:dependencies")
    scanned = cpscan_json("scan", "-", cwd=traps, stdin=log)
    assert errors(scanned) == []
    assert paths_by_module(scanned)[":shared"] == (traps / "shared/truth.txt").read_text().split(":")


def test_code_that_went_unread_is_a_gap(gradle, work):
    write("settings.gradle", SETTINGS + "include 'app', 'core', 'bundled', 'custom', 'notes'")
    write(
        "core/build.gradle",
        """plugins { id 'java-library' }
        configurations { bundle }
        artifacts { bundle tasks.register('bundle', Jar) { archiveClassifier = 'all' } }""",
    )
    write("app/build.gradle", "plugins { id 'java' }\ndependencies { implementation project(':core') }")
    needs_bundle = "dependencies { implementation project(path: ':core', configuration: 'bundle') }"
    write("bundled/build.gradle", "plugins { id 'java' }\n" + needs_bundle)
    write("custom/build.gradle", "configurations { releaseRuntimeClasspath }\ntasks.register('make', JavaCompile)")
    write("notes/build.gradle", "plugins { id 'base' }")
    write("app/src/main/java/Main.java", "class Main {}")
    source = write("core/src/main/java/Core.java", "class Core {}")

    found = launches()
    assert {name: list(gaps(launch)) for name, launch in found.items()} == {
        ":app": ["not-built"],
        ":bundled": ["not-built"],
        ":core": ["not-built"],
        ":custom": ["unmatched-module"],
    }
    assert "run `gradle classes`" in gaps(found[":app"])["not-built"]
    assert "core-all.jar" in gaps(found[":bundled"])["not-built"]

    report = write("report.txt", gradle("jar", ":app:dependencies", ":custom:dependencies"))
    assert list(gaps(launches(report)[":custom"])) == ["unmatched-module"]
    os.utime(source, (2**31, 2**31))
    assert list(gaps(launches(project="app")[":app"])) == ["stale-classes"]
    assert "stale-classes" in gaps(launches(report)[":app"])

    shutil.rmtree("app/build/classes")  # its jar is left, but that is not on its classpath
    assert "not-built" in gaps(launches(project="app")[":app"])
    assert "not-built" not in gaps(launches(report)[":app"])  # a report of libraries alone gets its verdict
    shutil.rmtree("core/build")
    assert "not-built" in gaps(launches(report)[":app"])


@pytest.mark.parametrize(("scope", "own"), [("compile", ["main"]), ("test", ["test", "main"])])
def test_scope_with_the_configuration_cache(gradle, work, scope, own):
    write("settings.gradle", SETTINGS)
    write("build.gradle", f"plugins {{ id 'java' }}\ndependencies {{ implementation '{OLD_CODEC}' }}")
    folders = [str(write(f"build/classes/java/{name}/A.class").parent) for name in own]
    (launch,) = launches(scope=scope, build_args=("--configuration-cache",)).values()
    *classes, codec = loader(launch).path
    assert ([x.path for x in classes], str(codec.coordinate)) == (folders, OLD_CODEC)


def test_the_applications_main_class_is_an_entry_point(gradle, work):
    write("settings.gradle", SETTINGS)
    write("build.gradle", "plugins { id 'application' }\napplication { mainClass = 'server.Engine' }")
    write("build/classes/java/main/A.class")
    assert loader(launches()[":"]).main == ("server.Engine",)
    assert loader(launches(scope="compile")[":"]).main == ()


def test_scan_downloads_no_jdk_and_uses_nothing_deprecated(gradle, work):
    write("settings.gradle", SETTINGS + "include 'app', 'old'" + JDK_RESOLVER % (work / "asked"))
    write("app/build.gradle", "plugins { id 'java' }")
    write("old/build.gradle", "plugins { id 'java' }\njava.toolchain.languageVersion = JavaLanguageVersion.of(13)")
    assert list(launches(project="app", build_args=("--warning-mode=fail",))) == [":app"]
    assert not (work / "asked").exists()


def test_password_in_a_url_is_not_repeated(gradle, work):
    write("settings.gradle", SETTINGS)
    problem = "throw new GradleException('no access to https://ci:made-up-secret@repo.invalid/maven')"
    hook = f"configurations.runtimeClasspath.withDependencies {{ {problem} }}"
    for script in (problem, "plugins { id 'java' }\n" + hook):
        write("build.gradle", script)
        refused = cpscan("scan")
        assert refused.returncode == 2 and "repo.invalid" in refused.stderr
        assert "made-up-secret" not in refused.stderr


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


def test_module_with_only_generated_sources_is_not_built(gradle):
    write("settings.gradle", SETTINGS + "include 'api', 'schemas'")
    generator = """plugins { id 'java' }
        sourceSets.main.java.srcDir tasks.register('generate', Copy) {
            from 'src/main/idl'
            into layout.buildDirectory.dir('generated/idl')
            rename 'idl', 'java'
        }"""
    write("api/build.gradle", generator)
    write("api/src/main/idl/Order.idl", "class Order {}")
    write("schemas/build.gradle", "plugins { id 'java' }")
    write("schemas/src/main/idl/Order.idl", "class Order {}")
    assert {name: list(gaps(x)) for name, x in launches().items()} == {":api": ["not-built"], ":schemas": []}
    gradle("classes")
    built = launches("api")[":api"]
    assert (gaps(built), built.build.title) == ({}, "demo")


def test_only_a_war_that_says_nothing_of_its_server_has_an_unknown_one(gradle):
    write("settings.gradle", f"{SETTINGS}\ninclude 'bare', 'described'")
    write("bare/build.gradle", "plugins { id 'war' }")
    write("described/build.gradle", f"plugins {{ id 'war' }}\ndependencies {{ compileOnly '{OLD_CODEC}' }}")
    for name in ("bare", "described"):
        write(f"{name}/build/classes/java/main/A.class")
    assert {name: x.container_unknown for name, x in launches().items()} == {":bare": True, ":described": False}
