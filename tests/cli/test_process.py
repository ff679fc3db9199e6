"""cpscan among other processes: streams, signals, locales and shells."""

import contextlib
import os
import pty
import shutil
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import cpscan
from cpscan.cli.console import progress_bar, say
from tests.cli.running import CPSCAN, process

pytestmark = pytest.mark.usefixtures("example")


def test_a_fault_exits_2_and_shows_its_traceback_only_on_request(cli, monkeypatch):
    monkeypatch.setattr(cpscan, "tree", lambda *_: 1 / 0)
    quiet = cli("tree")
    monkeypatch.setenv("CPSCAN_DEBUG", "1")
    loud = cli("tree")
    assert quiet.status == loud.status == 2
    assert "internal error: ZeroDivisionError" in quiet.err
    assert ("Traceback" in quiet.err, "Traceback" in loud.err) == (False, True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_a_full_disk_is_no_verdict():
    with open("/dev/full", "wb") as full:
        outcome = process(*CPSCAN, "scan", "lib/textkit-2.3.jar", stdout=full)
    assert (outcome.status, outcome.err) == (2, "cpscan: error: cannot write the report: No space left on device\n")


@pytest.mark.parametrize(("jar", "status"), [("app.jar", 1), ("lib/textkit-2.3.jar", 0)])
def test_a_closed_pipe_leaves_the_verdict_as_it_is(jar, status):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert process(*CPSCAN, "scan", jar, stdout=pipe) == (status, "", "")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_it_quietly(number):
    def restore():  # a shell starts its background jobs with SIGINT ignored
        signal.signal(number, signal.SIG_DFL)

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*CPSCAN, "scan", "-"], **pipes, preexec_fn=restore) as child:
        child.stdin.write(b"\n" * 2_000_000)  # more than a pipe holds: once this returns, cpscan is reading
        child.stdin.flush()
        child.send_signal(number)
        out, err = child.communicate()
    assert (child.returncode, out, err.strip()) == (128 + number, b"", b"")


def test_under_nohup_it_outlives_the_terminal():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["nohup", *CPSCAN, "tree", "-"], **pipes) as child:
        child.stdin.write(b"lib/textkit-2.3.jar\n" * 5000)  # more than a pipe holds
        child.stdin.flush()
        child.send_signal(signal.SIGHUP)
        child.communicate()
    assert child.returncode == 0


def test_any_name_in_any_locale():
    shutil.copy("lib/text-utils-1.0.jar", "lib/größe-日本.jar")
    shutil.copy("lib/textkit-2.3.jar", os.fsdecode(b"lib/not-utf8-\xff.jar"))
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    files = [
        f"-o{format}=out.{format}" for format in ("json", "sarif", "junit", "github", "gitlab", "markdown", "html")
    ]
    for environment in (ascii_only, {"PYTHONIOENCODING": "cp1252"}):
        outcome = process(*CPSCAN, "scan", "lib", *files, **environment)
        assert (outcome.status, outcome.err) == (1, "")
    assert "größe-日本.jar" in Path("out.html").read_text("utf-8")


def on_a_terminal(**environment):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm"} | environment
    shown = b""
    with subprocess.Popen([*CPSCAN, "scan", "app.jar", "--no-cache"], stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        with contextlib.suppress(OSError):  # the end of a terminal's output
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_colour_and_progress_are_for_a_terminal_alone(cli):
    shown = on_a_terminal()
    assert "\x1b[1;31mFAILED" in shown
    assert "\nFAILED" in on_a_terminal(NO_COLOR="1")
    piped = cli("scan", "app.jar", "--no-cache")
    assert "\x1b" not in piped.out + piped.err


def test_the_progress_bar(monkeypatch, capsys):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress_bar() as progress:
        progress(1, 3)
        say("a message [that is no markup]")
    shown = capsys.readouterr().err
    assert "reading" in shown
    assert "33%" in shown
    assert "cpscan: a message [that is no markup]\n" in shown
    assert shown.endswith("\x1b[2K")  # the bar is wiped before the report


def test_output_does_not_depend_on_the_hash_seed():
    runs = [process(*CPSCAN, "scan", "app.jar", "--format", "html", PYTHONHASHSEED=seed) for seed in "12"]
    assert runs[0] == runs[1]
    assert runs[0].status == 1


def test_version_and_help(cli):
    assert cli("--version") == (0, f"cpscan {version('cpscan')}\n", "")
    for command in ("scan", "which", "why", "explain", "tree", "graph", "diff", "rules"):
        outcome = cli(command, "--help")
        assert outcome.status == 0
        assert f"    cpscan {command} " in outcome.out


def test_help_and_rules_load_no_heavy_library():
    script = "import sys, cpscan.cli as c; c.run(['--help']); c.run(['rules']); print(*sys.modules, file=sys.stderr)"
    loaded = set(process(sys.executable, "-c", script).err.split())
    assert "cpscan.gate.policy" in loaded
    assert not loaded & {"networkx", "lxml", "jinja2", "tabulate", "rich", "charset_normalizer"}


def test_completion_in_bash():
    script = """
        eval "$(_CPSCAN_COMPLETE=source_bash cpscan)"
        offer() { COMP_WORDS=(cpscan "$@"); COMP_CWORD=$#; _cpscan_completion cpscan; echo "${COMPREPLY[*]}"; }
        offer wh; offer scan --base; offer scan --format sa; offer scan --rule shadowed
    """
    assert process("bash", "-c", script).out.splitlines() == [
        "which why",
        "--baseline",
        "sarif",
        "shadowed-class shadowed-resource",
    ]
