"""Prove on a JVM that an application works as published, and crashes as stated after the swap."""

import re
import shutil
import tempfile
from pathlib import Path

from benchmarks.accuracy.application import Application, Swap
from benchmarks.fetch import SOURCES, BenchmarkError, call, classpath, digest, once
from benchmarks.jdks import java
from benchmarks.process import Command, Outcome, run

LINKAGE_ERROR = re.compile(r"java\.(?:lang|util)\.\w+Error\b")


def launch(application: Application, swap: Swap | None) -> Outcome:
    command = Command([java(), *application.install(swap).launch])
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(SOURCES / "work", Path(scratch, "work"))
        client = application.client
        return run(command, folder, 120, meanwhile=client and (lambda: client(folder / "stdout")))


def _blames_culprit(application: Application, message: str) -> bool:
    swap = application.swap
    if swap.throws != "NoSuchFieldError":
        return swap.culprit in message.replace("/", ".")

    # Java 17 names only the field, so ask whether the culprit lost it.
    def has_field(variant: Swap | None) -> bool:
        jars = classpath(application.install(variant).jars)
        return f" {message};" in call([java().with_name("javap"), "-cp", jars, swap.culprit], SOURCES)

    return has_field(None) and not has_field(swap)


def prove(application: Application) -> Path:
    """The file of what the JVM printed when it crashed."""
    swap = application.swap

    def worked(outcome: Outcome) -> bool:
        return outcome.status == 0 and bool(re.search(application.success, outcome.output))

    def fill(folder: Path) -> None:
        clean = launch(application, None)
        if not worked(clean) or LINKAGE_ERROR.search(clean.output):
            raise BenchmarkError(f"{application.name} does not run clean:\n{clean.output[-3000:]}")
        crash = launch(application, swap)
        error = re.search(rf"java\.\w+\.{swap.throws}: (.+)", crash.output)
        if worked(crash) or not error or not _blames_culprit(application, error[1]):
            raise BenchmarkError(f"{application.name} does not crash as {swap} says:\n{crash.output[-3000:]}")
        (folder / "clean.log").write_text(clean.output)
        (folder / "crash.log").write_text(crash.output)

    key = digest(java(), swap, application.success, application.install(None), application.install(swap))
    return once(f"proofs/{application.name}-{key}", fill) / "crash.log"
