import random

from cpscan.inputs.xml import salvage_xml, text_of

DESCRIPTOR = b'<web-app xmlns="urn:x"><!-- c --><u:b>&e;</u:b><servlet><servlet-class> a.B </servlet-class></servlet>'


def servlets(data):
    return [text_of(element, ".") for element in salvage_xml(data, "servlet/servlet-class")]


def test_an_illegal_name_hides_no_other_element():
    assert servlets(DESCRIPTOR.replace(b"u:b", b"u:-")) == ["a.B"]


def test_damage_after_an_element_leaves_it_readable():
    chance = random.Random(1)
    for _ in range(500):
        tail = bytes(chance.choices(b':<>{}&; "/-1a', k=12))
        assert servlets(DESCRIPTOR + tail) == ["a.B"]


def test_what_is_no_xml_has_no_elements():
    assert servlets(b"") == servlets(b"\xff\x00 not XML") == []
