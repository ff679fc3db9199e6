"""POMs, settings and deployment descriptors, read with entities and the network off."""

from typing import TYPE_CHECKING, TypeAlias

from cpscan.model.errors import InputError

if TYPE_CHECKING:
    from lxml.etree import _Element

Xml: TypeAlias = "_Element"


def parse_xml(data: bytes, name: str, *, recover: bool = False) -> Xml:
    """The root element. Tags lose their namespaces, which vary with each schema's version."""
    from lxml import etree

    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_blank_text=True, recover=recover
    )
    try:
        root = etree.fromstring(data.lstrip(), parser) if data.strip() else None
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is not well-formed XML: {error.msg}") from None
    if root is None:
        raise InputError(f"{name} holds no XML")
    for element in root.iter("{*}*"):
        try:  # noqa: SIM105 (`suppress` would double the time that a POM takes)
            element.tag = element.tag.rpartition("}")[2]
        except ValueError:  # recovery can leave a name that lxml will not set
            pass
    return root


def salvage_xml(data: bytes, path: str) -> list[Xml]:
    """The elements at `path` in a jar's descriptor. A broken one only gives fewer hints, so it is no error."""
    try:
        return parse_xml(data, "", recover=True).findall(path) if data else []
    except InputError:
        return []


def text_of(element: Xml, path: str) -> str:
    return (element.findtext(path) or "").strip()
