"""A measure of work that, unlike seconds, is the same on every run."""

import sys


def lines_run(function, *arguments):
    """The lines of cpscan's uncompiled Python that the call runs."""
    lines = 0

    def trace(frame, event, argument):
        nonlocal lines
        lines += event == "line"
        return trace if "cpscan" in frame.f_globals.get("__name__", "") else None

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        function(*arguments)
    finally:
        sys.settrace(earlier)
    return lines
