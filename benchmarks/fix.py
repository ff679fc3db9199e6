"""How long `cpscan fix --write` takes on Spring Boot builds of two modules: `python -m benchmarks.fix [NAME...]`.

A JVM must fail on each build before the fix, and run it afterwards. The first fix downloads; the second is timed.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec
from tabulate import tabulate

from benchmarks.fetch import DEPENDENCY_PLUGIN, SOURCES, BenchmarkError, call, dependency, maven, note, pom
from benchmarks.process import CPSCAN, Command, run

BOOT = "org.springframework.boot"
WEB = f"{BOOT}:spring-boot-starter-web"
DATABIND = "com.fasterxml.jackson.core:jackson-databind"
TARGET_SECONDS = 30
LIMIT_SECONDS = 900


class Case(NamedTuple):
    name: str
    boot: str  # the version of Spring Boot
    library: str  # the dependency that does not fit it
    page: str = "/item"
    options: tuple[str, ...] = ()
    tool: str = ""  # the one build tool in which it crashes


CASES = (
    Case("old springdoc", "3.5.3", "org.springdoc:springdoc-openapi-starter-webmvc-ui:2.5.0", "/v3/api-docs"),
    # Gradle keeps Jackson in step by itself.
    Case("kept jackson-databind", "2.7.18", f"{DATABIND}:2.19.1", options=("--keep", DATABIND), tool="Maven"),
    Case("old logback-core", "3.5.3", "ch.qos.logback:logback-core:1.2.13"),
)


def maven_files(case: Case) -> dict[str, str]:
    def parent(coordinate: str) -> str:
        return dependency(coordinate).replace("dependency>", "parent>")

    def module(name: str, *dependencies: str) -> str:
        return pom(
            name, f"{parent('bench:shop:1')}<dependencies>\n{''.join(map(dependency, dependencies))}</dependencies>"
        )

    modules = "<packaging>pom</packaging>\n<modules><module>core</module><module>app</module></modules>"
    properties = "<properties>\n  <java.version>17</java.version>\n</properties>"
    return {
        "pom.xml": pom("shop", f"{parent(f'{BOOT}:spring-boot-starter-parent:{case.boot}')}{modules}\n{properties}"),
        "core/pom.xml": module("core", WEB),
        "app/pom.xml": module("app", "bench:core:1", case.library),
    }


def groovy_files(case: Case) -> dict[str, str]:
    module, _, version = case.library.rpartition(":")
    bom = f'platform("{BOOT}:spring-boot-dependencies:$bootVersion")'
    library = f"implementation('{module}') {{ version {{ strictly libraryVersion }} }}"
    return {
        "settings.gradle": GRADLE_SETTINGS,
        "gradle.properties": f"bootVersion={case.boot}\nlibraryVersion={version}\n",
        "core/build.gradle": f"plugins {{ id 'java-library' }}\ndependencies {{\n  api {bom}\n  api '{WEB}'\n}}\n",
        "app/build.gradle": f"{APPLICATION}dependencies {{\n  implementation project(':core')\n  {library}\n}}\n",
    }


def kotlin_files(case: Case) -> dict[str, str]:
    module, _, version = case.library.rpartition(":")
    catalog = (
        f'[versions]\nboot = "{case.boot}"\nlibrary = {{ strictly = "{version}" }}\n\n[libraries]\n'
        f'boot = {{ module = "{BOOT}:spring-boot-dependencies", version.ref = "boot" }}\n'
        f'web = {{ module = "{WEB}" }}\nextra = {{ module = "{module}", version.ref = "library" }}\n'
    )
    core = "dependencies {\n  api(platform(libs.boot))\n  api(libs.web)\n}\n"
    app = 'dependencies {\n  implementation(project(":core"))\n  implementation(libs.extra)\n}\n'
    return {
        "settings.gradle.kts": GRADLE_SETTINGS,
        "gradle/libs.versions.toml": catalog,
        "core/build.gradle.kts": f"plugins {{ `java-library` }}\n{core}",
        "app/build.gradle.kts": APPLICATION + app,
    }


# These two are the same in Groovy and in Kotlin.
GRADLE_SETTINGS = 'dependencyResolutionManagement { repositories { mavenCentral() } }\ninclude("core", "app")\n'
APPLICATION = 'plugins { id("application") }\napplication { mainClass = "shop.Main" }\n'
BUILDS: dict[str, Callable[[Case], dict[str, str]]] = {
    "Maven": maven_files,
    "Gradle, Groovy": groovy_files,
    "Gradle, Kotlin and a catalog": kotlin_files,
}


def builds_and_runs(folder: Path, case: Case) -> bool:
    """On the classpath that the build tool itself gives."""
    if (folder / "pom.xml").exists():
        goal = f"{DEPENDENCY_PLUGIN}:build-classpath", "-DincludeScope=runtime", "-Dmdep.outputFile=target/path"
        maven(folder, "compile", *goal)
        path = f"app/target/classes{os.pathsep}{(folder / 'app/target/path').read_text()}"
    else:
        shutil.rmtree(folder / "app/build/install", ignore_errors=True)
        call(["gradle", "-q", "installDist"], folder)
        path = "app/build/install/app/lib/*"
    java = subprocess.run(["java", "-cp", path, "shop.Main", case.page], cwd=folder, capture_output=True, timeout=120)
    return java.returncode == 0


def measure(case: Case, files: dict[str, str], scratch: Path) -> tuple[float, str, bool]:
    """The seconds, the plan's steps, and whether a JVM runs the result."""
    folder = scratch / "shop"
    for name, text in (files | {"app/src/main/java/shop/Main.java": (SOURCES / "fix/Main.java").read_text()}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    if builds_and_runs(folder, case):
        raise BenchmarkError(f"{case.name} runs without a fix")
    for options in (case.options, (*case.options, "--write")):
        outcome = run(Command([*CPSCAN, "fix", "--format", "json", *options], folder=folder), scratch, LIMIT_SECONDS)
        if not outcome.is_verdict:
            raise BenchmarkError(f"{case.name}: {outcome.complaint}")
    plan = msgspec.json.decode(outcome.stdout)["plan"]
    steps = "; ".join(step["text"] for step in plan["steps"]) if plan else "none"
    return outcome.seconds, steps, builds_and_runs(folder, case)


def main(names: list[str]) -> int:
    rows = []
    for case in CASES:
        for build, files_for in BUILDS.items():
            if build.startswith(case.tool) and all(name in f"{case.name} {build}" for name in names):
                note(f"{case.name}: {build}")
                with tempfile.TemporaryDirectory() as scratch:
                    rows.append((case.name, build, *measure(case, files_for(case), Path(scratch))))
                note(f"  {rows[-1][3]}")
    if not rows:
        raise BenchmarkError(f"no case has all of {names} in its name")
    print(tabulate(rows, ["case", "build", "seconds", "plan", "runs"], "github", floatfmt=".1f"))
    median = statistics.median(row[2] for row in rows)
    print(f"\nThe median is {median:.1f} s, and the target {TARGET_SECONDS} s.")
    return 0 if median < TARGET_SECONDS and all(row[4] for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
