"""Print the table of time and memory. Run it on a quiet machine."""

import argparse
import compileall
import functools
import os
import platform
import sys
from pathlib import Path

import cpscan
from benchmarks.speed import rows, wide
from benchmarks.speed.measure import measure, prepare


def _options() -> argparse.Namespace:
    names = list(dict.fromkeys(each.row for each in rows.comparisons()))
    peers = [each.peer for each in rows.comparisons() if each.peer]
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=names, default=names)
    parser.add_argument("--peers", nargs="+", choices=peers, default=[], help="add rows for these slower tools")
    parser.add_argument("--prepare", action="store_true", help="fetch and build the inputs, and time nothing")
    parser.add_argument("--repeats", type=int, help="timed runs after the first; by default 3, and 0 with --wide")
    parser.add_argument("--limit", type=float, default=150, metavar="SECONDS", help="stop a run after this long")
    parser.add_argument("--slow", type=float, default=20, metavar="SECONDS", help="do not repeat a longer run")
    parser.add_argument(
        "--wide",
        nargs="*",
        metavar="WORD",
        help=f"time every command, input and format instead; or those with a WORD in the title or the kind "
        f"({', '.join(wide.GROUPS)})",
    )
    parser.add_argument("--sizes", nargs="+", choices=wide.SIZES, default=wide.SIZES, help="with --wide")
    options = parser.parse_args()
    if options.repeats is None:
        options.repeats = 3 if options.wide is None else 0
    return options


def main() -> int:
    options = _options()
    # An installed wheel has its bytecode compiled; a checkout may not.
    compileall.compile_dir(Path(cpscan.__file__).parent, quiet=1)
    if options.wide is None:
        chosen = [each for each in rows.comparisons() if each.row in options.rows and each.peer in ("", *options.peers)]
        subjects = [subject for each in chosen for subject in (each.subject, each.against) if subject]
        table = functools.partial(rows.table, chosen)
    else:
        words = options.wide or [""]
        cases = [case for case in wide.cases() if any(word in f"{case.group} {case.title}" for word in words)]
        subjects = [subject for case in cases for size, subject in case.subjects.items() if size in options.sizes]
        table = functools.partial(wide.table, cases)
    if options.prepare:
        prepare(dict.fromkeys(subjects))
        return 0
    results = measure(subjects, options.repeats, options.limit, options.slow)
    print(table(results))
    cores = len(os.sched_getaffinity(0))
    print(f"\n{cores} cores, {platform.machine()}, Python {platform.python_version()}; medians of wall time.")
    return 1 if any(subject.is_cpscan and result.fault for subject, result in results.items()) else 0


if __name__ == "__main__":
    sys.exit(main())
