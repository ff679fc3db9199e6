from msgspec import structs

from cpscan.model.finding import Difference, Recheck
from cpscan.model.gap import Gap
from cpscan.model.launch import Location
from cpscan.output import text
from cpscan.output.display import short_names
from cpscan.output.style import Style
from tests.gate.models import classpath, finding, judged, missing, shadowed


def test_a_whole_report(tmp_path):
    crash = missing(
        "old-1 new-2 caller-1",
        "lib.Text.pad",
        message="NoSuchMethodError: lib.Text.pad",
        chain=tuple(f"app.Main.{name}" for name in "abcdefg"),
        details=(("loads", "old-1.jar"), ("hides", "new-2.jar"), ("user", "caller-1.jar")),
        fix="exclude old",
        snippet="<exclusion>\n  old\n</exclusion>",
        recheck=Recheck(("one", "two"), ()),
        location=Location(str(tmp_path / "pom.xml"), 12),
    )
    differences = (Difference("lib.Text", "other API", only_in_hidden=("a()", "b()", "c()")),)
    report = judged(
        classpath(
            shadowed("x y", "overridden", differences=differences, order_guaranteed=False, why="it matters"),
            finding("split-package", "plain", "p q"),
            shadowed("old-1 new-2", fix="exclude old"),
            crash,
            gaps=(Gap("no-entry-point", "no entry point"),),
        )
    )
    assert (
        text.scan(report)
        == """\
error[missing-member]: NoSuchMethodError: lib.Text.pad
  called    app.Main.a -> app.Main.b -> (3 more) -> app.Main.f -> app.Main.g
  loads     old-1.jar
  hides     new-2.jar
  user      caller-1.jar
  declared  pom.xml:12
  fix       exclude old
            (re-checked: clears 2 findings, adds none)
            <exclusion>
              old
            </exclusion>
  error[shadowed-class]: shadowed-class in old-1.jar and new-2.jar

warning[shadowed-class]: shadowed-class in x.jar and y.jar
  differs   lib.Text: the winner lacks a() and 2 more
  order     nothing guarantees this order, so another machine may pick another winner
  why       it matters
  fix       mend it

info: 1 split-package (--verbose shows them)
gap[no-entry-point]: no entry point
FAILED: 2 errors, 1 warning, 1 info; 1 failure predicted. 7 entries on Java 17 (/jdk). \
Not checked: what runs (no entry point)
"""
    )


def test_a_clean_report_is_one_line():
    assert text.scan(judged()) == "PASSED: no findings. 0 entries on Java 17 (/jdk)\n"


def test_info_is_shown_when_asked_for_or_when_it_fails():
    report = judged(shadowed("a b", "same"))
    assert "info[" not in text.scan(report)
    assert "info[" in text.scan(report, Style(verbose=True))
    assert "info[" in text.scan(structs.replace(report, fail_on="info"))


def test_many_warnings_are_cut_short_but_no_failing_finding_is():
    warnings = [shadowed(f"a{number} b{number}", "overridden") for number in range(30)]
    assert "warning: 18 shadowed-class (--verbose" in text.scan(judged(*warnings))
    assert text.scan(judged(*warnings, fail_on="warning")).count("warning[") == 30


def test_a_finding_that_modules_share_is_shown_once():
    page = text.scan(judged(*(classpath(shadowed("a b"), name=name) for name in ("web", "batch"))))
    assert page.count("error[") == 1
    assert "in        web and batch" in page
    assert "1 error. 2 entries in 2 classpaths" in page


def test_entries_of_one_name_keep_enough_of_their_folders():
    paths = ["/w/a/target/classes", "/w/b/target/classes", "/w/x.jar", "jrt:/java.base"]
    assert list(short_names(paths).values()) == ["a/target/classes", "b/target/classes", "x.jar", "jrt:/java.base"]
