"""jdeps, which finds missing classes, and duplicate-finder, which finds repeated ones."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.fetch import classpath, digest, maven, once, pom, system_dependencies
from benchmarks.jdks import RELEASE, installed, java_home, newest
from benchmarks.process import Command

DUPLICATE_FINDER = "org.basepom.maven:duplicate-finder-maven-plugin:2.0.1:check"


def _has_module_descriptor(jar: Path) -> bool:
    with zipfile.ZipFile(jar) as archive:
        return any(name.endswith("module-info.class") for name in archive.namelist())


def jdeps(jars: Sequence[Path]) -> Command:
    # jdeps refuses to start if an input is a module that requires an absent one.
    inputs = [jar for jar in jars if not _has_module_descriptor(jar)]
    program = installed()[newest()] / "bin" / "jdeps"
    return Command([program, "--multi-release", str(RELEASE), "--missing-deps", "-cp", classpath(jars), *inputs])


def duplicate_finder(jars: Sequence[Path]) -> Command:
    """Offline, on a project that has the jars as system dependencies; one classpath, not its default three."""

    def fill(folder: Path) -> None:
        (folder / "pom.xml").write_text(pom("empty", ""))
        maven(folder, DUPLICATE_FINDER)  # fetches the plugin
        (folder / "pom.xml").write_text(pom("application", system_dependencies(jars)))

    project = once(f"duplicate-finder/{digest(jars)}", fill)
    options = [f"-Dduplicate-finder.check{scope}Classpath=false" for scope in ("Runtime", "Test")]
    return Command(["mvn", "-B", "-o", "-f", project, *options, DUPLICATE_FINDER], {"JAVA_HOME": str(java_home())})
