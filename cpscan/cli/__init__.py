"""The command line."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

NO_VERDICT = 2
INTERRUPTED = 130
# The build leaves this file where it found no C compiler. pip hides what a build prints.
_NO_COMPILER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "no-compiler.txt")


def main() -> NoReturn:
    # A run is short and makes few cycles; collecting would walk its large tables again and again.
    gc.disable()
    # CI services cancel with SIGTERM, and a closed terminal sends SIGHUP. Unwind as for Ctrl-C, so that no worker or
    # scratch file is left. Windows has no SIGHUP, and `nohup` asks that it be ignored.
    for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
    status = run(sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    os._exit(status)  # freeing millions of objects one by one would only take time


def run(arguments: Sequence[str]) -> int:
    """One command's exit status. Status 1 comes only from a verdict."""
    try:
        from cpscan.cli.commands import invoke

        if os.path.exists(_NO_COMPILER):
            _advise_compiling()
        return invoke(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        with suppress(OSError):
            _complain(error)
        return NO_VERDICT


def _advise_compiling() -> None:
    from cpscan.api.notices import is_first_time
    from cpscan.cli.console import say

    if is_first_time(_NO_COMPILER):
        with open(_NO_COMPILER, encoding="utf-8") as advice:
            say(advice.read())


def _complain(error: Exception) -> None:
    from cpscan.cli.console import say
    from cpscan.model.errors import CpscanError

    if os.environ.get("CPSCAN_DEBUG"):
        import traceback

        traceback.print_exception(error)
    if isinstance(error, CpscanError):
        say(f"error: {error}")
    elif isinstance(error, OSError):
        say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error.strerror or error}")
    elif isinstance(error, MemoryError):
        say("error: out of memory")
    else:
        say(f"internal error: {type(error).__name__}: {error}\nThis is a fault in cpscan. CPSCAN_DEBUG=1 shows where.")
