"""Stand-ins for ids that hold a record together, and whose type leaves no room for a tag."""

import re
import uuid

from anonymizer.formats.common.job import Job

UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
# A version 8 UUID, whose opening zeros tell `check` that it is one of ours.
_OURS = re.compile(r"00000000-[0-9a-f]{4}-8[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}")
_OID_OF_A_UUID = re.compile(r"2\.25\.(\d{1,29})")


def new_uuid(value: str, job: Job) -> str:
    digits = job.pseudonym(value)
    return f"00000000-{digits[:4]}-8{digits[4:7]}-8{digits[7:10]}-{digits[10:22]}"


def new_oid(value: str, job: Job) -> str:
    """The branch 2.25 holds UUIDs, and is the one that DICOM offers for made-up UIDs."""
    return f"2.25.{uuid.UUID(new_uuid(value, job)).int}"


def is_ours(value: str) -> bool:
    if oid := _OID_OF_A_UUID.fullmatch(value):
        value = str(uuid.UUID(int=int(oid[1])))
    return bool(_OURS.fullmatch(value))
