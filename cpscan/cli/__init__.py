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
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def main() -> NoReturn:
    # numpy would start a BLAS thread for each core, which costs time and serves nothing here.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # In a virtual machine a fresh huge page costs more than a short run gets back from it.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    # A run is short and makes few cycles; collecting would walk its large tables again and again.
    gc.disable()
    _keep_freed_memory()
    # CI services cancel with SIGTERM: unwind as for Ctrl-C, so that no worker or scratch file is left.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    status = run(sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    os._exit(status)  # freeing millions of objects one by one would only take time


def _keep_freed_memory() -> None:
    """glibc hands large blocks back at once, so every new array would pay for fresh pages."""
    if sys.platform == "linux":
        import ctypes

        with suppress(OSError, AttributeError):
            for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
                ctypes.CDLL(None).mallopt(option, 1 << 30)


def run(arguments: Sequence[str]) -> int:
    """One command's exit status. Status 1 comes only from a verdict."""
    try:
        from cpscan.cli.commands import invoke

        return invoke(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        with suppress(OSError):
            _complain(error)
        return NO_VERDICT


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
