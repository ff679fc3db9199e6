import json
import re
from pathlib import Path

import networkx
import pytest
from lxml import etree, html
from markdown_it import MarkdownIt
from msgspec.structs import replace

from cpscan.model.launch import Location
from cpscan.model.report import Answer, JarEdge, JarGraph, Provenance, ReportedEntry
from cpscan.model.verdict import Diff, JarChange
from cpscan.output import FORMATS, graphs, listings, markdown, render
from tests.gate.models import classpath, finding, judged, missing, shadowed, unread
from tests.output import hostile


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Three severities, scanned from a module's folder inside a checkout."""
    for folder in (".git", "my app"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir("my app")
    return judged(
        shadowed("z y", "same"),
        finding("shadowed-resource", "read", "d c", folder=str(tmp_path)),
        missing("a b", "lib.A.m", location=Location(str(tmp_path / "my app/pom.xml"), 12)),
    )


def assert_inert(document):
    assert all(line.isprintable() for line in document.split("\n"))
    assert not re.search(r"(?m)^\s*::error::forged", document)


def test_sarif_has_what_github_demands(report):
    (run,) = json.loads(render(report, "sarif", verbose=True))["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    for rule in rules.values():
        assert all(0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription", "help"))
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert [place["artifactLocation"]["uri"] for place in places] == ["my%20app/pom.xml", "lib/c.jar", "y.jar"]
    assert places[0]["region"] == {"startLine": 12, "startColumn": 1, "endLine": 12, "endColumn": 2}
    assert [(rules[result["ruleId"]]["id"], result["level"]) for result in run["results"]] == [
        ("missing-member", "error"),
        ("shadowed-resource", "warning"),
        ("shadowed-class", "note"),
    ]
    hashes = [result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]]
    assert hashes == [found.fingerprint for found in report.findings]


def test_sarif_describes_the_rule_of_unread_input_that_was_not_asked_for():
    (run,) = json.loads(render(judged(unread(), rules=("banned",)), "sarif"))["runs"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["banned", "broken-entry"]


def test_alerts_leave_out_info_unless_asked(report):
    def counts(report, **options):
        sarif, gitlab = (json.loads(render(report, format, **options)) for format in ("sarif", "gitlab"))
        return len(sarif["runs"][0]["results"]), len(gitlab)

    assert counts(report) == (2, 2)
    assert counts(report, verbose=True) == counts(replace(report, fail_on="info")) == (3, 3)


def test_github_annotations(report):
    assert render(report, "github").splitlines() == [
        "::error file=my app/pom.xml,line=12,title=missing-member::missing-member in a.jar and b.jar%0Afix: mend it",
        "::warning file=lib/c.jar,line=1,title=shadowed-resource::shadowed-resource in d.jar and c.jar%0Afix: mend it",
        "::notice file=y.jar,line=1,title=shadowed-class::shadowed-class in z.jar and y.jar%0Afix: mend it",
    ]


def test_gitlab_paths_start_at_the_project_folder(report, tmp_path, monkeypatch):
    monkeypatch.setenv("CI_PROJECT_DIR", str(tmp_path / "my app"))
    assert json.loads(render(report, "gitlab"))[0] == {
        "description": "missing-member in a.jar and b.jar (a.jar and b.jar). Fix: mend it",
        "check_name": "missing-member",
        "fingerprint": report.findings[0].fingerprint,
        "severity": "critical",
        "location": {"path": "pom.xml", "lines": {"begin": 12}},
    }


def test_gitlab_keeps_apart_two_modules_with_other_versions_of_one_conflict():
    report = judged(classpath(shadowed("a-1 b"), name="one"), classpath(shadowed("a-2 b"), name="two"))
    assert len({issue["fingerprint"] for issue in json.loads(render(report, "gitlab"))}) == 2


def test_junit_fails_what_the_gate_fails():
    config = '[[ignore]]\nrule = "shadowed-class"\nartifact = "x"\nreason = "known"'
    report = judged(shadowed("a b"), shadowed("c d", "overridden"), shadowed("x y"), unread(), config=config)
    root = etree.fromstring(render(report, "junit").encode())
    assert [case[0].tag for case in root.iter("testcase")] == ["failure", "error", "system-out", "skipped"]
    assert dict(root.attrib) == {"name": "cpscan", "tests": "4", "failures": "1", "errors": "1", "skipped": "1"}
    assert len({case.get("name") for case in root.iter("testcase")}) == 4


def test_a_clean_run_still_gives_documents():
    assert json.loads(render(judged(), "gitlab")) == json.loads(render(judged(), "sarif"))["runs"][0]["results"] == []
    assert etree.fromstring(render(judged(), "junit").encode()).get("tests") == "1"
    assert all("passed" in render(judged(), format) for format in ("markdown", "html"))


def test_markdown_fits_a_comment():
    long = "日本<" * 300
    page = render(judged(*(shadowed(f"a{n} b{n}", message=long, why=long, fix=long) for n in range(500))), "markdown")
    assert len(page.encode()) < 65_536
    assert f"And {500 - page.count('<details')} more findings" in page


@pytest.mark.parametrize(("jars", "least_shown"), [(80, 80), (2000, 100)])
def test_markdown_lists_the_jars_that_a_new_bom_moves(jars, least_shown):
    added = tuple(JarChange("app", None, ReportedEntry(path=f"/lib/library-{n}.jar")) for n in range(jars))
    page = markdown.diff(Diff(old=judged(), new=judged(), jars=added, winners=()))
    shown = page.count("library-")
    assert shown >= least_shown
    assert shown == jars or f"and {jars - shown:,} more" in page


@pytest.mark.parametrize("format", FORMATS)
def test_no_name_reaches_a_terminal_as_a_control(format):
    document = render(hostile.report(), format)
    assert_inert(document)
    assert "##[" not in document or format == "json"


def test_hostile_names_survive_json_unchanged():
    assert json.loads(render(hostile.report(), "json"))["classpaths"][0]["findings"][0]["classes"] == [hostile.NAME]


def test_hostile_names_make_one_annotation():
    line, gap = render(hostile.report(), "github").splitlines()
    assert gap.startswith("::warning title=gap[no-jdk]::")
    properties = line.split("::")[1]
    assert [part.partition("=")[0] for part in properties.split(",")] == ["error file", "line", "title"]
    assert "%250A" in line


def test_hostile_names_make_no_markup():
    comment = html.fromstring(MarkdownIt("commonmark").render(render(hostile.report(), "markdown")))
    own = {"div", "h3", "p", "details", "summary", "b", "code", "pre", "strong", "ul", "li"}
    assert {element.tag for element in comment.iter()} == own
    assert all("@team" not in text for text in comment.xpath("//text()[not(parent::code or parent::pre)]"))
    page = html.fromstring(render(hostile.report(), "html"))
    assert (len(page.xpath("//script")), page.xpath("//img | //@onerror")) == (1, [])
    assert "<img src=x" in etree.fromstring(render(hostile.report(), "junit").encode()).findtext(".//failure")
    assert r"\[link\](" in json.loads(render(hostile.report(), "sarif"))["runs"][0]["results"][0]["message"]["text"]


def test_hostile_names_in_listings():
    module, name = hostile.report().classpaths[0], hostile.NAME
    entry = module.loaders[1].entries[0]
    answers = [Answer(name=name, loader=name, entry=name, member=name, trace=trace) for trace in ((), (name,))]
    assert_inert(listings.tree([module]))
    assert_inert(listings.answers(answers))
    assert_inert(listings.provenances([Provenance(classpath=name, loader=name, entry=entry, position=1, verdict=name)]))


def graph_of(module):
    first, second = (entry.path for entry in module.loaders[1].entries)
    return [JarGraph(module, (JarEdge(first, second, "shadows", 3), JarEdge(second, first, "references", 1)))]


def test_graphs():
    graph = graph_of(classpath(shadowed("a b")))
    assert (
        graphs.mermaid(graph)
        == """\
flowchart LR
  subgraph loader0["app"]
    n1["a.jar"]
    n2["b.jar"]
  end
  n1 ==>|hides 3| n2
  n2 --> n1
"""
    )
    assert '  n1 -> n2 [label="hides 3", color=red, fontcolor=red];\n  n2 -> n1;\n}' in graphs.dot(graph)
    Path("jars.graphml").write_text(graphs.graphml(graph))
    read = networkx.read_graphml("jars.graphml")
    assert (read.nodes["n1"]["path"], read.edges["n1", "n2"]["kind"]) == ("/lib/a.jar", "shadows")


def test_hostile_names_in_graphs():
    graph = graph_of(hostile.report().classpaths[0])
    assert len(networkx.parse_graphml(graphs.graphml(graph))) == 2
    assert "example" not in re.sub(r'"(?:[^"\\]|\\.)*"', "", graphs.dot(graph))
    assert re.fullmatch(r'    n1\["[\w .:/#;-]*"\]', graphs.mermaid(graph).splitlines()[2])
    assert_inert(graphs.dot(graph))
