from pathlib import Path

import pytest

from cpscan.output import render
from tests.gate.models import judged, missing, shadowed
from tests.output import hostile
from tests.output.browser import Browser

VISIBLE = "[...document.querySelectorAll('.finding')].filter(f => f.checkVisibility()).map(f => f.dataset.severity)"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def show(browser, report):
    Path("report.html").write_text(render(report, "html"), "utf-8")
    browser.open("report.html")


def enter(browser, control, value):
    browser.evaluate(f"{control}.value = '{value}'; {control}.dispatchEvent(new Event('input', {{bubbles: true}}))")
    return browser.evaluate(VISIBLE)


def test_searching_filtering_and_following_the_pictures(browser):
    show(browser, judged(missing("a b", "lib.Text.pad"), shadowed("c d", "overridden"), shadowed("e f", "same")))
    assert browser.evaluate(VISIBLE) == ["error", "warning"]
    assert enter(browser, "search", "TEXT.PAD") == ["error"]
    assert enter(browser, "search", "e.jar") == []
    assert browser.evaluate("shown.value") == "0 shown, 1 more at other severities"
    browser.evaluate("document.querySelector('[value=info]').click()")
    assert browser.evaluate(VISIBLE) == ["info"]
    enter(browser, "search", "")
    assert enter(browser, "rule", "shadowed-class") == ["warning", "info"]

    browser.evaluate("document.querySelector('.entries .warning').click()")
    assert browser.evaluate(VISIBLE) == ["warning"]
    browser.evaluate("document.querySelector('svg a.info').dispatchEvent(new MouseEvent('click', {bubbles: true}))")
    browser.evaluate("new Promise(done => setTimeout(done, 50))")
    assert browser.evaluate("(f => f.open && f.checkVisibility())(document.querySelector('.finding.info'))")

    assert len(browser.seen("Network.requestWillBeSent")) == 1  # the file itself
    assert browser.seen("Runtime.exceptionThrown", "Log.entryAdded") == []


def test_hostile_names_stay_text(browser):
    show(browser, hostile.report())
    assert browser.evaluate("document.title").startswith("cpscan failed")
    assert browser.evaluate("document.querySelector('.message').innerText").startswith("</pre></script><script>")
    assert browser.seen("Runtime.exceptionThrown", "Log.entryAdded") == []  # a refusal by the page's own policy too
