"""The signer in a PKCS #7 block. tests/jvm has the cases with jars that jarsigner signed."""

import random

from cpscan.formats.signature import signer_of
from tests.formats.specimens import mutated

SIGNED_DATA, DATA = bytes.fromhex("06092a864886f70d010702"), bytes.fromhex("06092a864886f70d010701")
SHA_256 = bytes.fromhex("300b0609608648016503040201")


def definite(tag, *parts):
    return bytes([tag, sum(map(len, parts))]) + b"".join(parts)


def indefinite(tag, *parts):
    """As Bouncy Castle writes when it streams."""
    return bytes([tag, 0x80]) + b"".join(parts) + b"\0\0"


def block(serial, signature, outer=definite):
    signer = definite(0x30, definite(0x30), definite(2, bytes([serial])))
    info = definite(0x30, b"\2\1\1", signer, SHA_256, SHA_256, definite(4, signature))
    content = outer(0x30, b"\2\1\1", definite(0x31, SHA_256), definite(0x30, DATA), definite(0x31, info))
    return outer(0x30, SIGNED_DATA, outer(0xA0, content))


def test_the_signer_is_the_issuer_and_serial_number_in_either_encoding():
    assert signer_of(block(1, b"a")) == signer_of(block(1, b"b")) == signer_of(block(1, b"c", indefinite))
    assert signer_of(block(1, b"a")) != signer_of(block(2, b"a"))


def test_a_mutated_block_has_some_signer():
    chance = random.Random(0)
    for _ in range(3000):
        assert isinstance(signer_of(mutated(block(1, b"a"), chance)), bytes)
