import os
import shutil
import zipfile
from pathlib import Path

import pytest

import cpscan
from cpscan.output import FORMATS
from tests.cli.running import CPSCAN, process

pytestmark = pytest.mark.usefixtures("example")

HEALTHY = "lib/report-2.1.jar", "lib/textkit-2.3.jar"


def mend():
    """Without the old jar, the manifest's mention of it is merely info."""
    Path("lib/text-utils-1.0.jar").unlink()


def test_scan_prints_the_fixed_json(cli, tmp_path):
    outcome = cli("scan", "app.jar", "--format", "json")
    (classpath,) = outcome.json()["classpaths"]
    crash = classpath["findings"][0]
    assert (outcome.status, outcome.json()["schema"]) == (1, 1)
    assert (crash["rule"], crash["severity"], crash["throws"]) == ("missing-member", "error", "NoSuchMethodError")
    assert {"text.Strings", "report.Export"} <= set(crash["classes"])
    entry = classpath["loaders"][-1]["entries"][-4]
    assert (entry["path"], entry["coordinate"]) == (f"{tmp_path}/lib/text-utils-1.0.jar", "org.example:text-utils:1.0")


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_has_the_same_status_and_the_same_bytes_in_a_file(cli, format):
    failed = cli("scan", "app.jar", "--format", format, "-o", f"{format}=out/report")
    assert (failed.status, failed.out) == (1, Path("out/report").read_text("utf-8"))
    assert "text-utils-1.0.jar" in failed.out
    assert cli("scan", *HEALTHY, "--format", format).status == 0


@pytest.mark.parametrize(("level", "status"), [("never", 0), ("error", 0), ("warning", 1), ("info", 1)])
def test_fail_on(cli, level, status):
    mend()
    assert cli("scan", "app.jar", "--fail-on", level).status == status


@pytest.mark.parametrize("options", ["--rule shadowed-class", "--rule banned", "--fail-on never", "--pack crashes"])
def test_a_scan_that_could_not_read_a_jar_never_passes(cli, options):
    Path("cut.jar").write_text("<html>Bad gateway</html>")
    outcome = cli("scan", *HEALTHY, "cut.jar", *options.split())
    assert outcome.status == 1
    assert "1 entry could not be read" in outcome.out.splitlines()[-1]


def test_a_baseline_from_start_to_end(cli, tmp_path, monkeypatch):
    file = tmp_path / "known.json"
    check = "scan", "app.jar", "--baseline", file, "--fail-on", "info"
    assert (cli(*check).status, file.exists()) == (2, False)
    assert cli(*check, "--update-baseline").status == 0
    written = file.read_bytes()

    shutil.copytree("lib", "elsewhere/lib")
    shutil.copy("app.jar", "elsewhere")
    monkeypatch.chdir("elsewhere")
    assert cli(*check).status == 0

    shutil.copy("lib/text-utils-1.0.jar", "strings-3.jar")
    new = cli(*check, "strings-3.jar", "--format", "json")
    assert new.status == 1
    assert all(any(path.endswith("strings-3.jar") for path in found["entries"]) for found in new.findings())

    mend()
    assert "fixed: error[missing-member]: " in cli(*check).out
    assert file.read_bytes() == written


@pytest.mark.parametrize("reverse", [False, True])
def test_a_baseline_survives_the_order_of_a_listing(cli, monkeypatch, reverse):
    shutil.copy("lib/textkit-2.3.jar", "lib/strings-3.jar")
    check = (
        "scan",
        "lib",
        "--baseline",
        "known.json",
        "--fail-on",
        "info",
        "--rule",
        "shadowed-class",
        "--format",
        "json",
    )
    listdir = os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: sorted(listdir(folder), reverse=reverse))
    cli(*check, "--update-baseline")
    first = cli("which", "text.Strings", "lib", "--format", "json").json()[0]["entry"]
    monkeypatch.setattr(os, "listdir", lambda folder: sorted(listdir(folder), reverse=not reverse))
    assert cli("which", "text.Strings", "lib", "--format", "json").json()[0]["entry"] != first
    outcome = cli(*check)
    assert (outcome.status, len(outcome.json()["suppressed"]), outcome.json()["fixed"]) == (0, 1, [])


def test_no_baseline_is_written_from_input_that_could_not_be_read(cli):
    outcome = cli("scan", "-cp", "app.jar:absent.jar", "--baseline", "known.json", "--update-baseline")
    assert (outcome.status, Path("known.json").exists()) == (2, False)
    assert "absent.jar" in outcome.err


def test_bans_also_read_standard_input_once():
    bans = '[[ban]]\nartifact = "org.example:report"\nreason = "old"\n[[ban]]\npackage = "text"\nreason = "ours"'
    Path("cpscan.toml").write_text(bans + '\n[[ban]]\npackage = "rep"\nreason = "only a prefix"')
    outcome = process(*CPSCAN, "scan", "-", "--rule", "banned", "--format", "json", stdin=":".join(HEALTHY).encode())
    assert outcome.status == 1
    assert [(found["message"], found["classes"]) for found in outcome.findings()] == [
        ("report-2.1.jar is banned", []),
        ("textkit-2.3.jar holds the banned package text", ["text.Strings"]),
    ]


def test_an_ignore_by_class_holds_for_a_real_finding(cli):
    Path("cpscan.toml").write_text(
        '[[ignore]]\nrule = ["missing-member", "shadowed-class"]\nclass = "text.*"\nreason = "r"'
    )
    outcome = cli("scan", "app.jar")
    assert outcome.status == 0
    assert "(2 ignored)" in outcome.out


def test_diff_shows_jars_winners_and_findings(cli):
    good, bad = ":".join(HEALTHY), ":".join(["lib/text-utils-1.0.jar", *HEALTHY])
    worse = cli("diff", good, bad)
    assert worse.status == 1
    assert worse.out.startswith(
        "jar: text-utils-1.0.jar added\nwinner: textkit-2.3.jar -> text-utils-1.0.jar for 1 class: text.Strings\n"
    )
    assert "text-utils-1.0.jar added" in cli("diff", good, bad, "--format", "markdown").out
    better = cli("diff", bad, good, "--format", "json")
    assert (better.status, better.json()["new"]) == (0, [])
    assert {"shadowed-class", "missing-member"} <= {found["rule"] for found in better.json()["fixed"]}
    assert cli("diff", bad, bad).status == 0


def test_diff_of_two_jdks(cli):
    with zipfile.ZipFile("lib/charts-0.9.jar") as old, zipfile.ZipFile("charts-2.0.jar", "w") as new:
        java_17 = old.read("charts/Bar.class").replace(b"\xba\xbe\0\0\0\x34", b"\xba\xbe\0\0\0\x3d")
        new.writestr("charts/Bar.class", java_17)
    options = "charts-2.0.jar", "--main", "charts.Bar", "--format", "json"
    down = cli("diff", *options, "--old-release", 21, "--release", 11)
    assert (down.status, [found["rule"] for found in down.json()["new"]]) == (1, ["class-version"])
    assert cli("diff", *options, "--old-release", 11, "--release", 21).status == 0


def test_which(cli, tmp_path):
    outcome = cli("which", "text.Strings, shop.Absent", "app.jar", "--format", "json")
    found, absent = outcome.json()
    assert outcome.status == 1
    assert found["shadowed"] == [{"loader": "app", "entry": f"{tmp_path}/lib/textkit-2.3.jar"}]
    assert (absent["entry"], absent["error"]) == (None, "ClassNotFoundException")
    assert cli("which", "text.Strings", "app.jar").out.startswith("text.Strings: text-utils-1.0.jar\n  step ")
    assert len(cli("which", "*", "app.jar").out.splitlines()) == 4
    assert cli("which", "--resource", "logging.properties", "app.jar").status == 0
    assert cli("which", "--resource", "absent.properties", "app.jar").status == 1
    assert cli("which", "absent.*", "app.jar").status == 1


def test_tree_why_and_graph(cli):
    assert "findings" not in cli("tree", "app.jar", "--format", "json").json()["classpaths"][0]
    listed = [
        line.split()[1].rpartition("/")[2] for line in cli("tree", "app.jar").out.splitlines() if "named by" in line
    ]
    assert listed == ["text-utils-1.0.jar", "report-2.1.jar", "textkit-2.3.jar", "charts-0.9.jar"]
    assert "named by  app.jar" in cli("why", "report", "app.jar").out
    assert cli("why", "absent", "app.jar").status == 2
    assert '[label="hides 1"' in cli("graph", "app.jar").out


def test_explain_takes_text_a_file_or_standard_input(cli):
    error = "java.lang.NoSuchMethodError: text.Strings.pad(Ljava/lang/String;I)Ljava/lang/String;"
    Path("crash.log").write_text(f"starting\n{error}\n\tat report.Export.header(Export.java:7)\n", "utf-16")
    piped = process(*CPSCAN, "explain", "-", "app.jar", stdin=error.encode())
    for outcome in (cli("explain", error, "app.jar"), cli("explain", "crash.log", "app.jar"), piped):
        assert outcome.status == 1
        assert "text-utils-1.0.jar" in outcome.out
    assert cli("explain", error, *HEALTHY).status == 0


def test_rules_show_the_policys_severities(cli):
    assert "missing-member" in cli("rules").out
    assert "info     same:" in cli("rules", "shadowed-class").out
    assert "error    same:" in cli("rules", "shadowed-class", "--pack", "strict").out


def test_what_follows_two_dashes_goes_to_the_build_tool(cli, monkeypatch):
    asked = []
    monkeypatch.setattr(cpscan, "tree", lambda request, _: asked.append(request) or [])
    cli("tree", "--build-arg", "-o", "--", "-Pprod", "--settings", "my settings.xml")
    assert asked[0].build_args == ("-o", "-Pprod", "--settings", "my settings.xml")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("scan absent.jar", "absent.jar"),
        ("scan app.jar --rule shadow", "did you mean 'shadowed-class'?"),
        ("scan app.jar --format pdf", "pdf"),
        ("scan app.jar --update-baseline", "needs --baseline FILE"),
        ("scan app.jar --config absent.toml", "absent.toml"),
        ("scan app.jar -o report.html", "FORMAT=FILE"),
        ("scan app.jar -o html=a -o json=./a", "already uses that file"),
        ("scan app.jar -o html=app.jar", "already uses that file"),
        ("scan app.jar -o html=lib", "cannot write lib"),
        ("diff app.jar", "two inputs"),
        ("explain absent.log app.jar", "neither a file nor"),
        ("explain - -", "not both"),
        ("which , app.jar", "name a class"),
        ("rules nonsense", "unknown rule"),
        ("skan", "scan"),
    ],
)
def test_bad_usage_exits_2_with_a_message(cli, line, message):
    outcome = cli(*line.split())
    assert outcome.status == 2
    assert message in outcome.err
    assert "internal error" not in outcome.err


@pytest.mark.parametrize(
    "file", ["cpscan.toml", "accepted.json", "~/accepted.json", "loaded.log", "lib/textkit-2.3.jar"]
)
def test_a_report_is_not_written_over_a_file_that_the_scan_reads(cli, file, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("cpscan.toml").write_text('baseline = "accepted.json"\n')
    Path("loaded.log").write_text("[0.031s][info][class,load] shop.Main source: file:app.jar\n")
    assert cli("scan", "app.jar", "--update-baseline").status == 0
    before = Path(file).expanduser().read_bytes()
    outcome = cli("scan", "app.jar", "--loaded", "loaded.log", "-o", f"json={file}")
    assert outcome.status == 2
    assert "already uses that file" in outcome.err
    assert Path(file).expanduser().read_bytes() == before
