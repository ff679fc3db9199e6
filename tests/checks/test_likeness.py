"""Copies of a class that differ in their bytes, and may or may not differ in meaning."""

import struct

import pytest

from cpscan.graph.likeness import compare
from tests.formats.specimens import class_file

ICONST_0, LDC, LDC_W, POP, IFEQ, TABLESWITCH, RETURN = 3, 18, 19, 87, 153, 170, 177


def string(text_index):
    return b"\x08" + text_index.to_bytes(2)


def branching(load, *, over_pop=True):
    """Jumps over the loading of a constant."""
    distance = 3 + len(load) + (1 if over_pop else 0)
    return bytes([ICONST_0, IFEQ, 0, distance, *load, POP, RETURN])


def switching(load, key=0):
    """A switch with one case, whose padding depends on what comes before it."""
    padding = bytes(3 - len(load) % 4)
    to_return = 1 + len(padding) + 16
    return bytes([*load, TABLESWITCH]) + padding + struct.pack(">4i", to_return, key, key, to_return) + bytes([RETURN])


def likeness(code, other_code, other_text="text"):
    one = class_file("A", code=code, constants=[string(9), "text"])
    other = class_file("A", code=other_code, constants=[other_text, string(8)])
    return compare("A", one, other).likeness


@pytest.mark.parametrize("method", [branching, switching])
def test_pool_order_and_shifted_offsets_do_not_count(method):
    assert likeness(method([LDC, 8]), method([LDC_W, 0, 9])) == "equivalent"


def test_another_constant_target_or_case_is_other_code():
    assert likeness(branching([LDC, 8]), branching([LDC, 9]), "other text") == "other code"
    assert likeness(branching([LDC, 8]), branching([LDC, 9], over_pop=False)) == "other code"
    assert likeness(switching([LDC, 8]), switching([LDC, 9], key=1)) == "other code"


def test_a_constant_that_refers_to_itself_is_not_valid():
    one, other = (class_file("A", code=bytes([LDC, 8, RETURN]), constants=[string(8), text]) for text in "ab")
    assert compare("A", one, other).other_code == ("all of it: one copy is not a valid class file",)
