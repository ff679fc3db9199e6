"""Print the table of false alarms and of crashes caught."""

import argparse
import sys

from tabulate import tabulate

from benchmarks.accuracy.application import Application
from benchmarks.accuracy.familiar import FAMILIAR
from benchmarks.accuracy.held_out import HELD_OUT
from benchmarks.accuracy.judge import Score, judge_cpscan, judge_peer
from benchmarks.accuracy.proof import prove
from benchmarks.fetch import BenchmarkError, note
from benchmarks.peers import LINKAGE_PEERS

CHOICES = {"familiar": FAMILIAR, "held-out": HELD_OUT} | {each.name: [each] for each in FAMILIAR + HELD_OUT}
TITLES = {"cpscan": "cpscan"} | {name: peer.title for name, peer in LINKAGE_PEERS.items()}


def _score(tool: str, application: Application) -> Score | None:
    trace = prove(application)
    try:
        return judge_cpscan(application, trace) if tool == "cpscan" else judge_peer(LINKAGE_PEERS[tool], application)
    except BenchmarkError as fault:
        note(f"{tool} gave no result on {application.name}: {fault}")
        return None


def _description(application: Application) -> list[str]:
    swap = application.swap
    jars = len(application.install(None).jars)
    return [application.name, str(jars), f"{swap.replaces} → {swap.jar.name}", swap.throws]


def _column(scores: list[Score | None]) -> list[str]:
    cells = [f"{len(s.false_alarms)}, {'caught' if s.caught else 'missed'}" if s else "no result" for s in scores]
    done = [score for score in scores if score]
    false_alarms, caught = sum(len(s.false_alarms) for s in done), sum(s.caught for s in done)
    return [*cells, f"{false_alarms}, {caught} of {len(scores)}" if done else "no result"]


def _table(applications: list[Application], scores: dict[str, list[Score | None]]) -> str:
    columns = {TITLES[tool]: _column(its_scores) for tool, its_scores in scores.items()}
    if own := scores.get("cpscan"):
        explained = [bool(score and score.explained) for score in own]
        errors = [score.false_errors if score else 0 for score in own]
        others = [score.others if score else 0 for score in own]
        columns["`explain` names the jar"] = ["yes" if each else "no" for each in explained]
        columns["`explain` names the jar"].append(f"{sum(explained)} of {len(own)}")
        columns["cpscan's false alarms that are errors"] = [*map(str, errors), str(sum(errors))]
        columns["cpscan's other errors and warnings"] = [*map(str, others), str(sum(others))]
    labels = [*map(_description, applications), ["**all**", "", "", ""]]
    rows = [[*label, *cells] for label, *cells in zip(labels, *columns.values())]
    return tabulate(rows, ["application", "jars", "swap", "the JVM throws", *columns], "github", disable_numparse=True)


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("--apps", nargs="+", choices=CHOICES, default=["familiar", "held-out"])
    parser.add_argument("--tools", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--details", action="store_true", help="also list the false alarms, and where each trace is")
    options = parser.parse_args()
    applications = list(dict.fromkeys(each for name in options.apps for each in CHOICES[name]))
    scores = {tool: [_score(tool, each) for each in applications] for tool in options.tools}
    print(_table(applications, scores))
    print("\nEach tool's cell: false alarms on the untouched application, then the crash after the swap.")
    if options.details:
        for at, application in enumerate(applications):
            print(f"\n{application.name}: {prove(application)}")
            for tool, its_scores in scores.items():
                for error in score.false_alarms if (score := its_scores[at]) else ():
                    print(f"- {tool}: {error}")
    return 0 if all(scores.get("cpscan", ())) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchmarkError as fault:
        sys.exit(str(fault))
