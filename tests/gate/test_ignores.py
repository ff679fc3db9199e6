import re
import sys
from datetime import date, timedelta

import pytest

from cpscan.model.finding import Difference
from tests.gate.models import classpath, finding, judged, missing, policy, shadowed


def ignore(selector, rule="shadowed-class"):
    return f'[[ignore]]\nrule = "{rule}"\nreason = "known"\n{selector}\n'


def left(report):
    return [found.message.partition(" in ")[2] for found in report.findings]


@pytest.mark.parametrize("pattern", ["guava", "org:guava", "org:guava:14", "guava-14.jar", "org:gu*"])
def test_an_artifact_goes_by_any_of_its_names(pattern):
    report = judged(shadowed("a guava-14"), shadowed("a b"), config=ignore(f'artifact = "{pattern}"'))
    assert left(report) == ["a.jar and b.jar"]
    assert [(held.by, held.reason) for held in report.suppressed] == [("ignore", "known")]


def test_an_ignore_holds_for_its_rule_alone():
    assert left(judged(missing("a", "A.m"), config=ignore('artifact = "a"'))) == ["a.jar"]


@pytest.mark.parametrize("jars", ["a b", "b a"])
def test_a_pair_in_either_order(jars):
    assert judged(shadowed(jars), config=ignore('artifacts = ["a", "b"]')).passed


@pytest.mark.parametrize(
    "conflicts", [["a-1 b-1 c-1"], ["a-1 b-1", "a-1 c-1"], ["a-1 b-1 b-2"], ["a-1 b-1", "a-1 b-2"]], ids=str
)
def test_a_pair_does_not_hide_a_third_copy(conflicts):
    report = judged(*map(shadowed, conflicts), config=ignore('artifacts = ["a", "b"]'))
    assert conflicts[-1].replace(" ", ".jar and ") + ".jar" in left(report)


def test_the_jdk_is_one_artifact():
    found = shadowed("jrt:/java.xml jrt:/jdk.xml.dom xml-apis")
    assert judged(found, config=ignore('artifacts = ["jdk", "xml-apis"]')).passed


def test_class_patterns_must_together_cover_the_finding():
    found = shadowed("a b", classes=("p.A", "p.A$1", "q.B"))
    assert not judged(found, config=ignore('class = "p.A"')).passed
    assert judged(found, config=ignore('class = "p.A"') + ignore('class = ["q.*"]')).passed


def test_identical_copies_need_no_pattern_unless_they_fail():
    differences = (Difference("p.A", "other code"),)
    found = shadowed("a b", classes=("p.A", "q.B"), differences=differences)
    assert judged(found, config=ignore('class = "p.A"')).passed
    assert not judged(found, packs=("strict",)).passed


@pytest.mark.parametrize(("pattern", "passes"), [("lib.*", True), ("app.Main", True), ("lib.A", False)])
def test_a_failure_is_ignored_by_its_callers_or_by_what_they_miss(pattern, passes):
    found = missing("a b", "lib.A.m", "lib.B.n")
    assert judged(found, config=ignore(f'class = "{pattern}"', "missing-member")).passed == passes


def test_a_resource_pattern_does_not_hide_another_resource():
    config = ignore('resource = "log*.xml"', "shadowed-resource")
    one = finding("shadowed-resource", "read", "a b", resources=("logback.xml",))
    two = finding("shadowed-resource", "read", "a c", resources=("logback.xml", "app.conf"))
    assert left(judged(one, two, config=config)) == ["a.jar and c.jar"]


def test_an_ignore_holds_through_its_last_day_and_is_then_reported():
    yesterday = date.today() - timedelta(1)
    assert judged(shadowed("a b"), config=ignore(f'artifact = "a"\nexpires = {date.today()}')).passed
    report = judged(shadowed("a b"), config=ignore(f'artifact = "a"\nexpires = "{yesterday}"'))
    assert not report.passed
    assert report.notices == (f"cpscan.toml:1: the ignore of shadowed-class (known) expired on {yesterday}",)


def test_an_ignore_that_matches_in_no_module_is_reported_if_its_rule_ran():
    modules = classpath(name="one"), classpath(shadowed("a b"), name="two")
    report = judged(*modules, config=ignore('artifact = "a"') + ignore('artifact = "gone"'))
    assert report.notices == ("cpscan.toml:5: the ignore of shadowed-class (known) matches nothing",)
    assert judged(*modules, rules=("split-package",)).notices == ()


def calls_made(action):
    """A measure of work that does not depend on the machine."""
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        action()
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize(
    ("selector", "folded"),
    [
        ('artifact = "libN"', False),
        ('artifacts = ["app", "libN"]', False),
        ('artifact = "app"\nclass = "pN.A"', False),
        ('class = "pN.*"', False),
        ('class = "pN.*"', True),
    ],
)
def test_four_times_the_ignores_and_findings_are_four_times_the_work(selector, folded):
    def work(size):
        found = [shadowed(f"app lib{n}", classes=(f"p{n}.A",)) for n in range(size)]
        if folded:
            found = [shadowed("app lib", classes=tuple(f"p{n}.A" for n in range(size)))]
        config = "".join(ignore(selector.replace("N", str(n))) for n in range(size))
        assert judged(*found, config=config).passed
        return calls_made(lambda: judged(*found))

    assert work(200) < 4.4 * work(50)


def test_the_file_is_searched_once_for_the_lines_of_all_ignores(monkeypatch):
    text = "".join(ignore(f'artifact = "lib{n}"') for n in range(3000))
    searches, finditer = [], re.finditer
    monkeypatch.setattr(re, "finditer", lambda pattern, where: searches.append(pattern) or finditer(pattern, where))
    places = [place for _, place in policy(text).ignores]
    assert places == [f"cpscan.toml:{4 * n + 1}" for n in range(3000)]
    assert sum("ignore" in pattern for pattern in searches) == 1
