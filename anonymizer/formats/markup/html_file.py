"""An HTML file is one document."""

import io
import re
from typing import IO

from anonymizer.core.encoding import ascii_start, decode
from anonymizer.formats.common.blocks import Blocks
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.common.openings import MAIL, MAILBOX
from anonymizer.formats.common.runs import Draft
from anonymizer.formats.common.zip_container import read_whole
from anonymizer.formats.markup.html_reader import read_html
from anonymizer.formats.markup.values import Values
from anonymizer.formats.markup.xml_scanner import MAX_MARKUP_BYTES

_CHARSET = re.compile(
    rb"""<(?:meta|\?xml)[^<>]{0,200}?(?:charset|encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE
)


def declared_charset(data: bytes) -> str | None:
    declared = _CHARSET.search(data, 0, 8192)
    # A declaration that can be read as ASCII is wrong to claim UTF-16.
    return declared[1].decode() if declared and not declared[1].lower().startswith(b"utf-16") else None


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    data = read_whole(source, MAX_MARKUP_BYTES)
    if re.match(f"{MAIL}|{MAILBOX}", ascii_start(data)):
        # Such as a page that was saved with its pictures as one file.
        job.hand_over("eml", io.BytesIO(data), sink)
        return
    text, encoding = decode(data, job.decoding, declared_charset(data))
    values = Values(job, Members(job, "embedded file", rewrite=sink is not None))
    draft = Draft(text, values.segments, lines=True)
    del data
    blocks = Blocks(job, values.segments, lambda: [draft])
    read_html(values, draft, between=blocks.may_end)
    handled = blocks.end()
    values.members.finish()
    if sink:
        sink.write(draft.encoded(handled, encoding))
        sink.flush()
