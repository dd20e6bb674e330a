"""Keyed codes for ids that hold records together, and whose type leaves no room for a tag."""

import hmac
import uuid

from anonymizer.replace.keyed import utf8


def link_digest(secret: bytes, value: str) -> str:
    return hmac.digest(secret, utf8(value), "sha256").hex()


def link_code(secret: bytes, value: str, kind: str) -> str:
    return as_code(link_digest(secret, value), kind)


def as_code(digits: str, kind: str) -> str:
    """A version 8 UUID, whose opening zeros tell `check` that it is one of ours, or that UUID as an OID."""
    code = f"00000000-{digits[:4]}-8{digits[4:7]}-8{digits[7:10]}-{digits[10:22]}"
    # The branch 2.25 holds UUIDs, and is the one that DICOM offers for made-up UIDs.
    return f"2.25.{uuid.UUID(code).int}" if kind == "oid" else code
