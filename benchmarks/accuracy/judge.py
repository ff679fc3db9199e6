"""Score one tool on one application.

cpscan catches the crash by an error with the JVM's throwable and the culprit, which the untouched application lacks.
`explain` must say that the classpath produces the error of the real log, and name the file of the swapped jar.

The other tools have one grade and list each reference, so all that they say of the untouched application is counted,
once for each package at fault. cpscan's errors and warnings of a failure are counted in the same way. For the other
tools, the crash is caught by any new problem that involves the culprit, whatever kind they call it.
"""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.accuracy.application import Application, Installation
from benchmarks.fetch import BenchmarkError, digest, once
from benchmarks.jdks import java_home
from benchmarks.peers.peer import Peer, Problem
from benchmarks.process import CPSCAN, Command, Outcome, run

LIMIT = 300


@dataclass(frozen=True)
class Score:
    false_alarms: list[str]  # the packages at fault
    caught: bool
    false_errors: int = 0  # those of cpscan's false alarms that fail the build
    others: int = 0  # cpscan's errors and warnings that name no failure, such as differing copies of a class
    explained: bool = False


def _cpscan(installation: Installation, *arguments: str | Path) -> Outcome:
    command = Command([*CPSCAN, *arguments, *installation.scan_input, "--java-home", java_home()])
    with tempfile.TemporaryDirectory() as scratch:
        outcome = run(command, Path(scratch), LIMIT)
    if not outcome.is_verdict:
        raise BenchmarkError(outcome.complaint)
    return outcome


def _errors_and_warnings(installation: Installation) -> list[dict[str, Any]]:
    """Each once, though several of a server's applications may share it."""
    classpaths = json.loads(_cpscan(installation, "scan", "--format", "json").stdout)["classpaths"]
    shown = [finding for each in classpaths for finding in each["findings"] if finding["severity"] != "info"]
    return list({(each["rule"], each["message"], *each["classes"]): each for each in shown}.values())


def _packages_at_fault(findings: list[dict[str, Any]]) -> list[str]:
    """Of those that name a failure. A member is written as Java declares it, with its type first."""
    packages = set()
    for finding in findings:
        for broken in (finding["members"] or finding["classes"][:1]) if finding["throws"] else ():
            *type_, name = broken.partition("(")[0].split()
            class_ = name.rpartition(".")[0] if type_ or "(" in broken else name
            packages.add(class_.rpartition(".")[0])
    return sorted(packages)


def _errors_among(findings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [finding for finding in findings if finding["severity"] == "error"]


def judge_cpscan(application: Application, trace: Path) -> Score:
    swap = application.swap
    swapped = application.install(swap)
    before, after = _errors_and_warnings(application.install(None)), _errors_and_warnings(swapped)

    def predict_the_crash(findings: list[dict[str, Any]]) -> bool:
        errors = _errors_among(findings)
        return any(error["throws"] == swap.throws and swap.culprit in error["classes"] for error in errors)

    # Some loggers name a jar beside each frame; to quote such a line explains nothing.
    quoted = [line.strip() for line in trace.read_text().splitlines() if swap.jar.name in line]
    explanation = _cpscan(swapped, "explain", trace)
    own_words = [line for line in explanation.stdout.splitlines() if not any(each in line for each in quoted)]
    return Score(
        false_alarms=_packages_at_fault(before),
        caught=predict_the_crash(after) and not predict_the_crash(before),
        false_errors=len(_packages_at_fault(_errors_among(before))),
        others=sum(not finding["throws"] for finding in before),
        explained=explanation.status == 1 and any(swap.jar.name in line for line in own_words),
    )


def _problems(peer: Peer, installation: Installation) -> set[Problem]:
    def fill(folder: Path) -> None:
        outcome = run(peer.command(installation.jars, installation.entry_points), folder, LIMIT)
        if outcome.status != 0:
            raise BenchmarkError(outcome.complaint)

    key = digest(peer.title, java_home(), installation.jars, installation.entry_points)
    return peer.problems(once(f"peer-reports/{peer.title.split()[0]}-{key}", fill))


def judge_peer(peer: Peer, application: Application) -> Score:
    swap = application.swap
    before, after = (_problems(peer, application.install(variant)) for variant in (None, swap))
    return Score(
        false_alarms=sorted({problem.target.rpartition(".")[0] for problem in before}),
        caught=any(swap.culprit in (problem.source, problem.target) for problem in after - before),
    )
