"""Scan a folder of jars, then swap one jar at a time. Prints the median seconds of a swap.

    python -m benchmarks.speed.what_if FOLDER MAIN_CLASS OLD_JAR NEW_JAR [OLD_JAR NEW_JAR ...]

A swap reads the new jar, relinks, and finds every error and warning, as a trial of `cpscan fix` does.
"""

import gc
import statistics
import sys
import time

from cpscan import Request, Settings
from cpscan.api.queries import prepare
from cpscan.checks.registry import run_checks
from cpscan.model.edit import Replace


def main(folder: str, main_class: str, *jars: str) -> None:
    gc.disable()  # as the command line does
    session, policy = prepare(Request(inputs=(folder,), main=(main_class,), cache=False), Settings(no_config=True))
    harmless = {situation for situation, level in policy.levels.items() if level in ("info", "off")}
    rules = {rule for rule, _ in policy.levels.keys() - harmless}
    scanned = session.analysis(session.engines[0], policy.knowledge)
    run_checks(scanned, policy.rules)
    times = []
    for old, new in zip(jars[::2], jars[1::2], strict=True):
        start = time.perf_counter()
        run_checks(scanned.with_edits([Replace(old, new)]), rules, harmless)
        times.append(time.perf_counter() - start)
    print(statistics.median(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
