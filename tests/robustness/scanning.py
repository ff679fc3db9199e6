"""Scans that have one sure finding beside whatever a test adds."""

import subprocess
import sys

from tests.cli.running import Outcome
from tests.formats.specimens import class_file
from tests.inputs.making import jar

SCAN = ("scan", "--release", "17", "--format", "json")


def conflict():
    """Two jars with different copies of one class."""
    return [jar(f"{n}.jar", {"lib/Twice.class": class_file("lib/Twice", code=bytes(n) + b"\xb1")}) for n in (1, 2)]


def messages(outcome, rule):
    """The messages of a rule's findings; for a rule about classes, with the classes and entries that they name."""
    fields = ("message",) if rule == "broken-entry" else ("message", "classes", "entries")
    return "\n".join(str(x[field]) for x in outcome.findings() if x["rule"] == rule for field in fields)


def assert_reported(outcome, *words, rule="broken-entry"):
    assert (outcome.status, outcome.err) == (1, ""), outcome.err
    assert any(x["rule"] == "shadowed-class" and "lib.Twice" in x["classes"] for x in outcome.findings())
    for word in words:
        assert word in messages(outcome, rule), [(x["rule"], x["message"]) for x in outcome.findings()]


def assert_refused(outcome, *words):
    assert (outcome.status, outcome.out) == (2, ""), outcome.out
    assert outcome.err.startswith("cpscan: error: "), outcome.err
    assert outcome.err.count("\n") == 1, outcome.err
    for word in words:
        assert word in outcome.err, outcome.err


def command(prelude, *arguments):
    """cpscan in a process of its own, after these lines of Python."""
    return [sys.executable, "-c", f"{prelude}\nfrom cpscan.cli import main\nmain()", *map(str, arguments)]


def run_after(prelude, *arguments):
    done = subprocess.run(command(prelude, *arguments), capture_output=True, text=True, timeout=120)
    return Outcome(done.returncode, done.stdout, done.stderr)
