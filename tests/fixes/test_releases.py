"""Choosing among a library's releases."""

import pytest

from cpscan.fixes.bisecting import first_serving
from cpscan.inputs.builds.published import Published
from cpscan.inputs.builds.repositories import Repositories
from cpscan.model.coordinate import Coordinate
from cpscan.model.releases import alternatives, counterpart, same_publisher


def test_only_final_releases_of_the_same_flavour_are_alternatives():
    early = ["33.0-rc1", "33.0.0-M2", "33.0.Beta1", "33-SNAPSHOT", "33.0-alpha", "33.0.pr1"]
    unfit = ["32.0-android", "20040616", "3</version>", "[1,2)"]
    assert alternatives("20.0", ["32.0-jre", "9.0.Final", "20.0", *early, *unfit]) == ["9.0.Final", "32.0-jre"]
    assert alternatives("30.0-android", ["32.0-jre", "32.0-android"]) == ["32.0-android"]


def test_a_family_member_takes_the_release_of_the_same_line():
    assert counterpart("2.20.1", ["2.19.4", "2.20-rc1", "2.20", "2.21"]) == "2.20"
    assert counterpart("4.1.9", ["4.2.0"]) is None


def test_a_large_foundation_is_no_one_publisher():
    assert same_publisher("org.eclipse.jetty:a", "org.eclipse.jetty.http2:b")
    assert not same_publisher("org.eclipse.jetty:a", "org.eclipse.jgit:b")


@pytest.mark.parametrize("length", [0, 1, 4, 5, 23, 300])
def test_bisecting_finds_the_first_in_few_rounds(length):
    versions = list(map(str, range(length)))
    for first in range(length + 1):
        rounds = []
        found = first_serving(versions, rounds.append, lambda version, first=first: int(version) >= first)
        assert found == (first if first < length else None)
        assert len(rounds) <= 5 and all(len(batch) <= 4 for batch in rounds)


def test_no_tool_is_started_for_a_pom_that_is_on_disk(repository):
    asked = []
    Repositories(Published(str(repository.folder)), asked.append).fetch_poms(
        [Coordinate("com.json", "json-bom", "1.4.1")]
    )
    assert not asked
