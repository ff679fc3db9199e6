"""What a scan says of an order that nothing guarantees, and of the fixes that it suggests."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest

WILDCARD = "-cp", "lib/*", "--main", "shop.Main", "--format", "json"


@pytest.fixture
def listing(example, monkeypatch):
    """The example with its main jar in `lib`, less its manifest; call it to choose the folder's order."""
    with zipfile.ZipFile("app.jar") as source, zipfile.ZipFile("lib/shop.jar", "w") as target:
        for name in filter(lambda name: name.endswith(".class"), source.namelist()):
            target.writestr(name, source.read(name))
    listdir = os.listdir
    return lambda reverse: monkeypatch.setattr(os, "listdir", lambda path=".": sorted(listdir(path), reverse=reverse))


def names(finding):
    return [Path(entry).name for entry in finding["entries"]]


def test_a_crash_that_another_order_would_cause_fails_the_gate(cli, listing):
    listing(reverse=True)
    assert "textkit" in cli("which", "text.Strings", *WILDCARD).json()[0]["entry"]
    outcome = cli("scan", "--pack", "crashes", *WILDCARD)
    (crash,) = (finding for finding in outcome.findings() if finding["severity"] == "error")
    assert (outcome.status, crash["throws"], crash["order_guaranteed"]) == (1, "NoSuchMethodError", False)
    assert names(crash)[:2] == ["text-utils-1.0.jar", "textkit-2.3.jar"]


def test_findings_do_not_depend_on_the_listing_order(cli, listing):
    shutil.copy("lib/text-utils-1.0.jar", "lib/a-third-copy.jar")
    seen = []
    for reverse in (False, True):
        listing(reverse)
        findings = [x for x in cli("scan", *WILDCARD).findings() if x["rule"].startswith("shadowed")]
        seen.append({(x["rule"], x["severity"], x["fingerprint"], len(x["entries"])) for x in findings})
    assert seen[0] == seen[1]
    assert [count for rule, *_, count in seen[0] if rule == "shadowed-class"] == [3]


def test_a_fix_says_what_it_clears_and_is_right(cli, example):
    crash = cli("scan", "app.jar", "--format", "json").findings()[0]
    assert (crash["fix"], crash["recheck"]["adds"]) == ("remove text-utils-1.0.jar", [])
    assert crash["message"] in crash["recheck"]["clears"]
    os.remove("lib/text-utils-1.0.jar")
    assert cli("scan", "app.jar").status == 0


def test_fixes_are_rechecked(cli, example):
    assert "clears 3 findings, adds none" in cli("scan", "app.jar").out


def test_other_classifiers_of_a_jar_are_not_called_redundant(cli, example):
    def redundant(name):
        shutil.copy("lib/charts-0.9.jar", name)
        findings = cli("scan", "lib/charts-0.9.jar", name, "--format", "json").findings()
        return [finding["kind"] for finding in findings if finding["rule"] == "unreachable-jar"]

    assert redundant("charts-0.9-linux-x86_64.jar") == []
    assert redundant("charts-0.9.jar") == ["shadowed"]
