"""The headline table: cpscan against jdeps and its own last release, and against itself on larger inputs."""

import dataclasses
import functools
import secrets
import shutil
import sys
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tabulate import tabulate

from benchmarks.fetch import ROOT, artifact, jars_in
from benchmarks.jdks import newest
from benchmarks.peers import LINKAGE_PEERS
from benchmarks.peers.peer import Peer
from benchmarks.peers.single_purpose import duplicate_finder, jdeps
from benchmarks.process import Command
from benchmarks.programs import SPARK_MAIN, spark_jars
from benchmarks.speed import released
from benchmarks.speed.measure import Measurement, Subject, cpscan, warmed
from benchmarks.speed.reactor import reactor_log
from benchmarks.speed.tenfold import names_in_copies, nine_copies

CHANGED_JAR = "spark-core_2.12-3.5.3.jar"
CHANGED_CLASS = "org/apache/spark/SparkContext.class"
SWAPS = {
    "guava-14.0.1.jar": "com.google.guava:guava:27.0-jre",
    "jackson-databind-2.15.2.jar": "com.fasterxml.jackson.core:jackson-databind:2.12.7",
    "commons-lang3-3.12.0.jar": "org.apache.commons:commons-lang3:3.9",
}


@dataclass(frozen=True)
class Comparison:
    row: str
    subject: Subject
    against: Subject | None  # None: the goal is a peak memory in MB
    kind: Literal["faster", "time", "memory"]  # "faster" has a floor as its goal, the others a ceiling
    goal: float
    peer: str = ""  # the row is left out unless this tool is asked for


def _one_class_changed(folder: Path) -> Command:
    """Each time, the class names another source file."""
    jars = folder / "jars"
    if not jars.exists():
        shutil.copytree(spark_jars(), jars)
    command = warmed(folder, "scan", jars, "--main", SPARK_MAIN)
    with zipfile.ZipFile(spark_jars() / CHANGED_JAR) as old, zipfile.ZipFile(jars / CHANGED_JAR, "w") as new:
        for member in old.infolist():
            data = old.read(member)
            if member.filename == CHANGED_CLASS:
                data = data.replace(b"SparkContext.scala", f"{secrets.token_hex(6)}.scala".encode())
            new.writestr(member, data)
    return command


def _what_if(_: Path) -> Command:
    swaps = [path for old, new in SWAPS.items() for path in (spark_jars() / old, artifact(new))]
    words = [sys.executable, "-m", "benchmarks.speed.what_if", spark_jars(), SPARK_MAIN, *swaps]
    return dataclasses.replace(cpscan(), arguments=words, folder=ROOT)


def _released(_: Path) -> Command:
    command = cpscan("scan", spark_jars(), "--main", SPARK_MAIN)
    return dataclasses.replace(command, arguments=[released.python(), *command.arguments[1:]])


def _tenfold(_: Path) -> Command:
    mains = [word for name in (SPARK_MAIN, *names_in_copies(SPARK_MAIN)) for word in ("--main", name)]
    return cpscan("scan", spark_jars(), nine_copies(spark_jars()), *mains)


def _reactor(modules: int, _: Path) -> Command:
    log = reactor_log(modules)
    return dataclasses.replace(cpscan("scan", log), folder=log.parent)


def _on_spark(peer: Peer) -> Subject:
    return Subject(peer.title, lambda _: peer.command(jars_in(spark_jars()), [SPARK_MAIN]), is_cpscan=False)


def comparisons() -> list[Comparison]:
    cold = Subject("cold: `--main`, `--no-cache`", lambda _: cpscan("scan", spark_jars(), "--main", SPARK_MAIN))
    warm = Subject("warm, after a class in one jar changed", _one_class_changed)
    what_if = Subject("one more what-if (swap a jar) in the same process", _what_if, times_itself=True)
    fifty = Subject("50 modules that share most jars", functools.partial(_reactor, 50))
    one = Subject("one module", functools.partial(_reactor, 1))
    shadowed = Subject(
        "`--rule shadowed-class --no-cache`", lambda _: cpscan("scan", spark_jars(), "--rule", "shadowed-class")
    )
    which = Subject("`which` of one name, `--no-cache`", lambda _: cpscan("which", SPARK_MAIN, spark_jars()))
    tenfold = Subject("ten times the classes", _tenfold)

    release = Subject(f"cpscan at {released.COMMIT}", _released)
    yardstick = Subject(f"jdeps {newest()}", lambda _: jdeps(jars_in(spark_jars())), is_cpscan=False)
    finder = Subject("duplicate-finder 2.0.1", lambda _: duplicate_finder(jars_in(spark_jars())), is_cpscan=False)
    return [
        Comparison("cold", cold, release, "faster", 2),
        Comparison("cold", cold, yardstick, "faster", 2.5),
        *(Comparison("cold", cold, _on_spark(peer), "faster", 2, name) for name, peer in LINKAGE_PEERS.items()),
        Comparison("warm", warm, yardstick, "faster", 8),
        Comparison("what-if", what_if, cold, "time", 0.1),
        Comparison("modules", fifty, one, "time", 3),
        Comparison("memory", cold, None, "memory", 400),
        Comparison("shadowed", shadowed, yardstick, "faster", 10),
        Comparison("shadowed", shadowed, finder, "faster", 2, "duplicate-finder"),
        Comparison("which", which, yardstick, "faster", 20),
        Comparison("tenfold", tenfold, cold, "time", 11),
        Comparison("tenfold", tenfold, cold, "memory", 11),
    ]


def _ratio(comparison: Comparison, own: Measurement, other: Measurement) -> list[str]:
    """The ratio, and whether it meets the goal. A tool stopped at the time limit still gives a lower bound."""
    if own.fault or (other.fault and not (other.timed_out and comparison.kind == "faster")):
        return ["", "no result"]
    if comparison.kind == "faster":
        ratio = other.seconds / own.seconds
        if other.timed_out:
            return [f"over {ratio:.1f} times as fast", "yes" if ratio >= comparison.goal else "no result"]
        return [f"{ratio:.1f} times as fast", "yes" if ratio >= comparison.goal else "NO"]
    ratio = own.peak_bytes / other.peak_bytes if comparison.kind == "memory" else own.seconds / other.seconds
    return [f"{ratio:.2f} times the {comparison.kind}", "yes" if ratio <= comparison.goal else "NO"]


def _row(each: Comparison, results: Mapping[Subject, Measurement]) -> list[str]:
    own = results[each.subject]
    title = each.subject.title + (": peak memory, all processes" if each.kind == "memory" else "")
    if each.against is None:
        met = "yes" if own.peak_bytes <= each.goal * 1e6 else "NO"
        goal = f"at most {each.goal:g} MB"
        return [title, own.fault or own.memory, "", "", "", goal, "no result" if own.fault else met, "1"]
    other = results[each.against]
    figures = [side.fault or side.memory if each.kind == "memory" else side.time for side in (own, other)]
    ratio, met = _ratio(each, own, other)
    goal = f"{'at least' if each.kind == 'faster' else 'at most'} {each.goal:g}"
    runs = "1, 1" if each.kind == "memory" else f"{len(own.times)}, {len(other.times)}"
    return [title, figures[0], each.against.title, figures[1], ratio, goal, met, runs]


def table(chosen: list[Comparison], results: Mapping[Subject, Measurement]) -> str:
    rows = [_row(each, results) for each in chosen]
    return tabulate(rows, ["run", "cpscan", "against", "its figure", "ratio", "goal", "met", "runs"], "github")
