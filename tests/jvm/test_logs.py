"""`explain` on real stack traces as logs keep them."""

import functools
import json
import re

import pytest

from tests.jvm.kit import RELEASES, Jdk, Run, main
from tests.jvm.programs import OPTIONAL, TEXT, TEXT_WITHOUT_TRIM, java, ship
from tests.jvm.trial import Trial, workspace

BODY = """
    for (int n = 0; n < 2; n++) try { lib.Text.trim(); } catch (Error e) { e.printStackTrace(); }
    try { Integer.parseInt("x"); } catch (Exception e) { e.printStackTrace(); }
    try { opt.Zip.use(); } catch (Error e) { new RuntimeException(new Exception("no start", e)).printStackTrace(); }
    try { Object x = lib.Mode.STRICT; } catch (Error e) {
        new java.util.concurrent.ExecutionException(e).printStackTrace(); }
"""
MODE = "enum lib.Mode { LENIENT, STRICT }"
EXPECTED = [("NoSuchMethodError", "lib.Text"), ("NoClassDefFoundError", "opt.Zip"), ("NoSuchFieldError", "lib.Mode")]


def prefixed(prefix):
    return lambda log: "".join(prefix % n + line for n, line in enumerate(log.splitlines(True), 100))


def traces(log):
    return re.split(r"(?m)^(?=java\.)", log)[1:]


def ecs(trace):
    throws, _, message = trace.splitlines()[0].partition(": ")
    return {"message": "failed", "error": {"type": throws, "message": message, "stack_trace": trace}}


def docker(log):
    return "\n".join(json.dumps({"log": line, "stream": "stderr"}) for line in log.splitlines(True))


FORMS = {
    "plain": lambda log: log,
    "timestamps": prefixed("2024-05-01T10:00:00.%d0000Z "),
    "compose": prefixed("shop-1  | 10:00:00.%d "),
    "maven": prefixed("\x1b[1;31m[ERROR]\x1b[m %.0s"),
    "web page": lambda log: log.replace(" ", "\xa0"),
    "crlf": lambda log: log.replace("\n", "\r\n"),
    "powershell": lambda log: log.replace("\n", "\r\n").encode("utf-16"),
    "json": lambda log: json.dumps({"level": "ERROR", "stack_trace": log, "thread": "main"}),
    "json array": lambda log: json.dumps([{"stack_trace": trace} for trace in traces(log)]),
    "array of lines": lambda log: json.dumps(log.splitlines(), indent=2),
    "escapes": lambda log: json.dumps({"trace": log}).replace("/", "\\/").replace("'", "\\u0027"),
    "part of a string": lambda log: json.dumps({"trace": log, "a": "b"}).replace("/", "\\/").partition(': "')[2],
    "json cut short": lambda log: json.dumps({"trace": log})[:-4],
    "ecs": lambda log: prefixed("shop-1  | %.0s")("\n".join(json.dumps(ecs(trace)) for trace in traces(log))),
    "docker": docker,
    "ecs in docker": lambda log: docker("\n".join(json.dumps(ecs(trace)) for trace in traces(log))),
    "logfmt": lambda log: f"level=error trace={json.dumps(log)} thread=main",
    "logback": lambda log: log.replace(")\n", ") ~[app.jar:1.0]\n").replace(" more\n", " common frames omitted\n"),
    "surrounded": lambda log: f"Starting shop, größe 3\n\n{log}\nProcess finished with exit code 1\n",
}


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    @functools.cache
    def run(body, release):
        work = workspace(tmp_path_factory.mktemp("log"), Jdk.of(release))
        eager = java("class mid.Eager { static { lib.Text.trim(); } public static void go() {} }")
        changed = [TEXT_WITHOUT_TRIM, java(MODE.replace(", STRICT", ""))]
        args = ship(work, main(body), TEXT, OPTIONAL, java(MODE), eager, changed=changed, dropped=["opt.Zip"])
        trial = Trial(work, Run(args))
        return trial, trial.run().trace

    return run


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("form", FORMS)
def test_each_distinct_error_of_a_log_is_explained_once(logged, form, release):
    trial, log = logged(BODY, release)
    diagnoses = trial.explain(FORMS[form](log))
    said = [
        (x["throws"], *sorted(set(x["classes"]) - {"app.Main", "mid.Eager"})) for d in diagnoses for x in d["findings"]
    ]
    assert said == EXPECTED
    assert [diagnosis["count"] for diagnosis in diagnoses] == [2, 1, 1]
    assert [x["error"] for x in diagnoses] == [x["error"] for x in trial.explain(log)]


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("entry_points", [True, False])
def test_class_that_could_not_be_initialised_leads_to_the_first_failure(logged, release, entry_points):
    trial, log = logged("try { mid.Eager.go(); } catch (Error e) { } mid.Eager.go();", release)
    (diagnosis,) = trial.explain(log.partition("Caused by")[0], entry_points=entry_points)
    assert "Could not initialize class mid.Eager" in diagnosis["error"]
    assert [(x["throws"], "lib.Text" in x["classes"]) for x in diagnosis["findings"]] == [("NoSuchMethodError", True)]


@pytest.mark.parametrize("release", RELEASES)
def test_wrong_cast_is_not_blamed_on_another_classpath(logged, release):
    trial, log = logged('Object x = "a"; Integer n = (Integer) x;', release)
    (diagnosis,) = trial.explain(log)
    assert not diagnosis["findings"]
    assert "wrong cast" in diagnosis["verdict"]


@pytest.mark.parametrize("release", RELEASES)
def test_message_alone_is_explained_on_another_jdk(logged, release):
    """Each release words a missing member in its own way."""
    messages = [
        line for line in logged(BODY, release)[1].splitlines() if line.startswith("java.lang.NoSuchMethodError")
    ]
    (diagnosis,) = logged(BODY, 8)[0].cpscan("explain", messages[0])[1]
    assert "lib.Text" in diagnosis["findings"][0]["classes"]


@pytest.mark.parametrize("release", RELEASES)
def test_message_that_lost_its_quotes_is_explained(logged, release):
    trial, log = logged(BODY, release)
    diagnoses = trial.explain(log.replace("'", ""))
    assert [x["throws"] for d in diagnoses for x in d["findings"]] == [throws for throws, _ in EXPECTED]
