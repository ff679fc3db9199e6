import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cpscan.gate import baseline
from cpscan.gate.accepting import checked, updated
from cpscan.gate.sections import owners_of
from cpscan.model.errors import CpscanError, InputError
from cpscan.model.gap import Gap
from tests.gate.models import classpath, finding, judged, missing, shadowed, unread

FILE = "known.json"
VERSION_2 = """\
{
  "cpscan_baseline": 2,
  "classpaths": {
    "app": {
      "fail_on": "error",
      "findings": [
        {
          "rule": "missing-member",
          "severity": "error",
          "artifacts": [
            "org:a"
          ],
          "members": [
            "A.m"
          ],
          "reached": true
        },
        {
          "rule": "shadowed-class",
          "severity": "error",
          "artifacts": [
            "org:a",
            "org:b"
          ],
          "winner": "org:b"
        }
      ]
    }
  }
}
"""
ALL_ERRORS = '[severity]\nmissing-member = "error"'


def owners(report, scope):
    unknown = [None] * len(report.classpaths)
    return owners_of(report, unknown, unknown, scope, Path.cwd())


def write(report, scope="runtime"):
    baseline.update(FILE, lambda sections: updated(report, owners(report, scope), sections))


def check(report, scope="runtime"):
    return checked(report, owners(report, scope), baseline.read(FILE))


def stored():
    return {name: len(section.findings) for name, section in baseline.read(FILE).items()}


def after(before, now):
    """How many findings are new, and how many fixed."""
    write(judged(*before, fail_on="info"))
    report = check(judged(*now, fail_on="info"))
    return len(report.findings), len(report.fixed)


def test_the_file_is_sorted_and_survives_a_windows_editor():
    write(judged(shadowed("b-1 a-2"), missing("a-2", "A.m")))
    assert Path(FILE).read_text() == VERSION_2
    Path(FILE).write_text(VERSION_2, "utf-16", newline="\r\n")
    assert check(judged(shadowed("b-1 a-2"), missing("a-2", "A.m"))).passed


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (shadowed("a-1 b-1"), shadowed("a-1 b-1", folder="/elsewhere")),
        (shadowed("a-1 b-1", order_guaranteed=False), shadowed("b-1 a-1", order_guaranteed=False)),
        (shadowed("a-1 b-1", "same"), shadowed("b-1 a-1", "same")),
        (shadowed("a-1 a-2"), shadowed("a-1.1 a-2.1")),
        (shadowed("a-1 b-1", classes=("A",)), shadowed("a-1.1 b-1", classes=("A", "B"))),
        (shadowed("/jdk/rt.jar a"), shadowed("jrt:/java.xml jrt:/jdk.xml.dom a")),
    ],
    ids=["folder", "order", "identical copies", "two versions", "version", "jdk"],
)
def test_a_fingerprint_survives(one, other):
    assert judged(one).findings[0].fingerprint == judged(other).findings[0].fingerprint
    assert after([one], [other]) == (0, 0)


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ([shadowed("a b")], [shadowed("a b c")]),
        ([shadowed("a-1 a-2")], [shadowed("a-1 a-2 a-3")]),
        ([shadowed("a-1 a-2")], [shadowed("a-1 a-2"), shadowed("a-1 a-3")]),
        ([shadowed("a b", "same")], [shadowed("a b")]),
        ([shadowed("a b")], [shadowed("b a")]),
        ([shadowed("a-9 a-10")], [shadowed("a-10 a-9")]),
        ([missing("a", "A.m", lesser_members=("A.n",))], [missing("a", "A.m", "A.n")]),
        ([missing("a", "A.m")], [missing("a", "A.m", "A.n")]),
        ([missing("a", "A.m", kind="unreached")], [missing("a", "A.m")]),
        ([missing("a", "A.m"), missing("a", "A.n", kind="unreached")], [missing("a", "A.m", "A.n")]),
    ],
)
def test_a_finding_that_has_grown_is_new_and_nothing_is_fixed(before, now):
    assert after(before, now) == (1, 0)


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ([shadowed("a b c")], [shadowed("a b")]),
        ([shadowed("a b")], [shadowed("a b", "same")]),
        ([missing("a", "A.m", "A.n")], [missing("a", "A.m")]),
        ([missing("a", "A.m", "A.n")], [missing("a", "A.m"), missing("a", "A.n", kind="unreached")]),
    ],
)
def test_a_finding_that_has_shrunk_is_not_new(before, now):
    assert after(before, now) == (0, 0)


def test_a_new_pair_cannot_use_the_entry_of_a_wider_conflict_that_remains():
    write(judged(shadowed("a b c")))
    assert [found.entries for found in check(judged(shadowed("a b"), shadowed("a b c"))).findings] == [
        ("/lib/a.jar", "/lib/b.jar")
    ]


def test_a_fault_that_becomes_reached_is_new_even_at_the_same_severity():
    write(judged(missing("a", "A.m", kind="unreached"), config=ALL_ERRORS))
    assert check(judged(missing("a", "A.m", kind="unreached"))).passed
    assert not check(judged(missing("a", "A.m"))).passed


def test_a_member_that_breaks_behind_a_worse_one_is_new_at_its_own_severity():
    write(judged(missing("a", "A.m", lesser_members=("A.n",))))
    assert check(judged(missing("a", "A.m", lesser_members=("A.n",)))).findings == []
    now = missing("a", "A.m", lesser_members=("A.n", "A.o"))
    report = check(judged(now))
    assert [(found.severity, found.members) for found in report.findings] == [("warning", ("A.o",))]
    assert report.findings[0].fingerprint not in ("", report.suppressed[0].finding.fingerprint)
    assert not check(judged(now, config=ALL_ERRORS)).passed


def test_lesser_members_stay_accepted_when_the_worse_one_is_mended():
    assert after([missing("a", "A.m", lesser_members=("A.n",))], [missing("a", "A.n", kind="unreached")]) == (0, 1)


ONE_OF_EACH_SEVERITY = shadowed("a b"), shadowed("c d", "overridden"), shadowed("e f", "same")


@pytest.mark.parametrize(("fail_on", "entries"), [("error", 1), ("never", 1), ("warning", 2), ("info", 3)])
def test_findings_that_cannot_fail_are_left_out(fail_on, entries):
    report = judged(*ONE_OF_EACH_SEVERITY, fail_on=fail_on)
    write(report)
    assert stored() == {"app": entries}
    assert (check(report).passed, check(report).notices) == (True, ())


def test_a_stricter_gate_fails_on_what_was_left_out_and_says_why():
    write(judged(*ONE_OF_EACH_SEVERITY))
    report = check(judged(*ONE_OF_EACH_SEVERITY, fail_on="warning"))
    assert not report.passed
    assert "run --update-baseline with --fail-on warning" in report.notices[0]


def test_a_laxer_update_keeps_a_stricter_gate_passing():
    write(judged(*ONE_OF_EACH_SEVERITY, fail_on="warning"))
    write(judged(*ONE_OF_EACH_SEVERITY))
    assert check(judged(*ONE_OF_EACH_SEVERITY, fail_on="warning")).passed


@pytest.mark.parametrize(
    ("gap", "kept"),
    [
        ("estimated-order", set()),
        ("no-jdk", {"illegal-access"}),
        ("no-entry-point", {"illegal-access", "missing-member"}),
        *[
            (gap, {"illegal-access", "missing-member", "shadowed-class"})
            for gap in ("not-built", "stale-classes", "installed-sibling", "incomplete-report", "unknown-loader")
        ],
    ],
)
def test_what_a_gap_may_hide_is_neither_fixed_nor_dropped(gap, kept):
    before = shadowed("a b"), missing("a b", "A.m"), finding("illegal-access", "reached", "jrt:/java.base a")
    write(judged(*before))
    report = judged(classpath(gaps=(Gap(gap, "unchecked"),)))
    assert {fixed.finding.rule for fixed in check(report).fixed} == {found.rule for found in before} - kept
    write(report)
    assert {entry.rule for entry in baseline.read(FILE)["app"].findings} == kept


def test_updates_with_a_gap_add_what_is_new_once():
    write(judged(shadowed("a b")))
    for _ in range(2):
        write(judged(classpath(shadowed("a b"), shadowed("c d"), gaps=(Gap("stale-classes", "old"),))))
    assert stored() == {"app": 2}


def test_alike_findings_have_their_own_fingerprints():
    assert len({found.fingerprint for found in judged(shadowed("a-1 a-2"), shadowed("a-1 a-3")).findings}) == 2


def test_what_is_gone_is_fixed():
    assert after([shadowed("a b"), missing("a", "A.m")], [missing("a", "A.n")]) == (1, 2)


def test_what_was_not_looked_at_is_not_fixed():
    write(judged(shadowed("a b")))
    assert check(judged(rules=("split-package",))).fixed == ()
    assert check(judged(classpath(name=":other"))).fixed == ()
    assert check(judged(unread("b"))).fixed == ()
    ignore = '[[ignore]]\nrule = "shadowed-class"\nartifact = "a"\nreason = "r"'
    assert check(judged(shadowed("a b"), config=ignore)).fixed == ()


def test_one_modules_entry_does_not_excuse_another():
    write(judged(classpath(shadowed("a b"), name=":one")))
    assert not check(judged(classpath(shadowed("a b"), name=":two"))).passed


def test_an_application_keeps_its_baseline_under_another_file_name():
    write(judged(classpath(shadowed("a b"), name="shop-1.0.war")))
    assert check(judged(classpath(shadowed("a b"), name="classpath"))).passed
    write(judged(classpath(name="admin-1.0.war")))
    assert check(judged(classpath(shadowed("a b"), name="shop-1.1.war"))).passed
    assert not check(judged(classpath(shadowed("a b"), name="admin-1.1.war"))).passed


def test_an_edited_baseline_cannot_excuse_unread_input():
    write(judged(unread()))
    assert not check(judged(unread())).passed


def test_an_update_keeps_other_modules_scopes_and_rules():
    both = shadowed("a b"), finding("version-conflict", "versions", "a-1 a-2")
    write(judged(classpath(*both, name=":one"), classpath(*both, name=":two")))
    write(judged(classpath(*both, name=":one")), "test")
    write(judged(classpath(name=":one"), rules=("shadowed-class",)))
    assert stored() == {":one": 1, ":one (test)": 2, ":two": 2}


def test_updates_at_the_same_time_lose_nothing():
    reports = [judged(classpath(shadowed("a b"), name=name)) for name in "abcdefgh"]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, reports))
    assert list(baseline.read(FILE)) == list("abcdefgh")


def test_an_update_leaves_no_lock_behind(monkeypatch):
    os.mkdir("temporary")
    monkeypatch.setattr("tempfile.tempdir", os.path.abspath("temporary"))
    write(judged())
    assert os.listdir("temporary") == []


@pytest.mark.parametrize(("fault", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, CpscanError)])
def test_an_interrupted_update_leaves_the_old_file_whole(monkeypatch, fault, raised):
    def interrupt(_):
        raise fault

    Path(FILE).write_text(VERSION_2)
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(raised):
        write(judged())
    assert (os.listdir(), Path(FILE).read_text()) == ([FILE], VERSION_2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"name": "package.json"}', "not a cpscan baseline"),
        ("<<<<<<< HEAD\n" + VERSION_2, "not a cpscan baseline"),
        ("[]", "not a cpscan baseline"),
        ('{"cpscan_baseline": 3}', "reads versions 1 and 2 of the baseline format, not 3"),
    ],
)
def test_another_file_is_refused_and_left_alone(text, message):
    Path(FILE).write_text(text)
    with pytest.raises(InputError, match=f"{FILE}: .*{message}"):
        write(judged())
    assert Path(FILE).read_text() == text
