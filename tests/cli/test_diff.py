"""How `diff` pairs jars, and saved reports."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import cpscan
from tests.inputs.making import write, zipped

pytestmark = pytest.mark.usefixtures("example")
HEALTHY = "lib/textkit-2.3.jar:lib/report-2.1.jar:app.jar"


def members_of(jar):
    with zipfile.ZipFile(jar) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.endswith(".class")}


def jar_lines(outcome):
    assert outcome.status in (0, 1), outcome.err
    return [line.removeprefix("jar: ") for line in outcome.out.splitlines() if line.startswith("jar: ")]


def boot_jar(name, libraries):
    own = {f"BOOT-INF/classes/{member}": data for member, data in members_of("app.jar").items()}
    nested = {f"BOOT-INF/lib/{file}": zipped(members) for file, members in libraries.items()}
    return write(name, zipped(own | nested, Start_Class="shop.Main", Spring_Boot_Version="3.0.0"))


def test_jars_are_compared_by_their_files():
    classes = members_of("lib/textkit-2.3.jar")
    write("a/kit-1.0.jar", zipped(classes | {"limit.txt": "1"}))
    write("same/kit-1.0.jar", zipped(classes | {"limit.txt": "1"}, zipfile.ZIP_DEFLATED))
    write("other/kit-1.0.jar", zipped(classes | {"limit.txt": "2"}))
    assert Path("a/kit-1.0.jar").stat().st_size == Path("other/kit-1.0.jar").stat().st_size
    assert (len(cpscan.diff("a", "same").jars), len(cpscan.diff("a", "other").jars)) == (0, 1)


def test_a_renamed_jar_is_one_change_and_its_findings_are_not_new(cli):
    shutil.copytree("lib", "renamed")
    Path("renamed/text-utils-1.0.jar").rename("renamed/legacy.jar")
    outcome = cli("diff", "lib", "renamed")
    assert (outcome.status, jar_lines(outcome)) == (0, ["text-utils-1.0.jar -> legacy.jar"])


def test_versions_are_paired_between_boot_jars_though_only_one_names_its_group(cli):
    report, textkit = members_of("lib/report-2.1.jar"), members_of("lib/textkit-2.3.jar")
    pom = {"META-INF/maven/org.text/textkit/pom.properties": "version=2.3"}
    boot_jar("before.jar", {"report-2.1.jar": report, "textkit-2.3.jar": textkit | pom})
    boot_jar("after.jar", {"report-2.1.jar": report, "textkit-1.0.jar": members_of("lib/text-utils-1.0.jar")})
    outcome = cli("diff", "before.jar", "after.jar")
    assert jar_lines(outcome) == ["before.jar -> after.jar", "textkit-2.3.jar -> textkit-1.0.jar (a downgrade)"]
    assert (outcome.status, "NoSuchMethodError" in outcome.out, "winner" in outcome.out) == (1, True, False)


def save(cli, name, *arguments):
    return write(name, cli("scan", *arguments, "--format", "json").out)


def test_saved_reports_need_no_jars(cli):
    save(cli, "good.json", HEALTHY, "--main", "shop.Main")
    save(cli, "bad.json", f"lib/text-utils-1.0.jar:{HEALTHY}", "--main", "shop.Main")
    live = cli("diff", HEALTHY, f"lib/text-utils-1.0.jar:{HEALTHY}", "--main", "shop.Main", "--format", "json").json()
    assert cli("diff", "good.json", HEALTHY, "--main", "shop.Main").status == 0
    shutil.rmtree("lib")
    saved = cli("diff", "good.json", "bad.json", "--format", "json")
    assert (saved.status, saved.json()["new"], saved.json()["jars"]) == (1, live["new"], live["jars"])
    assert cli("diff", "good.json", "bad.json", "--fail-on", "never").status == 0
    assert cli("diff", "good.json", "bad.json", "--rule", "split-package").status == 0
    assert "fixed: error[missing-member]" in cli("diff", "bad.json", "good.json").out


def test_what_a_saved_reports_baseline_held_back_is_neither_new_nor_fixed(cli):
    save(cli, "all.json", "app.jar")
    save(cli, "held.json", "app.jar", "--baseline", "known.json", "--update-baseline")
    for sides in (("all.json", "held.json"), ("held.json", "all.json")):
        change = cli("diff", *sides, "--format", "json").json()
        assert (change["new"], change["fixed"]) == ([], [])


def test_a_report_that_powershell_or_jq_saved_anew_is_the_same(cli):
    report = json.loads(save(cli, "report.json", "app.jar").read_text())
    write("resaved", json.dumps(dict(reversed(report.items())), indent=4).replace("\n", "\r\n").encode("utf-16"))
    assert cli("diff", "resaved", "report.json").out.startswith("PASSED: no new findings; 0 fixed. 0 jars changed")


def test_what_is_no_whole_report_is_refused(cli):
    text = save(cli, "whole.json", "app.jar").read_text()
    write("cut.json", text[:2000])
    write("tree.json", cli("tree", "app.jar", "--format", "json").out)
    write("later.json", text.replace('"schema": 1', '"schema": 2'))
    for arguments, cause in [
        ("cut.json whole.json", "cut.json is not a whole report"),
        ("whole.json tree.json", "tree.json is not a whole report"),
        ("whole.json later.json", "schema 1, not 2"),
        ("whole.json --old-release 8", "one JDK"),
        ("whole.json whole.json --pack strict", "give --pack to the scan"),
    ]:
        outcome = cli("diff", *arguments.split())
        assert (outcome.status, cause in outcome.err) == (2, True), outcome.err


def test_no_plan_is_searched_for_the_old_side():
    change = cpscan.diff("app.jar", cpscan.Request(class_path=HEALTHY))
    assert change.old.findings and not change.old.classpaths[0].plan
    assert cpscan.scan("app.jar").classpaths[0].plan
