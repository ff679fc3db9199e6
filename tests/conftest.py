"""Makes sure that the tests run the source as it now stands, compiled or not."""

import hashlib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
RECORD = ROOT / "cpscan/compiled.sha256"


def is_compiled_from_this_source():
    if not RECORD.exists():
        return False
    for line in RECORD.read_text().splitlines():
        digest, name = line.split(maxsplit=1)
        source = ROOT / name
        if not source.exists() or hashlib.sha256(source.read_bytes()).hexdigest() != digest:
            return False
    return True


@pytest.fixture(autouse=True, scope="session")
def no_terminal_width():
    """The workers of pytest-xdist inherit COLUMNS, and the text report would be wrapped to it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("COLUMNS", raising=False)
        yield


def pytest_report_header():
    if RECORD.exists():
        return "cpscan: compiled"
    return "cpscan: not compiled, so slow; `python hatch_build.py` compiles it, given a C compiler"


# Done on import, since the next conftest.py imports cpscan. Python prefers a compiled module to its source, here and
# in every process that a test starts. The note that there is no compiler goes too: the header above has said it.
if not is_compiled_from_this_source():
    for pattern in ("*.so", "*.pyd", RECORD.name, "no-compiler.txt"):
        for file in (ROOT / "cpscan").rglob(pattern):
            file.unlink(missing_ok=True)
