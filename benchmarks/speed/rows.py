"""The headline table: cpscan against other tools, and against itself on larger inputs."""

import dataclasses
import functools
import shutil
import uuid
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tabulate import tabulate

from benchmarks.fetch import jars_in
from benchmarks.jdks import newest
from benchmarks.peers import LINKAGE_PEERS
from benchmarks.peers.peer import Peer
from benchmarks.peers.single_purpose import duplicate_finder, jdeps
from benchmarks.process import Command
from benchmarks.programs import SPARK_MAIN, VERTX_MAIN, spark_jars, vertx_jars
from benchmarks.speed.measure import Measurement, Subject, cpscan, warmed
from benchmarks.speed.reactor import reactor_log
from benchmarks.speed.tenfold import names_in_copies, nine_copies

CHANGED_JAR = "spark-core_2.12-3.5.3.jar"


@dataclass(frozen=True)
class Comparison:
    row: str
    subject: Subject
    tool: str
    against: Subject
    kind: Literal["faster", "time", "memory"]  # "faster" has a floor as its goal, the others a ceiling
    goal: float


def _one_jar_changed(folder: Path) -> Command:
    jars = folder / "jars"
    if not jars.exists():
        shutil.copytree(spark_jars(), jars)
    command = warmed(folder, "scan", jars, "--main", SPARK_MAIN)
    with zipfile.ZipFile(jars / CHANGED_JAR, "a") as archive:
        archive.writestr(f"build-{uuid.uuid4()}", "")
    return command


def _tenfold(_: Path) -> Command:
    mains = [word for name in (SPARK_MAIN, *names_in_copies(SPARK_MAIN)) for word in ("--main", name)]
    return cpscan("scan", spark_jars(), nine_copies(spark_jars()), *mains)


def _reactor(modules: int, _: Path) -> Command:
    log = reactor_log(modules)
    return dataclasses.replace(cpscan("scan", log), folder=log.parent)


def _on_spark(peer: Peer) -> Subject:
    return Subject(peer.title, lambda _: peer.command(jars_in(spark_jars()), [SPARK_MAIN]), is_cpscan=False)


def comparisons() -> list[Comparison]:
    every = Subject("every rule, `--no-cache`", lambda _: cpscan("scan", spark_jars()))
    main = Subject("with `--main`, `--no-cache`", lambda _: cpscan("scan", spark_jars(), "--main", SPARK_MAIN))
    warm = Subject("with `--main`, cache warm, one jar changed", _one_jar_changed)
    shadowed = Subject(
        "`--rule shadowed-class --no-cache`", lambda _: cpscan("scan", spark_jars(), "--rule", "shadowed-class")
    )
    which = Subject("`which` of one class, `--no-cache`", lambda _: cpscan("which", SPARK_MAIN, spark_jars()))
    tenfold = Subject("ten times the classes", _tenfold)
    fifty = Subject("50 modules that share most jars", functools.partial(_reactor, 50))
    one = Subject("one module", functools.partial(_reactor, 1))
    small = Subject("20 jars, every rule, `--no-cache`", lambda _: cpscan("scan", vertx_jars(), "--main", VERTX_MAIN))

    yardstick = Subject(f"jdeps {newest()}", lambda _: jdeps(jars_in(spark_jars())), is_cpscan=False)
    small_yardstick = Subject(f"jdeps {newest()}, 20 jars", lambda _: jdeps(jars_in(vertx_jars())), is_cpscan=False)
    finder = Subject("duplicate-finder 2.0.1", lambda _: duplicate_finder(jars_in(spark_jars())), is_cpscan=False)
    return [
        Comparison("scan", every, "jdeps", yardstick, "faster", 2),
        Comparison("main", main, "jdeps", yardstick, "faster", 2),
        *(Comparison("main", main, name, _on_spark(peer), "faster", 2) for name, peer in LINKAGE_PEERS.items()),
        Comparison("warm", warm, "jdeps", yardstick, "faster", 8),
        Comparison("shadowed", shadowed, "jdeps", yardstick, "faster", 10),
        Comparison("shadowed", shadowed, "duplicate-finder", finder, "faster", 2),
        Comparison("which", which, "jdeps", yardstick, "faster", 20),
        Comparison("memory", every, "jdeps", yardstick, "memory", 0.5),
        Comparison("memory", main, "jdeps", yardstick, "memory", 0.5),
        Comparison("tenfold", tenfold, "cpscan", main, "time", 12),
        Comparison("tenfold", tenfold, "cpscan", main, "memory", 12),
        Comparison("modules", fifty, "cpscan", one, "time", 5),
        Comparison("small", small, "jdeps", small_yardstick, "faster", 1),
    ]


def _ratio(comparison: Comparison, own: Measurement, other: Measurement) -> list[str]:
    """The ratio, and whether it meets the goal. A tool stopped at the time limit still gives a lower bound."""
    if own.fault or (other.fault and not (other.timed_out and comparison.kind == "faster")):
        return ["", "no result"]
    if comparison.kind == "faster":
        ratio = other.seconds / own.seconds
        met = "yes" if ratio >= comparison.goal else "no result" if other.timed_out else "NO"
        return [f"{'over ' * other.timed_out}{ratio:.1f} times as fast", met]
    ratio = own.peak_bytes / other.peak_bytes if comparison.kind == "memory" else own.seconds / other.seconds
    return [f"{ratio:.2f} times the {comparison.kind}", "yes" if ratio <= comparison.goal else "NO"]


def table(chosen: list[Comparison], results: Mapping[Subject, Measurement]) -> str:
    rows = []
    for each in chosen:
        own, other = results[each.subject], results.get(each.against, Measurement(fault="not run"))
        figures = [side.fault or side.memory if each.kind == "memory" else side.time for side in (own, other)]
        title = each.subject.title + (": peak memory" if each.kind == "memory" else "")
        ratio, met = _ratio(each, own, other)
        goal = f"{'at least' if each.kind == 'faster' else 'at most'} {each.goal:g}"
        runs = "1, 1" if each.kind == "memory" else f"{len(own.times)}, {len(other.times)}"
        rows.append([title, figures[0], each.against.title, figures[1], ratio, goal, met, runs])
    return tabulate(rows, ["run", "cpscan", "against", "its figure", "ratio", "goal", "met", "runs"], "github")
