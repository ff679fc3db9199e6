"""Published artifacts, fetched by Maven at test time."""

import contextlib
import subprocess
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

CACHE = user_cache_path("cpscan-tests")
DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"


def artifact(coordinate: str) -> Path:
    """The file of `group:name:version[:type[:classifier]]`."""
    folder = CACHE / "artifacts" / coordinate.replace(":", "_")
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            options = [f"-Dartifact={coordinate}", f"-DoutputDirectory={scratch}/out"]
            subprocess.run(["mvn", "-q", "-B", f"{DEPENDENCY_PLUGIN}:copy", *options], cwd=scratch, check=True)
            with contextlib.suppress(OSError):  # another worker was quicker
                Path(scratch, "out").rename(folder)
    return next(folder.iterdir())
