"""JUnit XML: a case for each finding, which fails if the finding fails the scan, and a skipped one for each gap."""

from lxml import etree

from cpscan.model.phrases import some
from cpscan.model.verdict import Report, is_unread
from cpscan.output.display import clipped, inert
from cpscan.output.evidence import as_paragraph
from cpscan.output.gaps import gap_keys
from cpscan.output.overview import Item, Overview
from cpscan.output.places import place

_COUNTED = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}


def scan(report: Report) -> str:
    overview = Overview(report)
    root = etree.Element("testsuites", name="cpscan")
    suite = etree.SubElement(root, "testsuite", name="cpscan")
    for item in overview.items:
        case, finding = _case(suite, item, overview), item.finding
        if overview.fails(item):
            tag = "error" if is_unread(finding) else "failure"
            body = etree.SubElement(case, tag, message=inert(finding.message), type=finding.throws or finding.rule)
        else:
            body = etree.SubElement(case, "system-out")
        body.text = f"{finding.severity}: {as_paragraph(item, overview)}"
    for item in overview.suppressed("ignore"):
        etree.SubElement(
            _case(suite, item, overview), "skipped", message=inert(overview.reasons[item.finding.fingerprint])
        )
    if not len(suite):  # a report with no case counts as a fault in some readers
        etree.SubElement(suite, "testcase", classname="cpscan", name="no findings")
    for key, gap in gap_keys(overview.gaps).items():
        case = etree.SubElement(suite, "testcase", classname="cpscan.gap", name=key)
        etree.SubElement(case, "skipped", message=inert(gap.message))
    for name, path in _COUNTED.items():
        for element in (root, suite):
            element.set(name, str(len(suite.findall(path))))
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + etree.tostring(root, encoding="unicode", pretty_print=True)


def _case(suite: etree._Element, item: Item, overview: Overview) -> etree._Element:
    """The name is unique and outlives a version bump, so that a test's history holds together."""
    finding, location = item.finding, place(item, overview)
    known = (overview.entries[path].artifact for path in overview.jars(finding) if path in overview.entries)
    about = some(sorted({*known, finding.subject} - {""})) or finding.rule
    return etree.SubElement(
        suite,
        "testcase",
        classname=f"cpscan.{finding.rule}",
        name=f"{clipped(inert(about), 200)} [{item.key}]",
        file=inert(location.path),
        line=str(location.line),
    )
