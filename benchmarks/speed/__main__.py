"""Print the table of time and memory. Run it on a quiet machine."""

import argparse
import compileall
import os
import platform
import sys
from pathlib import Path

import cpscan
from benchmarks.speed import rows, wide
from benchmarks.speed.measure import measure


def _options() -> argparse.Namespace:
    names = list(dict.fromkeys(each.row for each in rows.comparisons()))
    tools = list(dict.fromkeys(each.tool for each in rows.comparisons()))
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=names, default=names)
    parser.add_argument("--tools", nargs="+", choices=tools, default=tools, help="cpscan always runs")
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
    method = options.repeats, options.limit, options.slow
    if options.wide is None:
        chosen = [each for each in rows.comparisons() if each.row in options.rows]
        compared = [each for each in chosen if each.tool in ("cpscan", *options.tools)]
        results = measure([*(each.subject for each in chosen), *(each.against for each in compared)], *method)
        # A run with nothing to be compared with still shows its own figure, once.
        lone = {(each.row, each.subject): each for each in reversed(chosen)}
        lone_rows = [each for each in lone.values() if each.row not in {other.row for other in compared}]
        print(rows.table([each for each in chosen if each in compared or each in lone_rows], results))
    else:
        words = options.wide or [""]
        cases = [case for case in wide.cases() if any(word in f"{case.group} {case.title}" for word in words)]
        results = measure([s for case in cases for size, s in case.subjects.items() if size in options.sizes], *method)
        print(wide.table(cases, results))
    cores = len(os.sched_getaffinity(0))
    print(f"\n{cores} cores, {platform.machine()}, Python {platform.python_version()}; medians of wall time.")
    return 1 if any(subject.is_cpscan and result.fault for subject, result in results.items()) else 0


if __name__ == "__main__":
    sys.exit(main())
