"""The servlets, filters and listeners that a web.xml names."""

import re

from cpscan.inputs.deployed.package import Exploded, Package
from cpscan.inputs.launches import amend, loader_of
from cpscan.inputs.xml import salvage_xml, text_of
from cpscan.model.errors import FormatError
from cpscan.model.launch import Launch

WEB_XML = "WEB-INF/web.xml"
_CLASS_TAGS = ("servlet-class", "filter-class", "listener-class")
_EXPLODED_CLASSES = re.compile(r"(.*)/WEB-INF/classes")
_BUILD_OUTPUT = re.compile(r"(.*)/(?:target/classes|build/classes/\w+/main)")


def web_classes(package: Package) -> tuple[str, ...]:
    """Binary names."""
    try:
        elements = salvage_xml(package.read(WEB_XML) or b"", ".//*")
    except FormatError:
        return ()
    names = (text_of(element, ".") for element in elements if element.tag in _CLASS_TAGS)
    return tuple(dict.fromkeys(name for name in names if re.fullmatch(r"[\w$.]+", name)))


def with_web_classes(launch: Launch) -> Launch:
    """Adds those of the web.xml that goes with each folder of own classes."""
    loader = loader_of(launch)
    roots = dict.fromkeys(document_root(element.path) for element in loader.path if element.own)
    names = [name for root in roots if root for name in web_classes(Exploded(root))]
    return amend(launch, web_classes=tuple(dict.fromkeys([*loader.web_classes, *names])))


def document_root(classes: str) -> str | None:
    """The folder that would hold WEB-INF for a project's build output, or that does for WEB-INF/classes."""
    slashed = classes.replace("\\", "/")
    if found := _EXPLODED_CLASSES.fullmatch(slashed):
        return classes[: found.end(1)]
    if found := _BUILD_OUTPUT.fullmatch(slashed):
        return f"{classes[: found.end(1)]}/src/main/webapp"
    return None
