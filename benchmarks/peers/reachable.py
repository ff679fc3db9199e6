"""missinglink and Linkage Checker, which report what is reachable, by class, from the entry points."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.fetch import SOURCES, call, classpath, digest, once, runtime_jars
from benchmarks.jdks import java
from benchmarks.peers.peer import HEAP, Peer, Problem
from benchmarks.process import Command, Words


def _entry_jar(jars: Sequence[Path], entry_points: Sequence[str]) -> Path:
    """Both tools take their entry points as a jar: this one has those classes and the classes nested in them."""

    def fill(folder: Path) -> None:
        with zipfile.ZipFile(folder / "entry.jar", "w") as entry:
            for jar in jars:
                with zipfile.ZipFile(jar) as archive:
                    for member in archive.namelist():
                        outer = member.removesuffix(".class").split("$")[0].replace("/", ".")
                        if outer in entry_points and member not in entry.namelist():
                            entry.writestr(member, archive.read(member))

    return once(f"entry-points/{digest(jars, entry_points)}", fill) / "entry.jar"


def _driven(title: str, driver: str, *coordinates: str) -> Peer:
    def command(jars: Sequence[Path], entry_points: Sequence[str]) -> Command:
        library, source = runtime_jars(*coordinates), SOURCES / "peers" / f"{driver}.java"
        javac: Words = [java().with_name("javac"), "-proc:none", "-cp", classpath(library), "-d", ".", source]
        classes = once(f"drivers/{digest(library, source.read_text())}", lambda folder: call(javac, folder))
        path = classpath([classes, *library])
        return Command([java(), HEAP, "-cp", path, driver, _entry_jar(jars, entry_points), *jars])

    def problems(folder: Path) -> set[Problem]:
        lines = (folder / "stdout").read_text().splitlines()
        return {Problem(*line.split("\t")) for line in lines if "\t" in line}  # the rest are the library's warnings

    return Peer(title, command, problems)


# With the ASM that it was released with, missinglink cannot read Java 17's own classes.
MISSINGLINK = _driven(
    "missinglink 0.2.2", "MissingLink", "com.spotify:missinglink-core:0.2.2", "org.ow2.asm:asm-tree:9.7.1"
)
LINKAGE_CHECKER = _driven("Linkage Checker 1.5.15", "ReachableLinkage", "com.google.cloud.tools:dependencies:1.5.15")
