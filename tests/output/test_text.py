import pytest
from msgspec import structs
from rich.cells import cell_len

from cpscan.model.finding import Difference, Recheck, Remedy
from cpscan.model.gap import Gap
from cpscan.model.launch import Location
from cpscan.model.plan import Plan, Step
from cpscan.output import text
from cpscan.output.display import short_names
from cpscan.output.style import Style
from tests.gate.models import classpath, finding, judged, missing, shadowed
from tests.output import hostile


def test_a_whole_report(tmp_path):
    crash = missing(
        "old-1 new-2 caller-1",
        "lib.Text.pad",
        message="NoSuchMethodError: lib.Text.pad",
        chain=tuple(f"app.Main.{name}" for name in "abcdefg"),
        details=(("loads", "old-1.jar"), ("hides", "new-2.jar"), ("user", "caller-1.jar")),
        order_guaranteed=False,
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
  order     nothing guarantees this order, so another machine may pick another winner
  declared  pom.xml:12
  fix       exclude old
            (re-checked: clears 2 findings, adds none)
            <exclusion>
              old
            </exclusion>
  error[shadowed-class]: shadowed-class in old-1.jar and new-2.jar

warning[shadowed-class]: shadowed-class in x.jar and y.jar
  differs   lib.Text: the winner lacks a() and 2 more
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


def crashes(number, **fields):
    details = (("used by", "some.library.with.a.long.name.Caller.call in a.jar"), ("cause", "it is too old " * 6))
    fields = {
        "chain": tuple(f"com.example.shop.Main.step{step}" for step in range(30)),
        "details": details,
        "why": "why",
    } | fields
    return [missing(f"old{n}x user{n}x", "lib.Text.pad", **fields) for n in range(number)]


@pytest.mark.parametrize("width", [None, 80, 120])
def test_a_large_report_fits_100_lines_and_names_every_failure(width):
    report = judged(*crashes(18), *(shadowed(f"a{n} b{n}", "overridden") for n in range(30)))
    page = text.scan(report, Style(width=width))
    assert 85 < page.count("\n") <= 100
    assert page.count("error[") == page.count("  cause  ") == 18
    assert page.startswith("plan: mend it (for 18 findings below)\n")
    assert page.count("mend it") == 1
    assert "in brief (--verbose" in page
    assert text.scan(report, Style(verbose=True)).count("called") == 18


def test_lines_fit_the_terminal_and_lose_nothing():
    report = judged(classpath(*crashes(2, message="日本語" * 40), gaps=(Gap("no-jdk", "a long way " * 20),)))
    whole, wrapped = text.scan(report), text.scan(report, Style(width=50))
    assert max(map(cell_len, wrapped.splitlines())) <= 50
    assert "".join(wrapped.split()) == "".join(whole.split())


def test_a_long_name_breaks_between_its_parts_and_a_path_not_at_all():
    path = "services/a-module-with-a-long-name/pom.xml:17"
    assert Style(width=24).paragraph(f"in com.example.shop.billing.Invoice.total at {path} today") == [
        "in com.example.shop.",
        "billing.Invoice.total at",
        path,
        "today",
    ]


def test_the_items_of_a_wrapped_list_can_be_told_apart():
    rows = [("via", "app -> report:2.1 -> textkit:2.3"), ("via", "app -> textkit:2.3")]
    assert list(Style(width=36).rows(rows)) == [
        "  via       app -> report:2.1 ->",
        "              textkit:2.3",
        "            app -> textkit:2.3",
    ]


@pytest.mark.parametrize("width", range(24, 60, 5))
def test_wrapping_starts_no_line_with_a_log_command(width):
    report = judged(shadowed("a b", message="word ::error::forged " * 9, why="word ::error::forged " * 9))
    for page in (text.scan(report, Style(width=width)), text.scan(hostile.report(), Style(width=width))):
        assert all(line.isprintable() and not line.lstrip().startswith("::") for line in page.split("\n"))


def test_the_plan_comes_first_and_is_not_repeated():
    found = crashes(2, fix="pin it", snippet="<pin/>", recheck=Recheck(("a", "b"), ()))
    step = Step("pin it", (), snippet="<pin/>")
    plan = Plan(steps=(step,), changes=(), clears=tuple(x.message for x in found), adds=(), remains=("left",))
    page = text.scan(judged(structs.replace(classpath(*found), plan=plan)))
    assert page.startswith("plan: 1 step")
    assert (page.count("<pin/>"), page.count("clears 2 findings")) == (1, 1)
    assert ("leaves 1 error" in page, "remains" in page) == (True, False)
    long = structs.replace(plan, steps=(structs.replace(step, snippet="<pin/>\n" * 90),))
    report = judged(structs.replace(classpath(*found), plan=long))
    assert "to paste  90 lines (--verbose" in text.scan(report)
    assert text.scan(report, Style(verbose=True)).count("<pin/>") == 90


def test_one_wrong_version_is_one_cause():
    users = [missing(f"core-6.0 {user}", "lib.Text.pad", details=(("cause", f"{user} needs 6.2"),)) for user in "abc"]
    lacking = finding("missing-class", "unreached", "a", throws="NoClassDefFoundError")
    page = text.scan(judged(*users, lacking))
    assert (page.count("needs 6.2"), page.count("\n  error[")) == (1, 2)
    assert "\n\nwarning[missing-class]" in page


def test_a_failure_with_the_jdk_does_not_hide_the_cause_of_a_conflict():
    skew = missing("core hive", "lib.Text.pad", details=(("cause", "hive needs another core"),))
    internal = structs.replace(skew, rule="illegal-access", entries=("jrt:/java.base", skew.entries[0]), details=())
    page = text.scan(judged(internal, structs.replace(skew, confidence="possible")))
    assert "hive needs another core" in page
    assert "\n  error[" not in page


def test_what_one_checked_fix_mends_is_one_cause_led_by_the_shortest_chain():
    far, near = crashes(2, remedies=(Remedy("use-version", "/lib/core.jar", "2"),), recheck=Recheck((), ()))
    page = text.scan(judged(far, structs.replace(near, chain=near.chain[:2])))
    assert page.startswith(f"error[missing-member]: {near.message}")
    assert f"\n  error[missing-member]: {far.message}" in page


def test_a_sure_chain_comes_before_a_guess_whose_calls_are_left_out():
    guess, sure = (structs.replace(x, confidence=y) for x, y in zip(crashes(2), ("possible", "likely")))
    report = judged(guess, sure)
    assert [line for line in text.scan(report).splitlines() if "called" in line] == [
        "  called    com.example.shop.Main.step0 -> Main.step1 -> (26 more) -> Main.step28 -> Main.step29",
        "  called    perhaps: only a guess leads here from Main.step0",
    ]
    assert "shop.Main.step29 (by a guess)" in text.scan(report, Style(verbose=True))
