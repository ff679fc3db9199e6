"""Every command, input kind, output format and main API call, on a small input and a large one.

Formats are timed with a warm cache, so that their own cost shows; all else with none, unless its title says so.
"""

import dataclasses
import functools
import shlex
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

from benchmarks.fetch import classpath, runtime_jars
from benchmarks.jdks import java
from benchmarks.process import CPSCAN, Command
from benchmarks.programs import (
    SPARK_MAIN,
    VERTX,
    VERTX_MAIN,
    boot_jar,
    maven_home,
    spark_jars,
    tomcat_home,
    vertx_jars,
)
from benchmarks.speed.builds import gradle_project, maven_project
from benchmarks.speed.measure import Measurement, Subject, cpscan, warmed
from benchmarks.speed.packaging import Sample

SIZES = ("small", "large")
GROUPS = ("commands", "inputs", "builds", "formats", "api")
BUILDS = {"small": VERTX, "large": ("org.apache.hadoop:hadoop-common:3.4.1",)}
KOTLIN = "org.jetbrains.kotlin:kotlin-compiler:2.2.21"
FORMATS = ("text", "json", "sarif", "junit", "github", "gitlab", "markdown", "html")
ERROR = "java.lang.NoClassDefFoundError: org/conscrypt/Conscrypt"  # Netty refers to it, and neither input has it

Maker = Callable[[Sample, Path], Command]


@dataclass(frozen=True)
class Case:
    group: str
    title: str
    subjects: Mapping[str, Subject]  # by size


@functools.cache
def _sample(size: str) -> Sample:
    if size == "small":
        return Sample(size, vertx_jars(), VERTX_MAIN, vertx_jars() / "vertx-core-4.5.10.jar")
    return Sample(size, spark_jars(), SPARK_MAIN, spark_jars() / "spark-core_2.12-3.5.3.jar")


def _ask(*words: str) -> Maker:
    return lambda s, _: cpscan(*(word.format(s=s) for word in words), s.folder, "--main", s.main)


def _warm(*words: str) -> Maker:
    return lambda s, folder: warmed(folder, "scan", s.folder, "--main", s.main, *words)


def _against_baseline(sample: Sample, folder: Path) -> Command:
    _warm("--baseline", "baseline.json", "--update-baseline")(sample, folder)
    return _warm("--baseline", "baseline.json")(sample, folder)


def _build(project: Callable[[tuple[str, ...]], Path], report: str) -> Maker:
    return lambda s, _: dataclasses.replace(cpscan("scan", report), folder=project(BUILDS[s.name]))


def _api(call: str) -> Maker:
    def make(s: Sample, _: Path) -> Command:
        request = f"cpscan.Request(inputs=({str(s.folder)!r},), main=({s.main!r},), cache=False)"
        program = f"import cpscan; request = {request}; cpscan.{call.format(s=s)}"
        return Command([sys.executable, "-c", program], cpscan().environment)

    return make


COMMANDS: dict[str, Maker] = {
    "scan": _ask("scan"),
    "scan, cache warm": _warm(),
    "scan --update-baseline, cache warm": _warm("--baseline", "baseline.json", "--update-baseline"),
    "scan --baseline, cache warm": _against_baseline,
    "scan --release 21": _ask("scan", "--release", "21"),
    "which CLASS": _ask("which", "{s.main}"),
    "which '*'": _ask("which", "*"),
    "which '*' --format json": _ask("which", "*", "--format", "json"),
    "which --resource": _ask("which", "--resource", "META-INF/MANIFEST.MF"),
    "why": _ask("why", "{s.jar.name}"),
    "explain": _ask("explain", ERROR),
    "tree": _ask("tree"),
    **{f"graph --format {each}": _ask("graph", "--format", each) for each in ("dot", "mermaid", "graphml")},
    "diff OLD NEW": lambda s, _: cpscan("diff", classpath(s.jars[1:]), classpath(s.jars), "--main", s.main),
    "diff --old-release 11": _ask("diff", "--old-release", "11"),
}
INPUTS: dict[str, Maker] = {
    "one jar": lambda s, _: cpscan("scan", s.jar),
    "folder of jars": lambda s, _: cpscan("scan", s.folder),
    "-cp": lambda s, _: cpscan("scan", "-cp", classpath(s.jars)),
    "--command": lambda s, _: cpscan("scan", "--command", shlex.join([str(java()), "-cp", f"{s.folder}/*", s.main])),
    "--pid": lambda s, _: cpscan("scan", "--pid", str(s.idle_jvm.pid)),
    "classpath in a file": lambda s, folder: cpscan("scan", s.listing(folder)),
    "standard input": lambda s, folder: dataclasses.replace(cpscan("scan", "-"), stdin=s.listing(folder)),
    "class folder": lambda s, _: cpscan("scan", s.class_folder()),
    "twenty copies of one jar": lambda s, _: cpscan("scan", s.twenty_copies()),
    "--loaders": lambda s, folder: cpscan("scan", s.folder, "--loaders", s.loaders_file(folder)),
    "WAR": lambda s, _: cpscan("scan", s.war()),
    "WAR --provided": lambda s, _: cpscan("scan", s.war(), "--provided", tomcat_home() / "lib"),
    "EAR": lambda s, _: cpscan("scan", s.ear()),
    "Tomcat base": lambda s, _: cpscan("scan", s.tomcat_base()),
}
BUILD_INPUTS: dict[str, Maker] = {
    **{f"mvn dependency:{goal}": _build(maven_project, f"{goal}.log") for goal in ("tree", "list", "build-classpath")},
    "Maven project": _build(maven_project, "."),
    "gradle dependencies": _build(gradle_project, "dependencies.log"),
    "Gradle project": _build(gradle_project, "."),
}
API = {
    "scan": "scan(request)",
    "which": "which({s.main!r}, request)",
    "why": "why({s.jar.name!r}, request)",
    "explain": f"explain({ERROR!r}, request)",
    "tree": "tree(request)",
    "jar_graphs": "jar_graphs(request)",
    "diff": "diff(request, request)",
}


def _both(group: str, makers: Mapping[str, Maker]) -> list[Case]:
    def subject(title: str, make: Maker, size: str) -> Subject:
        return Subject(f"{title}, {size}", lambda folder: make(_sample(size), folder))

    return [Case(group, title, {size: subject(title, make, size) for size in SIZES}) for title, make in makers.items()]


def _only(group: str, title: str, size: str, make: Callable[[], Command]) -> Case:
    return Case(group, title, {size: Subject(title, lambda _: make())})


def cases() -> list[Case]:
    return [
        _only("commands", "--help", "small", lambda: Command([*CPSCAN, "--help"])),
        _only("commands", "rules", "small", lambda: Command([*CPSCAN, "rules"])),
        *_both("commands", COMMANDS),
        *_both("inputs", INPUTS),
        _only("inputs", "Maven's distribution", "small", lambda: cpscan("scan", maven_home())),
        _only("inputs", "Spring Boot jar", "large", lambda: cpscan("scan", boot_jar())),
        _only("inputs", "Kotlin compiler", "large", lambda: cpscan("scan", "-cp", classpath(runtime_jars(KOTLIN)))),
        *_both("builds", BUILD_INPUTS),
        *_both("formats", {f"scan --format {each}": _warm("--format", each) for each in FORMATS}),
        *_both("api", {f"cpscan.{name}()": _api(call) for name, call in API.items()}),
    ]


def table(chosen: list[Case], results: Mapping[Subject, Measurement]) -> str:
    rows = []
    for case in chosen:
        measured = [results.get(case.subjects[size]) if size in case.subjects else None for size in SIZES]
        figures = [figure for each in measured for figure in ((each.time, each.memory) if each else ("", ""))]
        rows.append([case.group, case.title, *figures])
    return tabulate(rows, ["kind", "run", "small", "memory", "large", "memory"], "github")
