"""Standard output, standard error and the files that were asked for."""

import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cpscan.model.errors import CpscanError
from cpscan.model.secrets import redact
from cpscan.output.style import Style, page


def style(verbose: bool = False) -> Style:
    on_terminal = sys.stdout is not None and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    columns = shutil.get_terminal_size(fallback=(0, 0)).columns  # COLUMNS, or else the terminal's own
    return Style(colour=on_terminal and not os.environ.get("NO_COLOR"), verbose=verbose, width=columns or None)


def show(document: str, *, for_people: bool) -> None:
    """Text for people follows the locale; any other format is UTF-8 everywhere."""
    if sys.stdout is None:
        raise CpscanError("cannot write the report: standard output is closed")
    data = document.encode(sys.stdout.encoding if for_people else "utf-8", "backslashreplace")
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        pass  # as under `| head`: the reader has what it wants, and the verdict stands
    except OSError as error:
        raise CpscanError(f"cannot write the report: {error.strerror}") from error


def save(document: str, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(document.encode("utf-8", "backslashreplace"))
    except OSError as error:
        raise CpscanError(f"cannot write {path}: {error.strerror}") from error


def say(message: str) -> None:
    if sys.stderr is not None:
        with suppress(OSError):
            fitted = Style(width=_width_for_messages())
            paragraphs = f"cpscan: {redact(message)}".split("\n")
            sys.stderr.write(page(line for text in paragraphs for line in fitted.paragraph(text)))
            sys.stderr.flush()


def _width_for_messages() -> int | None:
    try:
        return os.get_terminal_size(sys.stderr.fileno()).columns or None
    except OSError:  # it is no terminal
        return None


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


@contextmanager
def messages() -> Iterator[None]:
    """Sends the log to standard error."""
    log, handler = logging.getLogger("cpscan"), _Messages()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """On a terminal only, and gone when the work is done."""
    if sys.stderr is None or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield None
        return

    from rich.console import Console
    from rich.progress import Progress

    # With no thread of its own to redraw it, since workers are forked while it shows.
    terminal = Console(stderr=True, soft_wrap=True)
    bar = Progress(console=terminal, transient=True, auto_refresh=False, redirect_stdout=False)
    task = bar.add_task("reading")

    def draw(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if done < total:
            bar.live.start()
            bar.refresh()
        else:
            bar.live.stop()

    try:
        yield draw
    finally:
        bar.live.stop()
