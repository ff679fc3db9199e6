"""The JDKs and programs that tests need. A test whose tool is absent skips, unless CPSCAN_TEST_STRICT is set."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest


def absent(what):
    (pytest.fail if os.environ.get("CPSCAN_TEST_STRICT") else pytest.skip)(f"{what} is not installed")


def program(name):
    return shutil.which(name) or absent(name)


def _release(home):
    if (home / "release").exists():
        return int(re.search(r'JAVA_VERSION="(?:1\.)?(\d+)', (home / "release").read_text())[1])
    banner = subprocess.run([home / "bin/java", "-version"], capture_output=True, text=True).stderr
    return int(re.search(r'version "(?:1\.)?(\d+)', banner)[1])


def _installed_jdks():
    named = os.environ.get("CPSCAN_TEST_JDKS", "").split(os.pathsep)
    on_path = [Path(java).resolve().parents[1] for java in [shutil.which("java")] if java]
    homes = [*map(Path, filter(None, named)), *on_path, *sorted(Path("/usr/lib/jvm").glob("*"))]
    found = {}
    for home in homes:
        if (home / "bin/java").exists() and home.resolve() not in found.values():
            found.setdefault(_release(home), home.resolve())
    return dict(sorted(found.items()))


JDKS = _installed_jdks()


def jdk(release):
    return JDKS.get(release) or absent(f"Java {release}")
