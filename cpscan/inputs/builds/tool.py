"""Runs a project's build tool."""

import logging
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence

from cpscan.inputs.builds.stopping import stop
from cpscan.inputs.text import clean_log
from cpscan.model.errors import InputError
from cpscan.model.secrets import redact

_SHORTEST_SECRET = 4  # to hide a shorter value wherever it stands would garble the log


def run_tool(
    program: str,
    wrapper: str,
    arguments: list[str],
    folder: str,
    root: str,
    *,
    shown: Sequence[str],
    environment: dict[str, str] | None = None,
) -> tuple[int, str]:
    """Its exit status, and all that it printed but for secrets.

    The wrapper in the build's `root` goes before the program on PATH. `shown` are the arguments that the user gave.
    """
    names = (f"{wrapper}.cmd", f"{wrapper}.bat") if os.name == "nt" else (wrapper,)
    if script := next(filter(os.path.isfile, (os.path.join(root, name) for name in names)), None):
        command = [script] if os.access(script, os.X_OK) else ["sh", script]
    elif installed := shutil.which(program):
        command = [installed]
    else:
        raise InputError(f"{folder} has no {wrapper}, and {program} is not on PATH; install it, or scan a saved report")
    line = f"{shlex.join(command)} {_without_values(shown)}".rstrip()
    logging.getLogger("cpscan").info("running %s to resolve dependencies", line)
    # A file and no pipe: a daemon that the tool leaves behind would hold a pipe open.
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            process = subprocess.Popen(
                [*command, *arguments],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # so that all it starts can be stopped together
            )
        except OSError as error:
            raise InputError(f"cannot run {command[-1]}: {error.strerror}") from None
        try:
            status = process.wait()
        except BaseException:  # Ctrl-C, or the SystemExit that the command line makes of SIGTERM
            stop(process)
            raise
        log.seek(0)
        return status, _without_secrets(clean_log(log.read()), arguments)


def last_lines(log: str) -> str:
    return " ".join(log.strip().split("\n")[-4:])[-600:]


def _without_values(arguments: Sequence[str]) -> str:
    """A property of any name may hold a secret. Those that only serve cpscan are left out."""
    shown = (argument for argument in arguments if not argument.startswith("-Dcpscan."))
    return redact(" ".join(re.sub(r"(?s)=.+", "=***", argument) for argument in shown))


def _without_secrets(log: str, arguments: list[str]) -> str:
    """The build may repeat a secret that it was given, without the name that marks it as one."""
    secrets = (argument.partition("=")[2] for argument in arguments if redact(argument) != argument)
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            log = log.replace(secret, "***")
    return redact(log)
