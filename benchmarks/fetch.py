"""Published artifacts, fetched once through Maven and pip into a cache folder."""

import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable, Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from platformdirs import user_cache_path

CACHE = user_cache_path("cpscan-benchmarks")
ROOT = Path(__file__).resolve().parents[1]
SOURCES = ROOT / "benchmarks/sources"
DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"


class BenchmarkError(Exception):
    """An input or a tool could not be had, or did not behave as the benchmark needs."""


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def once(name: str, fill: Callable[[Path], object]) -> Path:
    """The cache folder `name`, filled on first use, or again if that was cut short."""
    folder = CACHE / name.replace(":", "_")
    finished = folder.with_name(f"{folder.name}.done")
    if not (finished.exists() and folder.exists()):
        note(f"preparing {name}")
        finished.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        fill(folder)
        finished.touch()
    return folder


def call(command: Sequence[str | Path], folder: Path) -> str:
    """Run a step of the preparation, and return what it printed."""
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise BenchmarkError(f"{' '.join(map(str, command))} failed:\n{done.stdout[-3000:]}")
    return done.stdout


def maven(folder: Path, *arguments: str) -> str:
    return call(["mvn", "-B", *arguments], folder)


def artifact(coordinate: str) -> Path:
    """The file of `group:name:version[:type[:classifier]]`."""

    def fill(folder: Path) -> None:
        maven(folder, f"{DEPENDENCY_PLUGIN}:copy", f"-Dartifact={coordinate}", f"-DoutputDirectory={folder}")

    return next(once(f"artifacts/{coordinate}", fill).iterdir())


def unpacked(coordinate: str) -> Path:
    """The top folder of a published `tar.gz`."""

    def fill(folder: Path) -> None:
        with tarfile.open(artifact(coordinate)) as archive:
            archive.extractall(folder, filter="data")

    return next(once(f"unpacked/{coordinate}", fill).iterdir())


def pom(name: str, body: str) -> str:
    return (
        "<project><modelVersion>4.0.0</modelVersion>\n"
        f"<groupId>bench</groupId><artifactId>{name}</artifactId><version>1</version>\n{body}\n</project>\n"
    )


def dependency(coordinate: str, more: str = "") -> str:
    parts = zip(("groupId", "artifactId", "version", "type", "classifier"), coordinate.split(":"))
    return f"<dependency>{''.join(f'<{tag}>{value}</{tag}>' for tag, value in parts)}{more}</dependency>\n"


def system_dependencies(jars: Sequence[Path]) -> str:
    """The part of a POM that puts exactly these files on the classpath."""
    more = "<scope>system</scope><systemPath>{}</systemPath>"
    listed = "".join(dependency(f"bench:{jar.stem}:1", more.format(escape(str(jar)))) for jar in jars)
    return f"<dependencies>\n{listed}</dependencies>"


def runtime_jars(*coordinates: str) -> list[Path]:
    """The runtime classpath that Maven gives these dependencies, in its order."""

    def fill(folder: Path) -> None:
        dependencies = "".join(map(dependency, coordinates))
        (folder / "pom.xml").write_text(pom("application", f"<dependencies>\n{dependencies}</dependencies>"))
        maven(folder, f"{DEPENDENCY_PLUGIN}:build-classpath", "-DincludeScope=runtime", "-Dmdep.outputFile=order")
        (folder / "lib").mkdir()
        names: list[str] = []
        for jar in map(Path, (folder / "order").read_text().split(os.pathsep)):
            if jar.suffix == ".jar":
                # Two groups may publish the same file name.
                names.append(f"{len(names)}-{jar.name}" if jar.name in names else jar.name)
                shutil.copy(jar, folder / "lib" / names[-1])
        (folder / "order").write_text("\n".join(names))

    folder = once("resolved/" + "+".join(each.split(":", 1)[1] for each in coordinates), fill)
    return [folder / "lib" / name for name in (folder / "order").read_text().splitlines()]


def jars_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.jar"))


def classpath(entries: Sequence[Path]) -> str:
    return os.pathsep.join(map(str, entries))


def digest(*values: object) -> str:
    """A short name for a cached result that depends on these values."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:12]
