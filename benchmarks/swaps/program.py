"""A small program as a Maven project, perhaps with one library pinned to another version, or one jar left out."""

import json
import os
import random
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.fetch import CACHE, DEPENDENCY_PLUGIN, BenchmarkError, call, dependency, digest, once, pom
from benchmarks.jdks import java, java_home
from benchmarks.process import CPSCAN, Command, run

PROGRAMS = Path(__file__).parent / "programs"
CLEAN = "clean"
OTHER = "other"  # it fails, but with no linkage error
REMOVALS = 20  # for each program

# "Could not initialize" only repeats an earlier failure.
LINKAGE_ERROR = re.compile(
    r"java\.(?:lang|util)\.((?:NoSuchMethod|NoSuchField|NoClassDefFound|AbstractMethod|IllegalAccess|Instantiation"
    r"|IncompatibleClassChange|UnsupportedClassVersion|Verify|Linkage|ServiceConfiguration)Error)\b(?!: Could not init)"
)


def artifact_of(coordinate: str) -> str:
    return coordinate.rpartition(":")[0]


@dataclass(frozen=True)
class Program:
    """`programs/NAME` has `Main.java`, its resources in `res/`, `deps.txt`, and `swaps.txt`."""

    name: str
    pin: str = ""
    without: str = ""  # the file name of a jar that is there to compile against, and not to run with

    def __str__(self) -> str:
        return f"{self.name} without {self.without}" if self.without else f"{self.name} {self.pin}".strip()

    @property
    def source(self) -> Path:
        return PROGRAMS / self.name

    @property
    def folder(self) -> Path:
        return CACHE / "swaps" / f"{self.name}-{digest(self.pom_body())}"

    def swaps(self) -> dict["Program", str]:
        """Each pinned variant, with what the JVM did when the swap was recorded."""
        rows = [line.split() for line in (self.source / "swaps.txt").read_text().splitlines()]
        return {Program(self.name, pin): verdict for verdict, pin in rows}

    def removals(self) -> dict["Program", str]:
        """Variants that each lack one jar, drawn at random, with what the JVM does. `OTHER` is left out."""
        jars = sorted(map(os.path.basename, self.libraries().split(os.pathsep)))
        drawn = random.Random(self.name).sample(jars, min(len(jars), REMOVALS))
        verdicts = ((each, each.verdict()) for each in (replace(self, without=jar) for jar in drawn))
        return {each: verdict for each, verdict in verdicts if verdict != OTHER}

    def pom_body(self) -> str:
        declared = (self.source / "deps.txt").read_text().split()
        # Maven does not apply a managed version to a dependency that states its own.
        direct = [self.pin if artifact_of(each) == artifact_of(self.pin) else each for each in declared]
        body = f"<dependencies>\n{''.join(map(dependency, direct))}</dependencies>"
        if self.pin:
            body += f"<dependencyManagement><dependencies>{dependency(self.pin)}</dependencies></dependencyManagement>"
        return body

    def libraries(self) -> str:
        file = self.folder / "classpath.txt"
        if not file.exists():
            raise BenchmarkError(f"Maven could not resolve {self}")
        return file.read_text()

    def classpath(self) -> str:
        """With the program compiled against these very jars, as a build would do."""
        main = self.source / "Main.java"

        def fill(classes: Path) -> None:
            if (self.source / "res").is_dir():
                shutil.copytree(self.source / "res", classes, dirs_exist_ok=True)
            javac = [java().with_name("javac"), "-J-XX:TieredStopAtLevel=1", "-proc:none"]
            call([*javac, "-cp", self.libraries(), "-d", classes, main], classes)

        classes = once(f"swaps/{self.folder.name}/classes-{digest(main.read_text())}", fill)
        jars = [jar for jar in self.libraries().split(os.pathsep) if os.path.basename(jar) != self.without]
        return os.pathsep.join([str(classes), *jars])

    def verdict(self) -> str:
        """What the JVM does: `CLEAN`, `OTHER`, or the name of the linkage error at the root of its crash."""
        with tempfile.TemporaryDirectory() as scratch:
            command = Command([java(), "-XX:TieredStopAtLevel=1", "-cp", self.classpath(), "Main"])
            outcome = run(command, Path(scratch), 120)
        errors: list[str] = LINKAGE_ERROR.findall(outcome.output)
        if outcome.status == 0:
            return OTHER if errors else CLEAN
        return errors[-1] if errors else OTHER

    def findings(self) -> list[dict[str, Any]]:
        options = ["--no-config", "--format", "json", "--java-home", str(java_home())]
        with tempfile.TemporaryDirectory() as scratch:
            outcome = run(Command([*CPSCAN, "scan", *options, "-cp", self.classpath()]), Path(scratch), 300)
        if not outcome.is_verdict:
            raise BenchmarkError(f"cpscan gave no verdict on {self}: {outcome.complaint}")
        return [finding for each in json.loads(outcome.stdout)["classpaths"] for finding in each["findings"]]


def resolve(programs: Sequence[Program]) -> None:
    """Have Maven write each classpath that is not yet known. One reactor is far quicker than a run for each."""
    folders = {each.folder: each for each in programs if not (each.folder / "classpath.txt").exists()}
    if not folders:
        return
    for folder, program in folders.items():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "pom.xml").write_text(pom(folder.name, program.pom_body()))
    modules = "".join(f"<module>../{folder.name}</module>" for folder in folders)
    goal = [f"{DEPENDENCY_PLUGIN}:build-classpath", "-DincludeScope=runtime", "-Dmdep.outputFile=classpath.txt"]
    with tempfile.TemporaryDirectory(dir=CACHE / "swaps") as reactor:
        Path(reactor, "pom.xml").write_text(pom("all", f"<packaging>pom</packaging><modules>{modules}</modules>"))
        call(["mvn", "-B", "-q", "--fail-never", *goal], Path(reactor))
