"""What the command line adds to a report: the terminal's width, `--verbose`, and the grouping of a log's errors."""

import fcntl
import json
import os
import pty
import re
import shutil
import struct
import subprocess
import termios
from contextlib import suppress
from pathlib import Path

import pytest

from tests.cli.running import CPSCAN, process

PAD = "java.lang.NoSuchMethodError: 'java.lang.String text.Strings.pad(java.lang.String, int)'"
PAD_IN_JAVA_8 = "java.lang.NoSuchMethodError: text.Strings.pad(Ljava/lang/String;I)Ljava/lang/String;"


def on_a_terminal(*arguments, columns=60):
    """All that a terminal of this width is sent, from standard output and standard error."""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    shown = b""
    with subprocess.Popen([*CPSCAN, *arguments], stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        with suppress(OSError):  # Linux reports the end as an error
            while data := os.read(screen, 1 << 16):
                shown += data
    os.close(screen)
    return shown.decode()


def plain_lines(shown):
    return re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", shown).splitlines()


def test_a_terminal_gets_colour_and_a_pipe_whole_lines(example):
    assert "\x1b[1;31m" in on_a_terminal("scan", "app.jar")
    assert PAD.removeprefix("java.lang.") in process(*CPSCAN, "scan", "app.jar").out


@pytest.mark.parametrize(
    "command",
    ["scan app.jar", "tree app.jar", "which * app.jar", "rules", "scan app.jar --main shop.Absent", "--help"],
)
def test_lines_fit_the_terminal(example, command):
    lines = plain_lines(on_a_terminal(*command.split()))
    assert 40 < max(map(len, lines)) <= 60


def test_tree_gives_a_terminal_names_and_a_pipe_paths(cli, example):
    assert "  textkit-2.3.jar  (org.example; 1 class" in "\n".join(
        plain_lines(on_a_terminal("tree", "lib", columns=99))
    )
    assert f"  {Path('lib/textkit-2.3.jar').absolute()}  (org.example:textkit:2.3; 1 class" in cli("tree", "lib").out


@pytest.mark.parametrize("command", ["which text.Strings", "why textkit", "tree --verbose"])
def test_a_path_can_be_copied_from_a_terminal(example, command):
    folder = Path("a folder with spaces, whose name alone is wider than the terminal is").absolute()
    shutil.copytree("lib", folder)
    lines = plain_lines(on_a_terminal(*command.split(), folder))
    assert any(str(folder / "textkit-2.3.jar") in line for line in lines)
    assert all(str(folder) in line for line in lines if len(line) > 60)


def test_verbose_asks_for_info_in_sarif(cli, example):
    def levels(*options):
        printed = cli("scan", "app.jar", "--format", "sarif", "-o", "sarif=saved.sarif", *options).json()
        assert printed == json.loads(Path("saved.sarif").read_text())
        return {result["level"] for result in printed["runs"][0]["results"]}

    assert levels("--verbose") - levels() == {"note"}


def test_explain_gives_a_repeated_error_once(cli, example):
    Path("crash.log").write_text(f"{PAD}\n{PAD}\n{PAD_IN_JAVA_8}\nrequest failed: {PAD} [id=5]\n")
    out = cli("explain", "crash.log", "app.jar").out
    assert out.count("NoSuchMethodError") == 1
    assert out.endswith("this classpath produces that error  (4 times)\n")
