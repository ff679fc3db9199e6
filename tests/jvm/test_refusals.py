"""What the cases of refusals do not show: the words of a finding, and a user's own entries."""

from cpscan.gate.policy import Policy
from cpscan.model.verdict import Settings
from tests.jvm.cases import refusals
from tests.jvm.kit import CASES, Jdk, Run, main
from tests.jvm.trial import Trial, workspace

OWN_ENTRY = """
[[knowledge.refusals]]
id = "payments"
topic = "provider"
when = { test = "no-provider", service = "shop.Gateway" }
at = ["app.Main.pay"]
throws = "java.lang.IllegalStateException"
message = "$jar has no gateway"
cause = "it is only the API"
fix = "add one"
source = "app.Main.pay"
"""


def trial_of(tmp_path, body, members=""):
    work = workspace(tmp_path, Jdk.of(17))
    work.jar("app.jar", work.compile(main(body, members)))
    return Trial(work, Run(["-cp", "app.jar"]))


def findings_of(trial, *options):
    return trial.cpscan("scan", *options)[1]["classpaths"][0]["findings"]


def test_every_entry_has_a_case():
    ids = {f"refusals.{known.id}" for known in Policy(Settings(no_config=True)).knowledge.refusals}
    assert ids
    assert ids <= {case.name for case in CASES}


def test_the_fix_gives_the_option_that_mends_it(tmp_path):
    (finding,) = findings_of(trial_of(tmp_path, refusals.OPEN))
    assert finding["fix"] == "upgrade app.jar, or launch with --add-opens java.base/java.lang=ALL-UNNAMED"


def test_explain_gives_the_option_where_no_constant_names_the_class(tmp_path):
    trial = trial_of(
        tmp_path, 'Object x = new java.util.Date(); x.getClass().getDeclaredField("fastTime").setAccessible(true);'
    )
    (diagnosis,) = trial.explain(trial.run().trace)
    assert "--add-opens java.base/java.util=ALL-UNNAMED" in diagnosis["findings"][0]["fix"]


def test_a_config_adds_an_entry(tmp_path):
    trial = trial_of(tmp_path, "pay();", "static void pay() { throw new IllegalStateException(); }")
    (finding,) = findings_of(trial, "--config", str(trial.work.write("own.toml", OWN_ENTRY)))
    assert (finding["severity"], finding["message"]) == ("error", "IllegalStateException: app.jar has no gateway")
