"""Dates and attachments: values whose format leaves no room for a tag."""

import base64
import binascii
import datetime
import io
import mimetypes
from collections.abc import Callable

from anonymizer.core.documents import Handled, HandledSegment, Segment
from anonymizer.core.encoding import TextReader, TextWriter
from anonymizer.core.errors import InputError
from anonymizer.formats.common.members import Members
from anonymizer.formats.records.columns import Column
from anonymizer.policy import Policy
from anonymizer.policy.holds import CONSTANTS

_DATE_LENGTH = len("2000-01-31")

# Gives a value's new text once its document is handled, or None to leave it out.
NewText = Callable[[Handled], str | None]
_JOINS_RECORD = ("text/plain", "text/rtf", "application/rtf")


def date_segment(
    column: Column, iso: str, policy: Policy, record: int | None, line: int, place: int
) -> Segment:
    """A value of a date type, which is a date whatever its column is called. The clock time is left out of it."""
    segment = column.segment(iso if policy.keep_timestamps else iso[:_DATE_LENGTH], record, line, place)
    if column.read and column.holds != CONSTANTS:
        segment.label, segment.scan, segment.coded = segment.label or "DATE_TIME", True, False
    return segment


def new_date(segment: HandledSegment) -> datetime.date | None:
    """What replaced the value of a `date_segment`, if that is a date."""
    try:
        return datetime.date.fromisoformat(segment.output[:_DATE_LENGTH])
    except ValueError:
        return None


def read_attachment(
    encoded: str, media_type: str, add_segment: Callable[[str], Segment], members: Members
) -> NewText:
    """Read base64. Once the document is handled, the result gives the new base64, or None to leave it out.

    Plain text or RTF joins its record's document, so that the names known there are found in it.
    """
    media_type = media_type.partition(";")[0].strip().lower()
    try:
        data = base64.b64decode("".join(encoded.split()), validate=True)
        reader = TextReader(io.BytesIO(data))
        text = "".join(reader.chunks()) if media_type in _JOINS_RECORD else None
    except (binascii.Error, ValueError, InputError):
        members.drop("it is not valid base64, or not the text that it claims to be")
        return lambda _: None
    if text is None:
        scanned = members.handle(f"attachment{mimetypes.guess_extension(media_type) or ''}", data)
        return lambda _: None if scanned is None else base64.b64encode(scanned).decode()
    segment = add_segment(text)

    def output(handled: Handled) -> str:
        if not handled[segment].edits:
            return encoded
        sink = io.BytesIO()
        TextWriter(sink, reader).write(handled[segment].output)
        return base64.b64encode(sink.getvalue()).decode()

    return output
