"""Where cpscan and the JVM disagree about a program."""

import dataclasses
import zipfile
from pathlib import Path

from tests.jvm.trial import Trial

SEVERITIES = [None, "info", "warning", "error"]
LAUNCH = "the launch"  # the culprit when the JVM refuses to start


def scan_faults(trial, throws, **how):
    ask = trial.ask
    status, report = trial.cpscan("scan", **how)
    findings = [finding for classpath in report["classpaths"] for finding in classpath["findings"]]
    errors = [finding for finding in findings if finding["severity"] == "error"]
    predicted = [finding for finding in errors if finding["throws"]]
    said = [
        (x["severity"], x["message"], x["classes"]) for x in findings if x["throws"] or x["rule"] == "missing-class"
    ]
    if not throws and predicted:
        yield f"false alarm: the JVM ran clean, cpscan says {said}"
    caught = any(x["throws"] == throws and ask.culprit in [LAUNCH, *x["classes"]] for x in predicted)
    if throws and not caught:
        yield f"missed: the JVM threw {throws} over {ask.culprit}, cpscan says {said}"
    if status != bool(errors):
        yield f"exit {status} with {len(errors)} errors"
    for rule, wanted in ask.findings.items():
        got = max((x["severity"] for x in findings if x["rule"] == rule), key=SEVERITIES.index, default=None)
        if got != wanted:
            yield f"{rule}: wanted {wanted}, got {got}"


def explain_faults(trial, trace):
    """The diagnosis of the real trace names the culprit and, if a jar has it, that jar."""
    culprit = trial.ask.culprit
    holders = {jar for jar in _jars(trial) if f"{culprit.replace('.', '/')}.class" in zipfile.ZipFile(jar).namelist()}
    for entry_points in (True, False):
        diagnoses = trial.explain(trace, entry_points=entry_points)
        named = [x for diagnosis in diagnoses for x in diagnosis["findings"] if culprit in [LAUNCH, *x["classes"]]]
        if not any(holders.intersection(x["entries"]) or not holders for x in named):
            said = [(x["verdict"], [(y["classes"], y["entries"]) for y in x["findings"]]) for x in diagnoses]
            yield f"explain (entry points: {entry_points}) does not name {culprit}: {said}"
        elif denied := [x["error"] for x in diagnoses if not x["findings"]]:
            yield f"explain (entry points: {entry_points}) denies {denied}"


def mended_faults(trial, trace):
    """The program as it was before it was broken has no such failure."""
    mended = Trial(trial.work, dataclasses.replace(trial.ask, args=trial.work.mended, culprit=None, findings={}))
    if not mended.run().throws:  # a fault that lies in the JDK is not mended
        yield from (f"mended, {fault}" for fault in scan_faults(mended, None))
        for diagnosis in mended.explain(trace):
            if diagnosis["findings"] or "cannot produce" not in diagnosis["verdict"]:
                yield f"mended, explain says: {diagnosis['verdict']}"


def _jars(trial):
    named = [Path(x) for word in trial.ask.args for x in word.split(":") if x.startswith("/")]
    return [str(x.resolve()) for x in [*trial.work.root.glob("*.jar"), *named] if zipfile.is_zipfile(x)]
