"""Score cpscan on the programs in benchmarks/swaps/programs, healthy and with one library swapped or removed."""

import argparse
import sys
from collections import Counter
from typing import Any

from tabulate import tabulate

from benchmarks.fetch import BenchmarkError
from benchmarks.swaps.program import CLEAN, PROGRAMS, Program, resolve

Finding = dict[str, Any]


def _predictions(findings: list[Finding]) -> dict[tuple[str, ...], Finding]:
    errors = [finding for finding in findings if finding["severity"] == "error" and finding["throws"]]
    return {(error["throws"], *error["classes"]): error for error in errors}


def _score(healthy: Program, variants: dict[Program, str]) -> Counter[str]:
    """Print each miss and each false alarm on the way."""
    findings = healthy.findings()
    false_alarms = _predictions(findings)
    warnings = [finding for finding in findings if finding["severity"] == "warning"]
    for finding in [*false_alarms.values(), *warnings]:
        print(f"{healthy}: {finding['severity']}: {finding['message']}")
    count = Counter(healthy=1, false=int(bool(false_alarms)), warnings=len(warnings))
    for swapped, verdict in variants.items():
        # Only a prediction that the healthy program lacks counts.
        new = [error for key, error in _predictions(swapped.findings()).items() if key not in false_alarms]
        if verdict == CLEAN:
            count.update(clean=1, flagged=int(bool(new)))
            if new:
                print(f"{swapped}: runs clean, but {new[0]['message']}")
        else:
            exact = any(error["throws"] == verdict for error in new)
            count.update(crashes=1, caught=int(bool(new)), exact=int(exact))
            if not new:
                print(f"{swapped}: missed {verdict}")
    return count


def _table(count: Counter[str]) -> str:
    rows = [
        ("crashes that the scan predicts", "{caught} of {crashes}"),
        ("of those, with the JVM's error", "{exact}"),
        ("healthy programs with a predicted crash", "{false} of {healthy}"),
        ("warnings on the healthy programs", "{warnings}"),
        ("changes that run clean, yet get a predicted crash", "{flagged} of {clean}"),
    ]
    return tabulate([(label, cell.format_map(count)) for label, cell in rows], ["", "cpscan"], "github")


def main() -> None:
    names = sorted(folder.name for folder in PROGRAMS.iterdir())
    parser = argparse.ArgumentParser("python -m benchmarks.swaps", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--prove", action="store_true", help="first check each recorded verdict on a JVM")
    parser.add_argument("--remove", action="store_true", help="take one jar away at a time, in place of the swaps")
    options = parser.parse_args()
    programs = [Program(name) for name in options.only]
    verdicts = dict.fromkeys(programs, CLEAN)
    if not options.remove:
        verdicts |= {each: verdict for program in programs for each, verdict in program.swaps().items()}
    resolve(list(verdicts))
    if options.prove:
        for program, recorded in verdicts.items():
            if (verdict := program.verdict()) != recorded:
                raise BenchmarkError(f"{program} is recorded as {recorded}, but the JVM says {verdict}")
    scores = (_score(each, each.removals() if options.remove else each.swaps()) for each in programs)
    print(_table(sum(scores, Counter())))


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as fault:
        sys.exit(str(fault))
