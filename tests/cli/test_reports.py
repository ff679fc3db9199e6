"""What the command line adds to a report: the terminal's width, `--verbose`, and the grouping of a log's errors."""

import fcntl
import json
import os
import pty
import re
import struct
import termios
from pathlib import Path

from tests.cli.running import CPSCAN, process

PAD = "java.lang.NoSuchMethodError: 'java.lang.String text.Strings.pad(java.lang.String, int)'"
PAD_IN_JAVA_8 = "java.lang.NoSuchMethodError: text.Strings.pad(Ljava/lang/String;I)Ljava/lang/String;"


def test_a_terminal_gets_lines_that_fit_and_a_pipe_whole_ones(example):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 60, 0, 0))
    process(*CPSCAN, "scan", "app.jar", stdout=terminal, COLUMNS="", TERM="xterm", NO_COLOR="")
    shown = ""
    while not re.search(r"FAILED(?s:.*)\)\r\n", shown):
        shown += os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)
    assert "\x1b[1;31m" in shown
    assert max(map(len, re.sub(r"\x1b\[[\d;]*m", "", shown).splitlines())) <= 60
    assert PAD.removeprefix("java.lang.") in process(*CPSCAN, "scan", "app.jar", COLUMNS="").out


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
