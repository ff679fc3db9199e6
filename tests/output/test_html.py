"""The HTML report, used in a browser."""

import zipfile
from pathlib import Path

import pytest
from msgspec.structs import replace

import cpscan
from cpscan.model.finding import DependencyPath
from cpscan.model.gap import Gap
from cpscan.model.launch import Location
from cpscan.model.plan import Plan, Step
from cpscan.model.report import LoaderInfo
from cpscan.model.verdict import Suppressed
from cpscan.output import render
from tests.cli.running import ROOT
from tests.gate.models import classpath, entry, finding, judged, missing, shadowed
from tests.output import hostile
from tests.output.browser import Chromium, Firefox, wait_for

LIB = ROOT / "docs/example/lib"
FOLDER = "/opt/spark"
METHOD = "NoSuchMethodError: 'hive.Txn hive.Txn.open(java.lang.String, int)'"
CLASS = "NoClassDefFoundError: com/metrics/JmxReporter (and 1 more)"
CHAIN = tuple(f"org.apache.spark.Submit.step{number}" for number in range(41))
BAR = "document.getElementById('filters').getBoundingClientRect()"


def launched(kind, tmp_path_factory):
    browser = kind(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    yield from launched(Chromium, tmp_path_factory)


@pytest.fixture
def firefox(tmp_path_factory):
    yield from launched(Firefox, tmp_path_factory)


class Page:
    def __init__(self, browser, report):
        self.browser, self.evaluate = browser, browser.evaluate
        Path("report.html").write_text(render(report, "html"), "utf-8")
        browser.open("report.html")

    def each(self, selector, value="x.innerText"):
        """Of the elements that can be seen."""
        elements = f"[...document.querySelectorAll({selector!r})]"
        return self.evaluate(f"{elements}.filter(x => x.checkVisibility()).map(x => {value})")

    def top(self, selector):
        return self.each(selector, "x.getBoundingClientRect().top")[0]

    def click(self, selector):
        self.evaluate(f"document.querySelector({selector!r}).click()")

    def search(self, text):
        self.evaluate("(x => [x.focus({preventScroll: true}), x.select()])(document.getElementById('search'))")
        self.browser.type(text)
        return self.messages()

    def choose_rule(self, rule):
        event = "new Event('input', {bubbles: true})"
        self.evaluate(f"(x => [x.value = '{rule}', x.dispatchEvent({event})])(document.getElementById('rule'))")

    def messages(self):
        return self.each(".message")


def large_report():
    """Shaped like Spark's: a folder whose name every path has, long chains, and more findings than fit a window."""
    common = {"folder": FOLDER, "chain": CHAIN}
    return judged(
        missing("hive-storage-api-2.8 hive-exec-2.3", "hive.Txn.open", message=METHOD, **common),
        missing("metrics-4.2 hive-common-2.3", "com.metrics.JmxReporter", message=CLASS, **common),
        shadowed("spark-core-3.5 unused-1", "overridden", folder=FOLDER),
        shadowed("hive-storage-api-2.8 guava-14", "same", folder=FOLDER),
        *(shadowed(f"left{number}x right{number}x", "overridden", folder=FOLDER) for number in range(60)),
    )


@pytest.fixture
def page(chromium):
    yield Page(chromium, large_report())
    assert chromium.seen("Runtime.exceptionThrown", "Log.entryAdded") == []


def follow_a_link_and_go_back_by_keyboard(page):
    middle = ".cause:nth-of-type(20) .finding"
    page.click(f"{middle} summary")
    (address,) = page.each(f"{middle} a.link", "x.hash")
    Path("sent.html").write_bytes(Path("report.html").read_bytes())
    page.browser.open("sent.html", address)
    assert page.each(":target", "x.open") == [True]
    assert 0 <= page.top(":target") - page.evaluate(f"{BAR}.bottom") < 20
    page.evaluate("document.querySelector(':target summary').focus()")
    for _ in range(4):
        page.browser.shift_tab()
        assert page.evaluate("document.activeElement.getBoundingClientRect().top") >= page.evaluate(f"{BAR}.bottom")


def set_filters_leave_and_come_back(page):
    page.search("hive")
    page.click("[value=info]")
    page.choose_rule("shadowed-class")
    before = page.messages()
    assert before == ["shadowed-class in hive-storage-api-2.8.jar and guava-14.jar"]
    Path("elsewhere.html").write_text("<p>elsewhere")
    page.browser.open("elsewhere.html")
    page.browser.back()
    assert page.each("#search, #rule", "x.value") == ["hive", "shadowed-class"]
    assert page.each("[value=info]", "x.checked") == [True]
    assert page.messages() == before


def test_a_finding_has_an_address_and_nothing_lands_under_the_bar(page):
    follow_a_link_and_go_back_by_keyboard(page)


def test_back_restores_the_controls_and_the_list(page):
    set_filters_leave_and_come_back(page)


def test_links_and_back_in_firefox(firefox):
    page = Page(firefox, large_report())
    follow_a_link_and_go_back_by_keyboard(page)
    set_filters_leave_and_come_back(Page(firefox, large_report()))


def test_counts_follow_the_search(page):
    assert page.each("label output") == ["2", "61", "1"]
    assert page.search("hive-storage-api") == [METHOD]
    assert page.each("label output") == ["1", "0", "1"]
    assert page.evaluate("[...rule.options].map(x => x.text)")[1:] == ["missing-member (1)", "shadowed-class (1)"]
    assert page.each("#others") == ["show 1 more at other severities"]
    page.click("#others")
    assert len(page.messages()) == 2


def test_what_people_paste_finds_its_finding(page):
    trace = "\n\tat hive.Metrics.start(Metrics.java:12)\n\t... 3 more\n"
    pasted = {
        "java.lang.NoClassDefFoundError: com/metrics/JmxReporter": CLASS,
        f"java.lang.NoClassDefFoundError: com/metrics/JmxReporter{trace}"
        f"Caused by: java.lang.ClassNotFoundException: com.metrics.JmxReporter{trace}": CLASS,
        f'Exception in thread "main" java.lang.{METHOD}{trace}': METHOD,
        "java.lang.NoSuchMethodError: hive.Txn.open(Ljava/lang/String;I)Lhive/Txn;": METHOD,
        "org:metrics:4.2": CLASS,
        "org.apache.hive:hive-exec:jar:2.3:compile": METHOD,
        "org.apache.hive:hive-exec": METHOD,
        "TXN.OPEN": METHOD,
        "spark": "shadowed-class in spark-core-3.5.jar and unused-1.jar",
    }
    assert {text: page.search(text) for text in pasted} == {text: [message] for text, message in pasted.items()}
    assert page.search("org:metrics:3.0") == []


@pytest.mark.parametrize("scrolled", [0, 1500])
def test_the_controls_stay_under_the_pointer(page, scrolled):
    def places():
        return page.each("#filters input, #rule", "[x.getBoundingClientRect().x, x.getBoundingClientRect().y | 0]")

    page.evaluate(f"scrollTo(0, {scrolled})")
    before = places()
    page.click("[value=info]")
    assert places() == before
    assert page.search("nothing-like-it") == []
    assert places() == before


def test_a_search_marks_its_jars_and_only_a_guaranteed_order_is_numbered(chromium):
    entries = [entry("/lib/first.jar"), *(replace(entry(f"/lib/{x}.jar"), unordered="lib/*") for x in ("z", "guava"))]
    loaders = (LoaderInfo("app", None, "parent-first", tuple(entries), ("app",)),)
    page = Page(chromium, judged(replace(classpath(shadowed("first z")), loaders=loaders)))
    assert page.each(".entries button") == ["1 first.jar", "guava.jar", "z.jar"]
    assert page.each(".unordered p") == ["2 entries in no guaranteed order (lib/*)"]
    page.search("guava")
    assert page.each(".marked") == ["guava.jar"]
    page.click("#marked")
    assert page.evaluate("document.activeElement.innerText") == "guava.jar"


def test_a_jar_leads_to_its_findings_and_back(page):
    page.search("left")
    page.click("[data-name='metrics-4.2.jar']")
    assert page.messages() == [CLASS]
    page.browser.back()
    wait_for(lambda: page.each("#search", "x.value") == ["left"])
    assert len(page.messages()) == 60


def test_a_finding_starts_with_its_jars_and_its_fix(page):
    assert page.each("[open].finding dt")[:2] == ["jars", "fix"]
    assert page.each("[open].finding dd")[1] == "mend it"
    assert page.each(".chain") == []
    assert page.each(".between") == ["hive-storage-api-2.8.jar and hive-exec-2.3.jar"]  # of the collapsed one


def test_every_overlap_is_legible_on_a_phone(chromium):
    long = "a-very-long-name-" * 6 + "1.2.3"
    report = judged(
        shadowed(f"{long} b c", classes=("p.A", "p.B")),
        finding("version-conflict", "versions", "guava-14 guava-33"),
        finding("shadowed-resource", "read", "d e", resources=("logback.xml",)),
    )
    accepted = Suppressed("app", shadowed("old new", classes=("q.A",)), "baseline")
    chromium.resize(390, 800)
    try:
        page = Page(chromium, replace(report, suppressed=(accepted,)))
        assert sorted(page.each("#overlaps tbody tr", "[...x.cells].map(cell => cell.innerText)")) == [
            [f"{long}.jar", "b.jar\nc.jar", "2 classes", "error"],
            ["d.jar", "e.jar", "1 resource", "warning"],
            ["guava-14.jar", "guava-33.jar", "versions of one artifact", "error"],
            ["old.jar", "new.jar", "1 class", "in the baseline"],
        ]
        assert min(page.each("#overlaps td", "parseFloat(getComputedStyle(x).fontSize)")) >= 12
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.click("#overlaps .warning a")
        assert wait_for(lambda: page.each(":target[open]", "x.dataset.rule")) == ["shadowed-resource"]
    finally:
        chromium.resize(1280, 900)


def test_a_wars_own_jars_stand_before_the_containers(chromium):
    with zipfile.ZipFile("shop.war", "w") as war:
        war.write(LIB / "textkit-2.3.jar", "WEB-INF/lib/textkit-2.3.jar")
    request = cpscan.Request(inputs=("shop.war",), provided=(str(LIB / "text-utils-1.0.jar"),), release=17)
    page = Page(chromium, cpscan.scan(request))
    from_top = sorted(page.each(".loader h3", "[x.getBoundingClientRect().top, x.innerText]"))
    assert [name for _, name in from_top][:3] == ["boot", "platform", "webapp"]
    (answer,) = cpscan.which("text.Strings", request)
    copies = [Path(path).name for path in (answer.entry, answer.shadowed[0].entry)]
    assert page.each(".entries button", "x.dataset.name") == copies


def test_the_plan_the_gaps_and_the_dependency_paths(chromium, tmp_path):
    paths = (
        DependencyPath(("shop", "sdk:1", "text:1")),
        DependencyPath(("shop", "sdk:1", "rpc:3", "text:2"), lost_to="1"),
    )
    crash = missing("text-1 rpc-3", "lib.Text.pad", dependency_paths=paths, details=(("via", str(paths[0])),))
    step = Step("pin text to 2", ("org:text",), Location(str(tmp_path / "pom.xml"), 7), "<version>2</version>")
    plan = Plan(steps=(step,), changes=(), clears=(crash.message,), adds=(), remains=())
    scanned = classpath(crash, gaps=(Gap("stale-classes", "build again"),))
    page = Page(chromium, judged(replace(scanned, plan=plan)))
    assert page.each("h2")[:3] == ["Plan", "Not checked", "Findings"]
    assert page.each("#plan dd", "x.innerText.trim()") == ["pin text to 2 (pom.xml:7)\n<version>2</version>"]
    assert page.each("#gaps p") == ["gap[stale-classes]: build again"]
    boxes = dict(page.each(".paths span", "[x.innerText, x.getBoundingClientRect().left]"))
    assert boxes["shop"] < boxes["sdk:1"] < boxes["text:1"] == boxes["rpc:3"] < boxes["text:2"]
    assert page.each(".paths .lost", "x.parentNode.innerText") == ["text:2 lost to 1"]
    assert page.each(".finding dt").count("via") == 1
    assert len(chromium.seen("Network.requestWillBeSent")) == 1  # the file itself


def test_hostile_names_stay_text(chromium):
    page = Page(chromium, hostile.report())
    assert page.evaluate("document.title").startswith("cpscan failed")
    assert page.messages()[0].startswith("</pre></script><script>")
    assert chromium.seen("Runtime.exceptionThrown", "Log.entryAdded") == []  # a refusal by the page's own policy too
