"""Stand-ins for ids that hold a record together, and whose type leaves no room for a tag."""

import hashlib
import re
import uuid

from anonymizer.formats.common.job import Job
from anonymizer.replace.links import as_code

UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
# A version 8 UUID, whose opening zeros tell `check` that it is one of ours.
_OURS = re.compile(r"00000000-[0-9a-f]{4}-8[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}")
_OID_OF_A_UUID = re.compile(r"2\.25\.(\d{1,29})")


def new_uuid(value: str, job: Job) -> str:
    return as_code(job.pseudonym(value), "uuid")


def as_uuid(code: str) -> str:
    """A code that is no UUID, such as a study id, in the shape of one of ours."""
    return code if UUID.fullmatch(code) else as_code(hashlib.sha256(code.encode()).hexdigest(), "uuid")


def is_ours(value: str) -> bool:
    if oid := _OID_OF_A_UUID.fullmatch(value):
        value = str(uuid.UUID(int=int(oid[1])))
    return bool(_OURS.fullmatch(value))
