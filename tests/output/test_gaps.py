"""What went unchecked shows in every format."""

import json
from typing import get_args

import pytest
from lxml import etree

from cpscan.model.gap import Gap, LesserKind
from cpscan.model.verdict import Diff
from cpscan.output import FORMATS, markdown, render, text
from cpscan.output import json as json_format
from tests.gate.models import classpath, judged

STALE = Gap("stale-classes", "the classes are older than their sources")


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_has_the_kind_and_the_message(format):
    document = render(judged(classpath(gaps=(STALE,))), format)
    assert STALE.kind in document
    assert STALE.message in document


@pytest.mark.parametrize("kind", get_args(LesserKind))
def test_the_verdict_line_says_what_was_not_checked(kind):
    verdict = text.scan(judged(classpath(gaps=(Gap(kind, "why"),)))).splitlines()[-1]
    assert verdict.startswith("PASSED")
    assert verdict.partition(". Not checked: ")[2]


def test_gaps_of_one_kind_stay_apart_where_equal_names_would_merge():
    report = judged(classpath(gaps=(STALE, Gap(STALE.kind, "others too"))))
    assert len({issue["fingerprint"] for issue in json.loads(render(report, "gitlab"))}) == 2
    suite = etree.fromstring(render(report, "junit").encode())
    assert len(set(suite.xpath("//testcase[skipped]/@name"))) == 2
    assert suite.get("failures") == "0"


@pytest.mark.parametrize("write", [text.diff, markdown.diff, json_format.diff])
def test_a_diff_shows_the_gaps_of_both_sides(write):
    old, new = (judged(classpath(gaps=(gap,))) for gap in (Gap("no-jdk", "no JDK was read"), STALE))
    document = write(Diff(old=old, new=new, jars=(), winners=()))
    assert "on the old side, no JDK was read" in document
    assert STALE.message in document
