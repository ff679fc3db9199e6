"""Maven and Gradle projects with published dependencies, and their reports."""

import shutil
from pathlib import Path

from benchmarks.fetch import DEPENDENCY_PLUGIN, BenchmarkError, call, dependency, digest, maven, once, pom


def maven_project(coordinates: tuple[str, ...]) -> Path:
    """With the reports tree.log, list.log and build-classpath.log in its folder."""

    def fill(folder: Path) -> None:
        dependencies = "".join(map(dependency, coordinates))
        (folder / "pom.xml").write_text(pom("application", f"<dependencies>\n{dependencies}</dependencies>"))
        for goal in "build-classpath", "list", "tree":
            (folder / f"{goal}.log").write_text(maven(folder, f"{DEPENDENCY_PLUGIN}:{goal}"))

    return once(f"generated/maven-{digest(coordinates)}", fill)


def gradle_project(coordinates: tuple[str, ...]) -> Path:
    """With the report dependencies.log in its folder."""
    if not shutil.which("gradle"):
        raise BenchmarkError("gradle is not on PATH")

    def fill(folder: Path) -> None:
        dependencies = "".join(f"dependencies {{ implementation '{each}' }}\n" for each in coordinates)
        fetch = "tasks.register('fetch') { doLast { configurations.runtimeClasspath.resolve() } }\n"
        script = f"plugins {{ id 'java' }}\nrepositories {{ mavenCentral() }}\n{dependencies}{fetch}"
        (folder / "build.gradle").write_text(script)
        (folder / "settings.gradle").write_text("rootProject.name = 'application'\n")
        (folder / "gradle.properties").write_text("org.gradle.daemon=false\n")
        (folder / "dependencies.log").write_text(call(["gradle", "fetch", "dependencies"], folder))

    return once(f"generated/gradle-{digest(coordinates)}", fill)
