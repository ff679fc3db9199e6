"""What decides whether a signed jar's classes may load: who signed it, and whether the signature still fits."""

import base64
import hashlib
import re

from cpscan.formats.manifest import Attributes, read_manifest

_TIMESTAMP_OID = bytes.fromhex("2a864886f70d010910020e")
_DIGEST = re.compile(r"sha-?(1|256|384|512)-digest(.*)")


def signer_of(block: bytes) -> bytes:
    """The issuer and serial number in a PKCS #7 signature block; the whole block if it has another shape."""
    from asn1crypto.cms import ContentInfo

    try:
        return bytes(ContentInfo.load(block)["content"]["signer_infos"][0]["sid"].chosen.dump())
    except (ValueError, TypeError, LookupError, RecursionError):
        return block


def is_disabled(signature_file: bytes, block: bytes) -> bool:
    """Current JDKs treat a jar as unsigned if it is signed with MD5, or with SHA-1 and no timestamp."""
    if re.search(rb"(?i)SHA-?(256|384|512)-Digest", signature_file):
        return False
    return not re.search(rb"(?i)SHA-?1?-Digest", signature_file) or _TIMESTAMP_OID not in block


def fits_manifest(signature_file: bytes, manifest: bytes) -> bool:
    """False where merging jars has kept a signature but replaced the manifest that it signs."""
    blank = re.search(rb"\r\n\r\n|\n\n|\r\r", manifest)
    main = manifest[: blank.end()] if blank else manifest
    return fits(read_manifest(signature_file, main_only=True)[0], main, "-manifest-main-attributes")


def fits(section: Attributes, data: bytes, suffix: str = "") -> bool:
    """Whether the data has each digest that the section gives, in a header such as `SHA-256-Digest` + suffix."""
    return all(
        base64.b64encode(hashlib.new(f"sha{named[1]}", data).digest()).decode() == digest
        for header, digest in section.items()
        if (named := _DIGEST.fullmatch(header)) and named[2] == suffix
    )
