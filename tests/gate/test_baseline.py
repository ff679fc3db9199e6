import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cpscan.gate import baseline
from cpscan.gate.catalogue import catalogue
from cpscan.gate.judging import baseline_keys, identities, only_new
from cpscan.model.errors import CpscanError, InputError
from tests.gate.models import classpath, finding, judged, missing, shadowed, unread

FILE = "known.json"
VERSION_1 = """\
{
  "cpscan_baseline": 1,
  "classpaths": {
    "app": [
      {
        "rule": "missing-member",
        "severity": "error",
        "artifacts": [
          "org:a"
        ],
        "members": [
          "A.m"
        ]
      },
      {
        "rule": "shadowed-class",
        "severity": "error",
        "artifacts": [
          "org:a",
          "org:b"
        ]
      }
    ]
  }
}
"""


def write(report, scope="runtime"):
    found = dict(zip(baseline_keys(report, scope), map(identities, report.classpaths)))
    baseline.update(FILE, found, [rule.id for rule in report.rules])


def check(report, scope="runtime"):
    return only_new(report, baseline.read(FILE), baseline_keys(report, scope))


def after(before, now):
    """How many findings are new, and how many fixed."""
    write(judged(*before))
    report = check(judged(*now))
    return len(report.findings), len(report.fixed)


def test_the_file_is_sorted_and_version_1_stays_readable():
    write(judged(shadowed("b-1 a-2"), missing("a-2", "A.m")))
    assert Path(FILE).read_text() == VERSION_1
    Path(FILE).write_text(VERSION_1, "utf-16", newline="\r\n")
    assert check(judged(shadowed("a-2 b-1"), missing("a-2", "A.m"))).passed


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (shadowed("a-1 b-1"), shadowed("a-1 b-1", folder="/elsewhere")),
        (shadowed("a-1 b-1"), shadowed("b-1 a-1")),
        (shadowed("a-1 b-1", classes=("A",)), shadowed("a-1.1 b-1", classes=("A", "B"))),
        (shadowed("/jdk/rt.jar a"), shadowed("jrt:/java.xml jrt:/jdk.xml.dom a")),
    ],
    ids=["folder", "order", "version", "jdk"],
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
    assert {name: len(known) for name, known in baseline.read(FILE).items()} == {":one": 1, ":one (test)": 2, ":two": 2}


def test_updates_at_the_same_time_lose_nothing():
    known = identities(classpath(shadowed("a b")))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: baseline.update(FILE, {name: known}, catalogue()), "abcdefgh"))
    assert list(baseline.read(FILE)) == list("abcdefgh")


@pytest.mark.parametrize(("fault", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, CpscanError)])
def test_an_interrupted_update_leaves_the_old_file_whole(monkeypatch, fault, raised):
    def interrupt(_):
        raise fault

    Path(FILE).write_text(VERSION_1)
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(raised):
        write(judged())
    assert (os.listdir(), Path(FILE).read_text()) == ([FILE], VERSION_1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"name": "package.json"}', "not a cpscan baseline"),
        ("<<<<<<< HEAD\n" + VERSION_1, "not a cpscan baseline"),
        ("[]", "not a cpscan baseline"),
        ('{"cpscan_baseline": 2}', "reads version 1 of the baseline format, not 2"),
    ],
)
def test_another_file_is_refused_and_left_alone(text, message):
    Path(FILE).write_text(text)
    with pytest.raises(InputError, match=f"{FILE}: .*{message}"):
        write(judged())
    assert Path(FILE).read_text() == text
