"""Runs a project's build tool."""

import logging
import os
import shlex
import shutil
import subprocess
import tempfile

from cpscan.inputs.text import clean_log
from cpscan.model.errors import InputError


def run_tool(program: str, wrapper: str, arguments: list[str], folder: str, root: str) -> tuple[int, str]:
    """Its exit status and all that it printed. The wrapper in the build's `root` goes before the program on PATH."""
    names = (f"{wrapper}.cmd", f"{wrapper}.bat") if os.name == "nt" else (wrapper,)
    if script := next(filter(os.path.isfile, (os.path.join(root, name) for name in names)), None):
        command = [script] if os.access(script, os.X_OK) else ["sh", script]
    elif installed := shutil.which(program):
        command = [installed]
    else:
        raise InputError(f"{folder} has no {wrapper}, and {program} is not on PATH; install it, or scan a saved report")
    logging.getLogger("cpscan").info("running %s", shlex.join([*command, *arguments]))
    # A file and no pipe: a daemon that the tool leaves behind would hold a pipe open.
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            result = subprocess.run(
                [*command, *arguments], cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        except OSError as error:
            raise InputError(f"cannot run {command[-1]}: {error.strerror}") from None
        log.seek(0)
        return result.returncode, clean_log(log.read())


def last_lines(log: str) -> str:
    return " ".join(log.strip().split("\n")[-4:])[-600:]
