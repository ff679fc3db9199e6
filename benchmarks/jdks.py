"""The installed JDKs: Java 17 runs the applications and the other tools, and the newest gives jdeps."""

import functools
import os
import re
import shutil
from pathlib import Path

from benchmarks.fetch import BenchmarkError

RELEASE = 17


@functools.cache
def installed() -> dict[int, Path]:
    compilers = [*Path("/usr/lib/jvm").glob("*/bin/javac"), shutil.which("javac")]
    compilers += [Path(home, "bin/javac") for name, home in os.environ.items() if name.startswith("JAVA_HOME")]
    homes = [Path(compiler).resolve().parents[1] for compiler in compilers if compiler]
    return {
        int(version[1]): home
        for home in homes
        if (home / "release").exists()
        and (version := re.search(r'JAVA_VERSION="(\d+)', (home / "release").read_text()))
    }


def java_home() -> Path:
    if RELEASE not in installed():
        raise BenchmarkError(f"JDK {RELEASE} is not installed; name it in JAVA_HOME")
    return installed()[RELEASE]


def java() -> Path:
    return java_home() / "bin" / "java"


def newest() -> int:
    return max(installed(), default=RELEASE)
