"""POMs, settings and deployment descriptors, read with entities and the network off."""

from typing import TYPE_CHECKING, TypeAlias

from cpscan.model.errors import InputError

if TYPE_CHECKING:
    from lxml.etree import _Element

Xml: TypeAlias = "_Element"


def parse_xml(data: bytes, name: str, *, recover: bool = False) -> Xml:
    """The root element. Tags lose their namespaces, which vary with each schema's version."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, recover=recover)
    try:
        root = etree.fromstring(data.lstrip(), parser) if data.strip() else None
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is not well-formed XML: {error.msg}") from None
    if root is None:
        raise InputError(f"{name} holds no XML")
    for element in root.iter("{*}*"):
        if element.tag.startswith("{"):
            element.tag = element.tag.rpartition("}")[2]
    return root


def text_of(element: Xml, path: str) -> str:
    return (element.findtext(path) or "").strip()
