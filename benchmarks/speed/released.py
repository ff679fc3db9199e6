"""The last release of cpscan, installed from this repository's history."""

import shutil
import sys
from pathlib import Path

from benchmarks.fetch import ROOT, call, once

COMMIT = "9aa139d"


def python() -> Path:
    """The interpreter of a virtual environment that has it."""

    def fill(folder: Path) -> None:
        call(["git", "archive", "--output", folder / "source.zip", COMMIT], ROOT)
        shutil.unpack_archive(folder / "source.zip", folder / "source")
        call([sys.executable, "-m", "venv", "venv"], folder)
        call([folder / "venv/bin/pip", "install", "./source"], folder)

    return once(f"cpscan-{COMMIT}", fill) / "venv/bin/python"
